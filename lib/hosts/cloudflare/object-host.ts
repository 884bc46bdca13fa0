import { type Bot, openBot, type Shared } from "../../bot.ts";
import type { BotOptions } from "../../config/options.ts";
import type { Host } from "../../contract/host.ts";
import { lazily } from "../../support/cache.ts";
import { Alarm } from "./alarm.ts";
import { surroundingsOf } from "./bindings.ts";
import { Budget } from "./budget.ts";
import { countedFetch, countingGlobalFetch } from "./counted-fetch.ts";
import type { Bindings, ObjectState } from "./platform.ts";

/**
 * Runs work in a Durable Object, where it belongs to no invocation and so has no time limit: it goes on for as
 * long as events keep the object in memory.
 */
export class ObjectHost implements Host {
  /** Never aborts, as an object is given no warning of its end. */
  readonly signal = new AbortController().signal;
  readonly alarm: Alarm;
  readonly budget = new Budget(() => this.waitUntil(this.wakeIn(0)));
  /** Each object has its own, because its caches hold requests that are under way. */
  readonly bot: () => Promise<Bot>;
  readonly #state: ObjectState;
  #pending = 0;

  constructor(options: BotOptions, state: ObjectState, env: Bindings, shared?: Shared) {
    this.#state = state;
    this.alarm = new Alarm(state.storage);
    this.bot = lazily(async () =>
      openBot(options, { ...surroundingsOf(env), fetch: countedFetch(this.budget), shared }),
    );
  }

  get isBusy(): boolean {
    return this.#pending > 0;
  }

  /** Wraps the handling of each event that the object receives. */
  invoke<T>(handle: () => Promise<T>): Promise<T> {
    this.budget.topUp();
    return countingGlobalFetch(this.budget, handle);
  }

  waitUntil = (work: Promise<unknown>): void => {
    this.#pending++;
    this.#state.waitUntil(work.catch(reportFailure).then(() => this.#pending--));
  };

  wakeIn = (ms: number): Promise<void> => this.alarm.setWithin(ms);
}

/** For failures that may come before the bot has a log. */
export function reportFailure(error: unknown): void {
  console.error(`Threadline's background work failed: ${error instanceof Error ? error.message : error}`);
}
