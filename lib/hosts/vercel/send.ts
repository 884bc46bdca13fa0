import { exchange } from "../../support/exchange.ts";
import type { Deployment } from "./deployment.ts";
import { doubtQStash } from "./health.ts";
import type { Invocation } from "./invocation.ts";
import type { Task } from "./task.ts";

/** Vercel takes a chain of about five direct calls for a loop, and ends it with 508. QStash and cron start anew. */
const MAX_HOPS = 3;
const CALL_WITHIN_MS = 5000;

/** Whether QStash took the task. */
export async function publish(deployment: Deployment, task: Task, deliverAt?: number): Promise<boolean> {
  if (!deployment.qstash) return false;
  try {
    await deployment.qstash.publish(task, deliverAt);
    return true;
  } catch (error) {
    deployment.bot.log.error("QStash did not take a wake-up", { task: task.name, error });
    await doubtQStash(deployment);
    return false;
  }
}

/** Starts another invocation now, with a life of its own, if that can be done without QStash. */
export async function callSelf({ bot, settings }: Deployment, from: Invocation, task: Task): Promise<void> {
  if (!settings.cronSecret || from.hops >= MAX_HOPS) return;
  const headers = { ...settings.wakeHeaders, authorization: `Bearer ${settings.cronSecret}` };
  const init = { method: "POST", headers, body: JSON.stringify({ ...task, hops: from.hops + 1 }) };
  try {
    const { status } = await exchange(bot.fetch, settings.wakeUrl, init, CALL_WITHIN_MS);
    if (status !== 200) throw new Error(`${settings.wakeUrl} answered ${status}`);
  } catch (error) {
    bot.log.warn("The next invocation was not started, so the work waits for a wake-up", { task: task.name, error });
  }
}
