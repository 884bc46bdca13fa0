import type { Losing } from "../../lib/contract/account.ts";
import { sleep } from "../../lib/support/time.ts";
import type { Web } from "./context.ts";

/** How long a stream may pass a reply's live words on after its last proof that the viewer still has the channel. */
export const PROOF_MS = 1500;
const NOTICES_AT_ONCE = 20;

/**
 * Runs a change that takes a way in from someone, and ends their open streams on every instance. Redis tells those
 * streams to check their viewer. In case that is lost, each channel also skips a revision: a stream takes the gap for
 * lost news, and reads Postgres before it passes anything more on. So this costs a reply that nobody leaves nothing.
 */
export async function withdrawing<T>({ channels, news, log }: Web, who: Losing, change: () => Promise<T>): Promise<T> {
  // First, as the change may remove what they are found by.
  const keys = await channels.openTo(who);
  const result = await change();
  if (!keys.length) return result;

  async function tell() {
    for (let at = 0; at < keys.length; at += NOTICES_AT_ONCE) {
      const some = keys.slice(at, at + NOTICES_AT_ONCE);
      await Promise.all(some.map((key) => news.tell(key, { type: "doubt", userId: who.userId })));
    }
  }
  async function skip() {
    // Live words have no revision of their own, so only time stops them.
    if (await channels.skipRevision(keys)) await sleep(PROOF_MS);
  }
  await Promise.all([tell(), skip().catch((error) => log.warn("Open streams were told by Redis alone", { error }))]);
  return result;
}
