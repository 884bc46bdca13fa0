import type { Actions } from "../../lib/contract/adapter.ts";
import { PlatformError, troubleOf, unlessRefused } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import { emojiNamed } from "../../lib/support/emoji.ts";
import { type DiscordApi, editOriginal, followUp, getOriginal, retryBriefly } from "./api.ts";
import { type Body, NO_PINGS } from "./body.ts";
import { isSnowflake, WHISPER_MARK } from "./content.ts";
import type { Directory } from "./directory.ts";
import type { DiscordPlace } from "./place.ts";
import { FLAG } from "./protocol.ts";
import { styleFor } from "./style.ts";

const CUSTOM = /^<?(?:a?:)?(\w{2,32}:\d{1,20})>?$/;
/** Digits count as emoji, for their keycaps, so one character has to be more than ASCII. */
const UNICODE = /^(?=.*\P{ASCII})[\p{Extended_Pictographic}\p{Emoji_Component}]{1,16}$/u;

/** The emoji as Discord's reaction routes take it, or nothing for an unknown name. */
export function toDiscordEmoji(written: string): string | undefined {
  const emoji = written.trim();
  if (UNICODE.test(emoji)) return emoji;
  const name = emoji.replace(/^:|:$/g, "").toLowerCase();
  return CUSTOM.exec(emoji)?.[1] ?? emojiNamed(name);
}

export const createReact =
  (api: DiscordApi, directory: Directory): NonNullable<Actions["react"]> =>
  async ({ channelId }, messageId, written, isAdded) => {
    // Both may come from a model, and both go into a path.
    const emoji = toDiscordEmoji(written);
    if (!emoji) throw new PlatformError("That emoji's name is unknown. Give the emoji itself.", { kind: "rejected" });
    if (!isSnowflake(messageId)) throw new PlatformError("No message has that id.", { kind: "gone" });
    const route = `${isAdded ? "PUT" : "DELETE"} /channels/:channel/messages/:message/reactions/:emoji/@me` as const;
    const reactIn = (channel: string) =>
      retryBriefly(() => api(route, { channel, message: messageId, emoji: encodeURIComponent(emoji) }));
    await reactIn(channelId).catch(async (error: unknown) => {
      // Outside a forum, the message that a thread was started from stays in the parent channel.
      const isStarter = messageId === channelId && troubleOf(error).kind === "gone";
      const parent = isStarter && (await directory.channel(channelId)).parent_id;
      if (!parent) throw error;
      await reactIn(parent);
    });
  };

// A preview would have Discord open a private link, which may work only once.
const bodyOf = (content: string, flags = 0): Body => ({
  content,
  flags: flags | FLAG.SuppressEmbeds,
  allowed_mentions: NO_PINGS,
});

async function whisperByToken(api: DiscordApi, place: DiscordPlace, content: string): Promise<boolean> {
  if (!place.click) {
    // While a command is "thinking", a follow-up becomes its answer, whatever its flags say. The turn replaces this.
    const { flags = FLAG.Loading } = await getOriginal(api, place);
    if (flags & FLAG.Loading) await editOriginal(api, place, bodyOf("…"));
  }
  await followUp(api, place, bodyOf(content, FLAG.Ephemeral));
  return true;
}

export async function whisper(api: DiscordApi, { place, author }: Message<DiscordPlace>, text: string) {
  const content = styleFor(place, { plain: false }).format(text, false);
  const mayFollowUp = place.secret && place.sender === author.userId;
  if (mayFollowUp && (await retryBriefly(() => whisperByToken(api, place, content)).catch(unlessRefused))) return;
  // Even from a DM: a command can come from one between two people.
  const dm = await retryBriefly(() => api("POST /users/@me/channels", {}, { recipient_id: author.userId }));
  const body = bodyOf(content + WHISPER_MARK);
  await retryBriefly(() => api("POST /channels/:channel/messages", { channel: dm.id }, body));
}
