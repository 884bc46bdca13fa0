import { type Environment, originOf } from "../config/environment.ts";
import type { Host } from "../contract/host.ts";
import type { Coordinator } from "../store/coordinator.ts";
import type { JobStore } from "../store/jobs.ts";
import { hideJobTokens, isJobToken } from "../support/job-address.ts";
import { wellFormed } from "../support/text.ts";
import { arm } from "./arm.ts";

/** Nothing, if the bot does not know where it can be reached. */
export type JobAddress = (token: string) => string | undefined;

export function publicJobAddress({ env, deployment, isDevelopment, PUBLIC_URL, PORT }: Environment): JobAddress {
  // A preview inherits production's addresses, which lead to another database.
  const ofPreview = deployment === "production" ? undefined : originOf(env.VERCEL_URL);
  const local = isDevelopment ? `http://127.0.0.1:${PORT}` : undefined;
  const origin = ofPreview ?? PUBLIC_URL ?? originOf(env.VERCEL_PROJECT_PRODUCTION_URL) ?? local;
  return (token) => origin && `${origin}/api/jobs/${token}`;
}

export type Jobs = ReturnType<typeof createJobs>;

/** Work that goes on outside the bot, and reports to an address of its own. */
export const createJobs = (store: JobStore, coordinator: Coordinator, addressOf: JobAddress) => ({
  store,
  addressOf,

  /** Stores a result, and has its run go on. */
  async finish(token: string, result: string, host: Host): Promise<"taken" | "spent" | "unknown"> {
    const job = isJobToken(token) && (await store.finish(token, hideJobTokens(wellFormed(result))));
    if (!job) return "unknown";
    if (job.dueIn) await arm(coordinator, host, job.dueIn);
    return job.isTaken ? "taken" : "spent";
  },
});
