import type { Draft } from "../../protocol.ts";

/** A message that the server has not confirmed. */
export type Unsent = Draft & { clientId: string; agent?: string };

/** Those that this page is still sending. Any other was cut off by a reload. */
const underWay = new Set<string>();

/** Keeps one person's unconfirmed messages for a channel in the tab's storage, which a browser may refuse. */
export function unsentOf(userId: string, channelPath: string) {
  const key = `threadline-unsent ${userId} ${channelPath}`;

  function change(update: (kept: Unsent[]) => Unsent[]): Unsent[] {
    try {
      const before: Unsent[] = JSON.parse(sessionStorage.getItem(key) ?? "[]");
      const after = update(before);
      if (after.length) sessionStorage.setItem(key, JSON.stringify(after));
      else sessionStorage.removeItem(key);
      return before;
    } catch {
      return [];
    }
  }

  return {
    keep(message: Unsent) {
      underWay.add(message.clientId);
      change((kept) => [...kept, message]);
    },
    drop(clientId: string) {
      underWay.delete(clientId);
      change((kept) => kept.filter((each) => each.clientId !== clientId));
    },
    cutOff: () => change((kept) => kept).filter(({ clientId }) => !underWay.has(clientId)),
  };
}
