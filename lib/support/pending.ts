/** Work that nobody awaits, and that must end before its host does. */
export function createPending() {
  const pending = new Set<Promise<unknown>>();
  return {
    add(work: Promise<unknown>): void {
      const forget = () => pending.delete(tracked);
      const tracked: Promise<unknown> = work.then(forget, forget);
      pending.add(tracked);
    },
    /** Also waits for what is added meanwhile. It never rejects. */
    async drained(): Promise<void> {
      while (pending.size) await Promise.all(pending);
    },
  };
}
