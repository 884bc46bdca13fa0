import type { Host } from "../../contract/host.ts";
import { sleep } from "../../support/time.ts";
import { oneRequest } from "./allowance.ts";
import type { DataParts } from "./person.ts";

/** Under a day, so that a daily cron never finds yesterday's mark. */
const PRUNE_EVERY_MS = 22 * 3_600_000;
/** An instance asks Redis no more often whether pruning is due. */
const ASK_EVERY_MS = 3_600_000;
const LOCK_MS = 240_000;
const WORK_MS = 120_000;

/**
 * Prunes, unless an instance has done so within about a day. Work that is left goes on at the next wake-up. A host that
 * counts requests does one round only. It never rejects.
 */
export function dailyPruning(parts: DataParts) {
  const { coordinator, log } = parts;
  let asksAt = 0;
  return async (host: Host, maxRounds = Number.POSITIVE_INFINITY): Promise<void> => {
    if (Date.now() < asksAt) return;
    asksAt = Date.now() + ASK_EVERY_MS;
    try {
      if (await coordinator.read("prune:done")) return;
      const owner = crypto.randomUUID();
      if (!(await coordinator.lead("prune:lock", owner, LOCK_MS, false))) return;
      const { prune } = await import("./prune.ts");
      const endsAt = Date.now() + WORK_MS;
      const mayGoOn = () => Date.now() < endsAt && !host.signal.aborted && !host.isWindingDown?.();
      for (let rounds = 0; rounds < maxRounds && mayGoOn(); rounds++) {
        const { done, retryAfterMs } = await prune(parts, oneRequest());
        if (done) return await coordinator.write("prune:done", "1", PRUNE_EVERY_MS);
        await sleep(retryAfterMs);
      }
      asksAt = 0;
      await coordinator.resign("prune:lock", owner);
    } catch (error) {
      log.warn("Pruning failed, and is tried again in an hour", { error });
    }
  };
}
