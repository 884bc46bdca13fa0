import { setImmediate as microtasksDone } from "node:timers/promises";

export const EPOCH = Date.UTC(2030, 0, 7, 12);

/** Whose code is running: an instance of the bot, the world around it, or a store. */
export interface Actor {
  name: string;
  bornAt: number;
  skewMs: number;
  frozenUntil: number;
  isDead: boolean;
  /** Called before each of its timers, which it may keep from firing by dying or freezing. */
  beforeTimer?(): void;
}

export const createActor = (name: string, bornAt = 0, skewMs = 0): Actor => ({
  name,
  bornAt,
  skewMs,
  frozenUntil: 0,
  isDead: false,
});

export const WORLD = createActor("world");
export const STORES = createActor("stores");

export interface Event {
  at: number;
  actor: Actor;
  /** Nothing else happens until the promise that it returns has settled. */
  run(): Promise<unknown> | undefined;
  /** Set for a timer. */
  delayMs?: number;
}

/**
 * Virtual time. An event and all the microtasks that follow from it belong to one actor, and actors reach each other only
 * by events. So the order of events is all that decides a run, and an actor whose events are held back stands still.
 */
export class Clock {
  now = 0;
  actor = WORLD;
  /** The next one is last. */
  #events: Event[] = [];

  after(ms: number, actor: Actor, action: () => unknown): Event {
    return this.add({ at: this.now + ms, actor, run: () => void action() });
  }

  add(event: Event): Event {
    const events = this.#events;
    events.splice(events.findLastIndex(({ at }) => at > event.at) + 1, 0, event);
    return event;
  }

  cancel(event: Event): void {
    const index = this.#events.lastIndexOf(event);
    if (index >= 0) this.#events.splice(index, 1);
  }

  /** Work that takes real time, such as the thread pool's, takes none here, and ends in its turn. */
  outside<T>(work: () => Promise<T>, actor = this.actor): Promise<T> {
    return new Promise((resolve, reject) => this.add({ at: this.now, actor, run: () => work().then(resolve, reject) }));
  }

  /** Has `actor` do the work, and hands its outcome back to the actor that asks. */
  within<T>(actor: Actor, work: () => Promise<T>): Promise<T> {
    const asker = this.actor;
    return new Promise((resolve, reject) => {
      const back = (settle) => (outcome) => this.after(0, asker, () => settle(outcome));
      this.after(0, actor, () => work().then(back(resolve), back(reject)));
    });
  }

  timersOf(actor: Actor): Event[] {
    return this.#events.filter((event) => event.actor === actor && event.delayMs !== undefined);
  }

  /** Runs `main` as the world, and time with it until it ends. */
  async run<T>(main: () => Promise<T>, onError: (error: unknown) => void): Promise<T> {
    let isOver = false;
    const outcome = main().finally(() => {
      isOver = true;
    });
    outcome.catch(() => {});
    for (await microtasksDone(); !isOver; ) {
      const event = this.#events.pop();
      if (!event) throw new Error("The run waits for something that will never happen.");
      this.now = event.at;
      const { actor } = event;
      if (event.delayMs !== undefined && this.#isAwake(actor)) actor.beforeTimer?.();
      if (!this.#isAwake(actor)) {
        if (!actor.isDead) this.add(Object.assign(event, { at: actor.frozenUntil }));
        continue;
      }
      this.actor = actor;
      try {
        await event.run();
      } catch (error) {
        onError(error);
      }
      await microtasksDone();
    }
    return outcome;
  }

  #isAwake({ isDead, frozenUntil }: Actor): boolean {
    return !isDead && frozenUntil <= this.now;
  }
}
