import type { Redis } from "@upstash/redis";

const literal = (text: string) => text.replace(/[\\*?[\]]/g, "\\$&");

/**
 * Deletes the locks and marks whose names hold `scope`, and `word` after it, and the scope's counts of live replies,
 * which list the locks. Losing more of them than was meant costs nothing.
 */
export async function eraseKeys(redis: Redis, scope: string, word = ""): Promise<void> {
  let cursor = "0";
  do {
    const [next, keys] = await redis.scan(cursor, { match: `threadline:*:${literal(scope)}*`, count: 10_000 });
    const chosen = keys.filter((key) => key.includes(`:live:${scope}`) || key.includes(word, key.indexOf(`:${scope}`)));
    if (chosen.length) await redis.del(...chosen);
    cursor = String(next);
  } while (cursor !== "0");
}
