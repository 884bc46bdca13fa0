import type { Lifecycle } from "../contract/adapter.ts";
import type { Log } from "../contract/host.ts";
import type { Place } from "../contract/message.ts";

/** Words that arrive sooner than this need no announcement, and a status could land after them and linger. */
const GRACE_MS = 400;

/** The platform's "typing" sign, kept up until the next write. Its failures cost nothing. */
export class Typing {
  readonly #ability: Lifecycle["typing"];
  readonly #log: Log;
  readonly #readyPlace: () => Promise<Place>;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #calls: Promise<void> | undefined;

  constructor(ability: Lifecycle["typing"], log: Log, readyPlace: () => Promise<Place>) {
    this.#ability = ability;
    this.#log = log;
    this.#readyPlace = readyPlace;
  }

  show(status: string, afterGrace: boolean): void {
    const ability = this.#ability;
    if (!ability) return;
    const send = () => {
      this.#timer = setTimeout(send, ability.everyMs);
      this.#queue((place) => ability.start(place, status));
    };
    this.pause();
    if (afterGrace) this.#timer = setTimeout(send, GRACE_MS);
    else send();
  }

  pause(): void {
    clearTimeout(this.#timer);
  }

  /** A reply clears the sign on its own, unless it overtook the call that set it. */
  async stop(keepsSign: boolean): Promise<void> {
    this.pause();
    if (this.#calls) this.#queue(async (place) => this.#ability?.stop?.(place, keepsSign));
    await this.#calls;
  }

  #queue(call: (place: Place) => Promise<void>): void {
    this.#calls = Promise.resolve(this.#calls)
      .then(this.#readyPlace)
      .then(call)
      .catch((error: unknown) => this.#log.debug("The typing status was not set", { error }));
  }
}
