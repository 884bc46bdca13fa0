import { LRUCache } from "lru-cache";
import type { Platform } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";
import { upTo } from "../support/cache.ts";

const RETRY_FAILED_AFTER_MS = 300_000;

/** What was looked up lately, by `adapter/workspace/user`. Empty where the look-up failed. */
export type Names = LRUCache<string, Pick<Author, "name" | "timeZone">>;

export const createNames = (): Names => new LRUCache({ ...upTo(10_000), ttl: 3_600_000 });

export type People = ReturnType<typeof peopleOf>;

/** What a platform knows of the people in one workspace. */
export function peopleOf(
  names: Names,
  { name: adapter, adapter: { directory } }: Platform,
  workspaceId: string,
  log: Log,
) {
  const keyFor = (userId: string) => `${adapter}/${workspaceId}/${userId}`;
  return {
    named(author: Author): Author {
      const known = names.get(keyFor(author.userId));
      const timeZone = author.timeZone ?? known?.timeZone;
      return { ...author, name: author.name ?? known?.name, ...(timeZone && { timeZone }) };
    },

    /** Looks a name and a time zone up for later. A failure costs only those. */
    async learn({ userId, name, isBot }: Author): Promise<void> {
      const key = keyFor(userId);
      const needsName = !name && directory?.userName;
      if (isBot || !(needsName || directory?.timeZone) || names.has(key)) return;
      // Set at once, so that turns running side by side make one request.
      names.set(key, {}, { ttl: RETRY_FAILED_AFTER_MS });
      try {
        const [found, timeZone] = await Promise.all([
          directory?.userName?.(userId, workspaceId),
          directory?.timeZone?.(userId, workspaceId),
        ]);
        names.set(key, { name: found || undefined, timeZone });
      } catch (error) {
        log.warn("A person's name could not be looked up", { error });
      }
    },

    /** Whether someone is one of these people, or has one of these roles. When in doubt they are not. */
    async isAmong(author: Author, ids: string[]): Promise<boolean> {
      if (ids.includes(author.userId) || author.roles?.some((role) => ids.includes(role))) return true;
      try {
        return (await directory?.isInGroup?.(author, ids, workspaceId)) ?? false;
      } catch (error) {
        log.error("A person's groups could not be read", { error });
        return false;
      }
    },
  };
}
