import type { Host } from "../../contract/host.ts";
import { sleep, within } from "../../support/time.ts";
import { askCronToSweep } from "../cron.ts";
import type { Deployment } from "./deployment.ts";
import type { Invocation } from "./invocation.ts";
import { callSelf, publish } from "./send.ts";

/** A wake-up that is due sooner might have been delivered already, by a clock that differs from ours. */
const LEAST_NOTICE_MS = 2000;
/** Well inside the longest delay of QStash's free plan. An early wake-up arms the next. */
const LONGEST_DELAY_MS = 24 * 3_600_000;
/** Leaves the inbox time to acknowledge. */
const ARM_WITHIN_MS = 1800;

/** Wake-ups fall on multiples of the interval, so that all turns and instances share them. */
export function wakeTime(now: number, ms: number, intervalMs: number): number {
  const delayMs = Math.min(LONGEST_DELAY_MS, Math.max(LEAST_NOTICE_MS, ms));
  return Math.ceil((now + delayMs) / intervalMs) * intervalMs;
}

export function createHost(deployment: Deployment, invocation: Invocation): Host {
  const { bot, qstash, settings } = deployment;
  const standingIn = new Set<number>();

  /** With nobody else to wake the bot, this invocation stays to do it. That covers all but its own crash. */
  async function standIn(at: number): Promise<void> {
    if (standingIn.has(at)) return;
    standingIn.add(at);
    await sleep(Math.max(0, Math.min(at, invocation.windsDownAt) - Date.now()));
    await (at < invocation.windsDownAt ? bot.wake(host) : callSelf(deployment, invocation, { name: "sweep" }));
  }

  async function arm(ms: number): Promise<void> {
    const at = wakeTime(Date.now(), ms, settings.wakeIntervalMs);
    const isHandover = ms === 0;
    // Also beside QStash, so that a cron can make up for a message that is never delivered.
    const asking = askCronToSweep(bot, at);
    host.waitUntil(asking);
    if (await publish(deployment, { name: "sweep" }, isHandover ? undefined : at)) return;
    const isLeftToCron = (await asking) && !qstash;
    if (isHandover) await callSelf(deployment, invocation, { name: "sweep" });
    else if (!isLeftToCron) host.waitUntil(standIn(at));
  }

  const host: Host = {
    signal: invocation.signal,
    isWindingDown: () => Date.now() >= invocation.windsDownAt,
    waitUntil: (work) => invocation.keep(work.catch((error) => bot.log.error("Background work failed", { error }))),
    // It never rejects. The message is stored and being answered by then, so refusing it would in the end
    // tell the person that it was lost, right beside its answer.
    wakeIn(ms) {
      const arming = arm(ms);
      host.waitUntil(arming);
      return within(ARM_WITHIN_MS, "Arming a wake-up", arming).catch(() => {});
    },
  };
  return host;
}
