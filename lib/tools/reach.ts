import type { Platform } from "../config/platforms.ts";
import { unlessRefused } from "../contract/errors.ts";
import type { Message } from "../contract/message.ts";
import type { Access } from "../policy/access.ts";
import { keyOf } from "../store/keys.ts";
import { lazily } from "../support/cache.ts";

export type Reach = ReturnType<typeof reachOf>;

export const isInternal = async ({ adapter }: Pick<Platform, "adapter">, question: Message): Promise<boolean> =>
  (await adapter.directory?.isInternal?.(question).catch(() => false)) ?? false;

/** What one call of a tool may read. It is made anew for each, as a channel can turn private between two. */
export function reachOf(platform: Platform, access: Access, question: Message, ownAudience: string) {
  const { sharedChannels: shared = [], adapter } = platform;
  /** Those that the bot is in, which are not all for the asker to know of. */
  const channels = lazily(async () => (await adapter.directory?.channels?.(question).catch(unlessRefused)) ?? []);

  async function sharedIds(): Promise<string[]> {
    if (!shared.length || !(await isInternal(platform, question))) return [];
    if (shared !== "public") return shared;
    return (await channels()).filter(({ id, isPublic }) => isPublic && access.opensChannel(id)).map(({ id }) => id);
  }

  return {
    channels,
    /** The audiences whose messages may be read: the turn's own, and the workspace's shared channels where allowed. */
    audiences: lazily(async () => {
      const [others, here] = await Promise.all([
        sharedIds(),
        // A message in a Discord thread does not name its channel, which all who are in a public thread may read.
        question.inThread ? adapter.history?.locate?.(question, "thread").catch(() => undefined) : undefined,
      ]);
      const ids = [
        ...(question.place.isPrivate ? [question.channelId] : []),
        ...(here ? [here.audienceChannelId] : []),
        ...others,
      ];
      return [...new Set([ownAudience, ...ids.map((id) => keyOf(platform, question, id))])];
    }),
  };
}
