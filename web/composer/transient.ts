import { sleep } from "../../lib/support/time.ts";
import { ApiError } from "../chat/api.ts";

/** Whether the same request may succeed a moment later. */
export const isTransient = (error: unknown) =>
  error instanceof ApiError && (error.status === 0 || error.status === 408 || error.status >= 500);

/** Tries again after each of the waits, for as long as the failure is transient. */
export async function retrying<T>(waitsMs: number[], signal: AbortSignal, attempt: () => Promise<T>): Promise<T> {
  for (const waitMs of waitsMs) {
    try {
      return await attempt();
    } catch (error) {
      if (!isTransient(error)) throw error;
      await sleep(waitMs, signal);
    }
  }
  return attempt();
}
