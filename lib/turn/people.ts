import { LRUCache } from "lru-cache";
import type { Platform } from "../config/platforms.ts";
import type { Log } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";
import { upTo } from "../support/cache.ts";

const RETRY_FAILED_AFTER_MS = 300_000;

/** Display names that were looked up lately, by `adapter/workspace/user`. Empty where the look-up failed. */
export type Names = LRUCache<string, string>;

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
  const nameOf = (userId: string): string | undefined => names.get(keyFor(userId)) || undefined;
  return {
    nameOf,
    named: (author: Author): Author => ({ ...author, name: author.name ?? nameOf(author.userId) }),

    /** Looks a name up for later. A failure costs only the name. */
    async learn({ userId, name, isBot }: Author): Promise<void> {
      const key = keyFor(userId);
      if (name || isBot || !directory?.userName || names.has(key)) return;
      // Set at once, so that turns running side by side make one request.
      names.set(key, "", { ttl: RETRY_FAILED_AFTER_MS });
      try {
        names.set(key, (await directory.userName(userId, workspaceId)) ?? "");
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
