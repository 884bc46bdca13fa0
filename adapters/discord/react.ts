import type { Actions } from "../../lib/contract/adapter.ts";
import { PlatformError, troubleOf } from "../../lib/contract/errors.ts";
import type { DiscordApi } from "./api.ts";
import { snowflake } from "./content.ts";
import type { Directory } from "./directory.ts";
import { toDiscordEmoji } from "./emoji.ts";
import { patiently } from "./patiently.ts";

export const createReact =
  (api: DiscordApi, directory: Directory): NonNullable<Actions["react"]> =>
  async ({ channelId }, messageId, written, isAdded) => {
    // Both may come from a model, and both go into a path.
    const emoji = toDiscordEmoji(written);
    if (!emoji) throw new PlatformError("That emoji's name is unknown. Give the emoji itself.", { kind: "rejected" });
    if (!snowflake.safeParse(messageId).success) throw new PlatformError("No message has that id.", { kind: "gone" });
    const route = `${isAdded ? "PUT" : "DELETE"} /channels/:channel/messages/:message/reactions/:emoji/@me` as const;
    const reactIn = (channel: string) =>
      patiently(() => api(route, { channel, message: messageId, emoji: encodeURIComponent(emoji) }));
    await reactIn(channelId).catch(async (error: unknown) => {
      // Outside a forum, the message that a thread was started from stays in the parent channel.
      const isStarter = messageId === channelId && troubleOf(error).kind === "gone";
      const parent = isStarter && (await directory.channel(channelId)).parent_id;
      if (!parent) throw error;
      await reactIn(parent);
    });
  };
