import { codeOf, troubleOf, unlessRefused } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import { clip } from "../../lib/support/text.ts";
import type { DiscordApi } from "./api.ts";
import type { DiscordPlace } from "./place.ts";
import { CODES } from "./protocol.ts";

const THREAD_NAME_CHARS = 80;
/** Starting threads has a slow limit of its own. Past this wait, a reply in the channel serves people better. */
const THREAD_WAIT_MS = 10_000;

function threadName({ text, quotes }: Message): string {
  // An alert often has all its words in an embed.
  const words = text || (quotes.find(({ kind }) => kind === "embed")?.text ?? "");
  const title = words.replace(/<[@#][!&]?\d+>/g, "").replace(/\s+/g, " ");
  return clip(title.trim(), THREAD_NAME_CHARS) || "New conversation";
}

export async function openThread(api: DiscordApi, place: DiscordPlace, question: Message): Promise<DiscordPlace> {
  const { channel, starter } = place;
  if (!starter) return place;
  try {
    await api(
      "POST /channels/:channel/messages/:message/threads",
      { channel, message: starter },
      { name: threadName(question) },
    );
  } catch (error) {
    const trouble = troubleOf(error);
    const isBrief = trouble.kind === "limited" && trouble.retryAfterMs < THREAD_WAIT_MS;
    if (trouble.kind === "uncertain" || isBrief) throw error;
    // A rate limit hides whether an earlier attempt has started the thread, and written in it.
    const isThere =
      trouble.kind === "limited"
        ? await api("GET /channels/:channel", { channel: starter }).catch(unlessRefused)
        : codeOf(error) === CODES.ThreadAlreadyCreatedForMessage;
    if (!isThere) return { channel, replyTo: starter, isMakeshift: true };
  }
  return { channel: starter };
}
