import { Clock, EPOCH, type Event, STORES } from "./clock.ts";
import { createRandom } from "./random.ts";

/** What the process's clocks, timers and random numbers follow. Each run puts its own here. */
export const current = { clock: new Clock(), random: createRandom(0), variables: {}, openSocket: undefined };

const RealDate = Date;
const storesRandom = createRandom(0);

/** A store's own use of chance, such as in planning a query, depends on the runs before this one. */
const random = () => (current.clock.actor === STORES ? storesRandom : current.random).next();
const now = () => EPOCH + Math.floor(current.clock.now + current.clock.actor.skewMs);

class Timer {
  readonly #clock = current.clock;
  #event: Event | undefined;

  constructor(action: () => void, ms: number, repeats: boolean) {
    const { actor } = this.#clock;
    const delayMs = ms >= 1 && ms < 2 ** 31 ? Math.ceil(ms) : 1;
    const run = (): undefined => {
      if (repeats) arm();
      action();
    };
    const arm = () => {
      this.#event = this.#clock.add({ at: this.#clock.now + delayMs, actor, run, delayMs });
    };
    // The stores' timers only tidy up. Redis also drops an expired key when it is read.
    if (actor !== STORES) arm();
  }

  close() {
    this.#clock.cancel(this.#event);
  }

  unref() {
    if (this.#event) this.#event.delayMs = undefined;
    return this;
  }
}

function getRandomValues(array) {
  const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
  for (let index = 0; index < bytes.length; index++) bytes[index] = random() * 256;
  return array;
}

function randomUUID() {
  const hex = Buffer.from(getRandomValues(new Uint8Array(16))).toString("hex");
  return hex.replace(/(.{8})(.{4}).(.{3}).(.{3})/, "$1-$2-4$3-8$4-");
}

/** Puts all that could differ between two runs under `current`, for the rest of the process's life. */
export function takeOverGlobals(): void {
  const timer =
    (repeats: boolean) =>
    (action, ms, ...args) =>
      new Timer(() => action(...args), ms, repeats);
  const clear = (timer) => timer?.close?.();
  RealDate.now = now;
  performance.now = () => current.clock.now - current.clock.actor.bornAt;
  Math.random = random;
  Object.assign(crypto, { getRandomValues, randomUUID });
  Object.assign(globalThis, {
    Date: new Proxy(RealDate, {
      construct: (_, args, as) => Reflect.construct(RealDate, args.length ? args : [now()], as),
    }),
    setTimeout: timer(false),
    setInterval: timer(true),
    clearTimeout: clear,
    clearInterval: clear,
    WebSocket: new Proxy(WebSocket, { construct: (_, [url]) => current.openSocket(url) }),
    // For the sources as source.ts rewrites them.
    simulation: {
      load: (load) => current.clock.outside(load),
      ofRun: () => current.variables,
    },
  });
  for (const name of ["digest", "importKey", "exportKey", "generateKey", "sign", "verify"]) {
    const real = crypto.subtle[name].bind(crypto.subtle);
    crypto.subtle[name] = (...args) => current.clock.outside(() => real(...args));
  }
}
