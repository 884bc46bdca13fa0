import { sleep } from "../../support/time.ts";
import { createPending } from "../background.ts";
import type { ExecutionContext } from "./platform.ts";

const MAX_IDLE = 4;
/** Lets a cache's own timer fire. It would end with the request, and leave the cache's clock standing still. */
const SETTLE_MS = 5;

/**
 * Lends each request a value that no other running request has, and takes it back once all the request's work has
 * settled. A Worker may not wait for another request's I/O, which a shared cache would make it do.
 */
export function createPool<T>(refresh: (value: T) => void) {
  const idle: T[] = [];

  return async function lend<Result>(
    open: () => Promise<T>,
    context: ExecutionContext,
    use: (borrow: () => Promise<T>, context: ExecutionContext) => Promise<Result>,
  ): Promise<Result> {
    const work = createPending();
    let borrowed: Promise<T> | undefined;
    const borrow = () => {
      const spare = borrowed ? undefined : idle.pop();
      if (spare) refresh(spare);
      borrowed ??= spare ? Promise.resolve(spare) : open();
      return borrowed;
    };
    const giveBack = async () => {
      await work.drained();
      await sleep(SETTLE_MS);
      const value = await borrowed?.catch(() => undefined);
      if (value && idle.length < MAX_IDLE) idle.push(value);
    };
    try {
      return await use(borrow, { waitUntil: work.add });
    } finally {
      context.waitUntil(giveBack());
    }
  };
}
