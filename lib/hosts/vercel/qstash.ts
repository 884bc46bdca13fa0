import { LRUCache } from "lru-cache";
import type { Fetch } from "../../contract/host.ts";
import { upTo } from "../../support/cache.ts";
import { exchange } from "../../support/exchange.ts";
import { clip } from "../../support/text.ts";
import type { Settings } from "./settings.ts";
import type { Task } from "./task.ts";

const PUBLISH_WITHIN_MS = 1500;
const CLOCK_TOLERANCE_S = 5;

export class QStashRefusal extends Error {
  override name = "QStashRefusal";
  readonly statusCode: number;

  constructor(statusCode: number, text: string) {
    super(`QStash answered ${statusCode}: ${clip(text, 200)}`);
    this.statusCode = statusCode;
  }
}

export interface QStash {
  /** Has the task delivered at `deliverAt`, once however many instances ask. Without a time, at once. */
  publish(task: Task, deliverAt?: number): Promise<void>;
  isSigned(signature: string, body: string): Promise<boolean>;
}

/** Publishing is one plain request, as the official client is bound to the global `fetch` and has no time-out. */
export function createQStash({ qstash, wakeUrl, wakeHeaders }: Settings, fetch: Fetch): QStash | undefined {
  if (!qstash) return undefined;
  const { url, token, currentSigningKey, nextSigningKey } = qstash;
  const published = new LRUCache<string, Promise<void>>(upTo(100));
  const forwarded = Object.entries(wakeHeaders).map(([name, value]) => [`upstash-forward-${name}`, value]);
  const common = {
    ...Object.fromEntries(forwarded),
    authorization: `Bearer ${token}`,
    "content-type": "application/json",
  };

  async function send(task: Task, timing?: Record<string, string>): Promise<void> {
    const init = { method: "POST", headers: { ...common, ...timing }, body: JSON.stringify(task) };
    const post = () => exchange(fetch, `${url}/v2/publish/${wakeUrl}`, init, PUBLISH_WITHIN_MS);
    // A connection that was kept while the instance was frozen may be dead.
    const { status, text } = await post().catch(post);
    if (status >= 300) throw new QStashRefusal(status, text);
  }

  return {
    publish(task, deliverAt) {
      if (deliverAt === undefined) return send(task);
      const second = String(Math.floor(deliverAt / 1000));
      // Ids are shared by the whole QStash account, so each names its destination.
      const id = `${task.name}-${second}-${wakeUrl.replace(/\W+/g, "-")}`;
      const known = published.get(id);
      if (known) return known;
      const sending = send(task, { "upstash-not-before": second, "upstash-deduplication-id": id });
      published.set(id, sending);
      sending.catch(() => published.delete(id));
      return sending;
    },

    async isSigned(signature, body) {
      const { Receiver } = await import("./qstash-receiver.ts");
      return new Receiver({ currentSigningKey, nextSigningKey, devMode: false })
        .verify({ signature, body, url: wakeUrl, clockTolerance: CLOCK_TOLERANCE_S })
        .catch(() => false);
    },
  };
}
