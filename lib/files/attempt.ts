import { ConfigError, FileUnavailable, isLasting } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import { Halt } from "../policy/hold.ts";
import { safeMessage } from "../support/log.ts";
import { abortingAfter, backoffMs, retrying, TimeoutError, unlessAborted } from "../support/time.ts";
import { Unreadable } from "./refusals.ts";

type Work<T> = (signal: AbortSignal) => Promise<T>;

/** The work's signal also aborts when the work ends, which closes whatever it left open. */
export const withDeadline = <T>(ms: number, outer: AbortSignal, work: Work<T>): Promise<T> =>
  abortingAfter(ms, outer, (controller) => work(controller.signal).finally(() => controller.abort()));

export const isPassingStatus = (status: number): boolean => status >= 500 || status === 408 || status === 429;

export function isPassing(error: unknown): boolean {
  if (error instanceof FileUnavailable || error instanceof ConfigError || isLasting(error)) return false;
  return isPassingStatus((error as { statusCode?: number } | undefined)?.statusCode ?? 500);
}

/** Gives the work `ms`, and a second try after a failure that may pass. */
export async function attempt<T>(ms: number, outer: AbortSignal, work: Work<T>): Promise<T> {
  outer.throwIfAborted();
  return retrying(
    () => withDeadline(ms, outer, (signal) => unlessAborted(work(signal), signal)),
    (error, failures) => (failures > 1 || error instanceof Halt || !isPassing(error) ? undefined : backoffMs(failures)),
    outer,
  );
}

/** The address of a file can hold a token, and HTTP clients quote it in their errors. */
const withoutUrls = (text: string) => text.replace(/https?:\/\/\S+/gi, "[address]");

export const describe = (error: unknown): string =>
  withoutUrls(error instanceof Error ? safeMessage(error) : String(error));

/** Tells the operator, and returns the reason for the person and the model. */
export function explain(error: unknown, log: Log): string {
  const problem = describe(error);
  if (error instanceof FileUnavailable) {
    if (error instanceof Unreadable && error.fault)
      log.warn("A file could not be opened", { problem: describe(error.fault) });
    if (error.fix) log.error(withoutUrls(error.fix), { problem });
    return problem;
  }
  log.warn("A file could not be downloaded", { problem });
  return error instanceof TimeoutError ? "it took too long" : "it could not be downloaded";
}
