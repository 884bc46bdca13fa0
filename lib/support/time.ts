import type { Log } from "../contract/host.ts";

export class TimeoutError extends Error {
  override name = "TimeoutError";
}

const watchers = new WeakMap<AbortSignal, Set<(reason: unknown) => void>>();

/** Like an abort listener, but one signal can have thousands at no more than a constant cost each. */
export function onAbort(signal: AbortSignal, watcher: (reason: unknown) => void): () => void {
  const all = watchers.get(signal) ?? new Set();
  if (!watchers.has(signal)) {
    watchers.set(signal, all);
    const tellAll = () => {
      for (const each of all) each(signal.reason);
    };
    // Node keeps a signal of `AbortSignal.any` for as long as it has a listener, even once it has aborted.
    signal.addEventListener("abort", tellAll, { once: true });
  }
  if (signal.aborted) watcher(signal.reason);
  all.add(watcher);
  return () => all.delete(watcher);
}

/** Settles as `work` does, or rejects as soon as the signal aborts. The work itself goes on. */
export function unlessAborted<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const stopWatching = onAbort(signal, reject);
    Promise.resolve(work).then(resolve, reject).then(stopWatching);
  });
}

export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  let timer: ReturnType<typeof setTimeout>;
  const elapsed = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, ms);
  });
  return signal ? unlessAborted(elapsed, signal).finally(() => clearTimeout(timer)) : elapsed;
}

/** Settles as `work` does, or rejects after `ms`. The work itself goes on. */
export function within<T>(ms: number, what: string, work: PromiseLike<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new TimeoutError(`${what} took over ${ms} ms`)), ms);
    Promise.resolve(work)
      .then(resolve, reject)
      .then(() => clearTimeout(timer));
  });
}

/** Runs work under a controller that aborts after `ms`, or with `outer`. */
export async function abortingAfter<T>(
  ms: number,
  outer: AbortSignal | undefined,
  work: (controller: AbortController) => Promise<T>,
  tooLate = (after: number) => new TimeoutError(`No result in ${after} ms`),
) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(tooLate(ms)), ms);
  const stopWatching = outer && onAbort(outer, (reason) => controller.abort(reason));
  try {
    return await work(controller);
  } finally {
    clearTimeout(timer);
    stopWatching?.();
  }
}

/** The wait after the nth failure in a row: a quarter of a second, doubling up to five. */
export const backoffMs = (failures: number): number => Math.min(5000, 125 * 2 ** failures);

/** Repeats `work` until it succeeds. After each failure, `waitMs` gives the pause, or nothing to give up with that error. */
export async function retrying<T>(
  work: () => Promise<T>,
  waitMs: (error: unknown, failures: number) => number | undefined,
  signal?: AbortSignal,
): Promise<T> {
  for (let failures = 1; ; failures++) {
    try {
      return await work();
    } catch (error) {
      const ms = waitMs(error, failures);
      if (ms === undefined) throw error;
      await sleep(ms, signal);
    }
  }
}

/** Repeats a call to a store that is safe to repeat, however long the store is away. */
export function untilStored<T>(warning: string, call: () => Promise<T>, signal: AbortSignal, log: Log): Promise<T> {
  const waitMs = (error: unknown, failures: number) => {
    signal.throwIfAborted();
    log.warn(warning, { error });
    return backoffMs(failures);
  };
  return retrying(call, waitMs, signal);
}

/** Roughly, such as "90 minutes". */
export function spanOf(ms: number): string {
  const seconds = Math.max(1, Math.ceil(ms / 1000));
  const [size, unit] = (
    [
      [86_400, "day"],
      [3600, "hour"],
      [60, "minute"],
    ] as const
  ).find(([each]) => seconds >= 2 * each) ?? [1, "second"];
  const count = Math.ceil(seconds / size);
  return `${count} ${unit}${count === 1 ? "" : "s"}`;
}
