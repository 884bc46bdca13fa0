import type { Viewer } from "../../lib/store/web-records.ts";
import { onAbort, sleep } from "../../lib/support/time.ts";
import type { Web } from "./context.ts";
import { createRestorer, type News, workspaceKeyOf } from "./news.ts";

const MAX_QUEUED = 200;
const SUBSCRIBE_AGAIN_MS = 15_000;

/** A subscription that renews itself, and whose news waits to be taken. */
export class Ear {
  isHearing = false;
  /** There was a time without a subscription, or more news than is worth keeping. */
  hasMissed = false;
  /** Since `hearList`, or since it was last cleared. */
  hasListChanged = false;
  readonly #queue: News[] = [];
  #wake = () => {};
  readonly #news: Web["news"];
  readonly #signal: AbortSignal;

  constructor({ news }: Web, channelKey: string, signal: AbortSignal) {
    this.#news = news;
    this.#signal = signal;
    const restore = createRestorer();
    const become = (isHearing: boolean) => {
      this.hasMissed ||= isHearing !== this.isHearing;
      this.isHearing = isHearing;
    };
    void this.#listen(channelKey, become, (news) => {
      const heard = restore(news);
      if (heard && this.#queue.push(heard) > MAX_QUEUED) this.hasMissed = Boolean(this.#queue.splice(0));
    });
    onAbort(signal, () => this.#wake());
  }

  /** Without Redis, each attempt to subscribe counts as a change. */
  hearList({ channelKey, userId }: Viewer): void {
    const note = () => {
      this.hasListChanged = true;
    };
    void this.#listen(workspaceKeyOf(channelKey), note, (news) => {
      if (news.type === "list" && (news.owner ?? userId) === userId) note();
    });
  }

  async #listen(key: string, onHearing: (isHearing: boolean) => void, onNews: (news: News) => void): Promise<void> {
    const signal = this.#signal;
    const become = (isHearing: boolean) => {
      onHearing(isHearing);
      this.#wake();
    };
    const onMessage = (json: string) => {
      onNews(JSON.parse(json));
      this.#wake();
    };
    while (!signal.aborted) {
      await this.#news.hear(key, { signal, onMessage, onReady: () => become(true) });
      become(false);
      await sleep(SUBSCRIBE_AGAIN_MS, signal).catch(() => {});
    }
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
