import { and, eq, isNotNull } from "drizzle-orm";
import { digest } from "../support/crypto.ts";
import { callFunction } from "./call.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { jobs } from "./tables/jobs.ts";

export type NewJob = Pick<typeof jobs.$inferInsert, "conversationId" | "runId" | "requestId" | "expiresAt">;

export type JobStore = ReturnType<typeof jobStore>;

/** Only a digest of each address is stored, so a copy of the database finishes no job. */
export function jobStore(db: Database, bot: string) {
  return {
    /** Safe to repeat. */
    async open(token: string, job: NewJob): Promise<void> {
      const id = await digest(token);
      await db
        .insert(jobs)
        .values({ id, ...job })
        .onConflictDoNothing()
        .catch(rethrow);
    },

    async close(token: string): Promise<void> {
      await db
        .update(jobs)
        .set({ isOpen: false, result: null })
        .where(eq(jobs.id, await digest(token)))
        .catch(rethrow);
    },

    /** Nothing, if there is no such job. */
    finish: async (token: string, result: string) =>
      callFunction(db, "finish_job", { bot, id: await digest(token), result }),

    async result(runId: string, requestId: string): Promise<string | undefined> {
      const isIt = and(eq(jobs.runId, runId), eq(jobs.requestId, requestId), isNotNull(jobs.result));
      return (await db.select({ result: jobs.result }).from(jobs).where(isIt).catch(rethrow))[0]?.result ?? undefined;
    },
  };
}
