import { LRUCache } from "lru-cache";
import { upTo } from "../../support/cache.ts";
import type { Account } from "./account.ts";
import type { Session } from "./transport.ts";

const IDLE_MS = 30 * 60_000;
/** Each costs a request from the budget of the turn that happens to end it. */
const ENDED_PER_TURN = 2;

/** The sessions of stateful servers, so that a caller's next call finds the state that the last one left. */
export function createSessions(end: (account: Account, session: Session) => Promise<void>) {
  const open = new LRUCache<string, { account: Account; session: Session; usedAt: number }>(upTo(1000));
  const keyOf = (account: Account, caller: string) => JSON.stringify([account.name, caller]);

  return {
    find: (account: Account, caller: string) => open.get(keyOf(account, caller))?.session,
    keep(account: Account, caller: string, session: Session): void {
      const rival = open.peek(keyOf(account, caller));
      // First calls that run side by side each open a session. The one that loses still has to be ended.
      if (rival?.session.id && rival.session.id !== session.id) open.set(crypto.randomUUID(), rival);
      open.set(keyOf(account, caller), { account, session, usedAt: Date.now() });
    },
    forget: (account: Account, caller: string): void => void open.delete(keyOf(account, caller)),
    /** Turns do this in passing, as no timer may run between them. */
    endIdle(waitUntil: (work: Promise<unknown>) => void): void {
      for (let count = 0; count < ENDED_PER_TURN; count++) {
        const oldest = open.rvalues().next().value;
        if (!oldest || Date.now() - oldest.usedAt < IDLE_MS) return;
        open.pop();
        waitUntil(end(oldest.account, oldest.session));
      }
    },
  };
}
