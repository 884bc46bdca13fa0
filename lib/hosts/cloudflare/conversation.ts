import type { Shared } from "../../bot.ts";
import type { BotOptions } from "../../config/options.ts";
import type { Host } from "../../contract/host.ts";
import { LOCK_MS } from "../../store/coordinator.ts";
import { sleep } from "../../support/time.ts";
import { type Forwarded, sendTo } from "./forward.ts";
import { ObjectHost, reportFailure } from "./object-host.ts";
import type { Bindings, DurableObject, ObjectState, ObjectStorage } from "./platform.ts";

const WATCH = "watch";
const MAX_PAUSE_MS = 300_000;

/** All that an object stores, and only while its alarm is set. */
interface Watch {
  conversationId?: string | undefined;
  /** Since when its alarms have found nothing that they could run. */
  idleSince?: number;
}

/** Stores one conversation's messages and runs its turns. Its alarm is set for as long as any of them is open. */
export class Conversation implements DurableObject {
  readonly #host: ObjectHost;
  readonly #storage: ObjectStorage;
  readonly #env: Bindings;

  constructor(options: BotOptions, state: ObjectState, env: Bindings, shared: Shared) {
    this.#host = new ObjectHost(options, state, env, shared);
    this.#storage = state.storage;
    this.#env = env;
  }

  fetch(request: Request): Promise<Response> {
    return this.#host.invoke(async () => new Response(null, { status: await this.#receive(await request.json()) }));
  }

  /** It never waits for a turn, so no turn meets an alarm's limit of 15 minutes. */
  alarm(): Promise<void> {
    const host = this.#host;
    host.alarm.rang();
    return host.invoke(async () => {
      const watch = this.#storage.kv.get<Watch>(WATCH);
      if (!watch) return this.#storage.deleteAll();
      // While a turn runs here, the alarm has only to keep the object in memory and to outlive it.
      const wasBusy = host.isBusy;
      if (!wasBusy) await this.#sweep(watch);
      if (wasBusy || host.isBusy) return this.#watch(watch.conversationId, LOCK_MS);
      if (!host.alarm.isSet) await this.#storage.deleteAll();
    });
  }

  async #receive({ conversationId, received }: Forwarded): Promise<number> {
    if (!received) return this.#watch(conversationId, 0).then(() => 200);
    const bot = await this.#host.bot();
    const platform = bot.platforms.get(received.adapter);
    // During a deploy, the Worker may know an adapter that this object does not.
    if (!platform) return 503;
    // Cloudflare holds requests back until earlier writes are durable, so the one to Postgres is let go first.
    const wakeIn = (ms: number) => sleep(0).then(() => this.#watch(conversationId, ms));
    return (await bot.inbox(platform, received, this.#hostWith(wakeIn, conversationId))).status;
  }

  /** Work that names its conversation goes to that one's object, even if it is this one. */
  #hostWith(wakeHere: (ms: number) => Promise<void>, own: string | undefined): Host {
    const { waitUntil, signal } = this.#host;
    const wakeIn = (ms: number, conversationId?: string) =>
      conversationId ? sendTo(this.#env)({ conversationId }) : wakeHere(ms);
    return { waitUntil, signal, wakeIn, conversationId: own };
  }

  #watch(conversationId: string | undefined, ms: number): Promise<void> {
    const { kv } = this.#storage;
    const known = kv.get<Watch>(WATCH);
    if (!known || known.idleSince) kv.put(WATCH, { conversationId });
    return this.#host.wakeIn(ms);
  }

  async #sweep({ conversationId, idleSince }: Watch): Promise<void> {
    const { bot, budget, alarm } = this.#host;
    // Alarms are counted against the plan, so a long outage is checked on less and less often.
    const pauseMs = idleSince ? Math.min(MAX_PAUSE_MS, (Date.now() - idleSince) / 4) : 0;
    let isResting = false;
    const wakeIn = (ms: number) => {
      // Waiting for a later time is no outage, and must not delay the work that is then due.
      isResting = ms > LOCK_MS;
      return alarm.setWithin(isResting ? ms : Math.max(ms, pauseMs));
    };
    const sweeping = bot().then(
      (opened) => opened.wake(this.#hostWith(wakeIn, conversationId)),
      (error: unknown) => wakeIn(LOCK_MS).then(() => reportFailure(error)),
    );
    await Promise.race([sweeping, budget.low]);
    if (isResting && idleSince) this.#storage.kv.put(WATCH, { conversationId });
    if (alarm.isSet && !isResting && !idleSince) this.#storage.kv.put(WATCH, { conversationId, idleSince: Date.now() });
  }
}
