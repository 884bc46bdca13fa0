import { onAbort } from "../../lib/support/time.ts";
import type { Web } from "./context.ts";
import { createRestorer, type News } from "./news.ts";

const MAX_QUEUED = 200;
const SUBSCRIBE_AGAIN_MS = 15_000;

/** A subscription that renews itself, and whose news waits to be taken. */
export class Ear {
  isHearing = false;
  /** There was a time without a subscription, or more news than is worth keeping. */
  hasMissed = false;
  readonly #queue: News[] = [];
  #wake = () => {};
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor({ news }: Web, channelKey: string, signal: AbortSignal) {
    const become = (isHearing: boolean) => {
      this.hasMissed ||= isHearing !== this.isHearing;
      this.isHearing = isHearing;
      this.#wake();
    };
    const restore = createRestorer();
    const onMessage = (json: string) => {
      const heard = restore(JSON.parse(json));
      if (!heard) return;
      if (this.#queue.push(heard) > MAX_QUEUED) this.hasMissed = Boolean(this.#queue.splice(0));
      this.#wake();
    };
    const subscribe = async () => {
      await news.hear(channelKey, { signal, onMessage, onReady: () => become(true) });
      become(false);
      if (!signal.aborted) this.#retry = setTimeout(subscribe, SUBSCRIBE_AGAIN_MS);
    };
    onAbort(signal, () => {
      clearTimeout(this.#retry);
      this.#wake();
    });
    void subscribe();
  }

  take = (): News | undefined => this.#queue.shift();

  /** Resolves when anything happens, or after `ms`. */
  wait(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = Number.isFinite(ms) ? setTimeout(resolve, ms) : undefined;
      this.#wake = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
