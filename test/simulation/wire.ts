import { drizzle } from "drizzle-orm/pglite";
import { QUERY_TIMEOUT_MS } from "../../lib/store/postgres/index.ts";
import { redisOver } from "../../lib/store/redis/index.ts";
import { PLATFORM_CALL_MS } from "../../lib/support/platform-client.ts";
import { onAbort, within } from "../../lib/support/time.ts";
import { STORES, WORLD } from "./clock.ts";

export const ORIGIN = "http://127.0.0.1:1";

/** An idle instance polls all the time, and faults are better spent on work. */
const POLLING = /^(select|exists|getex|set)$/;

export interface Call {
  service: "Postgres" | "Redis" | "platform" | "model" | "tool";
  name: string;
  /** `lateness` says why nobody could wait for the call any more, if that is so. */
  perform(lateness?: "frozen" | "held up"): Promise<unknown>;
  /** The response has reached the instance, which still waited for it. */
  onHeard?(response: unknown): void;
  mayRepeat?: boolean;
  signal?: AbortSignal;
}

/** All of one instance's ways out. Each call can go wrong before it takes effect, and after. */
export function createWire(run, instance) {
  const { clock, random, faults, note, stores } = run;
  const latency = () => random.between(1, 12);

  function travel(ms: number, arrive: () => Promise<unknown>): void {
    run.callsUnderWay++;
    clock.after(ms, WORLD, () => arrive().finally(() => run.callsUnderWay--));
  }

  function cross({ service, name, perform, onHeard, mayRepeat, signal }: Call): Promise<unknown> {
    const what = `${instance.name} → ${service} ${name}`;
    const weight = POLLING.test(name) ? 0.15 : 1;
    const strikes = (kind) => faults.strikes(kind, what, weight);
    const { promise, resolve, reject } = Promise.withResolvers();
    const answer = (ms, settle, outcome) => clock.after(ms, instance, () => settle(outcome));
    // A connection is either reset or goes silent.
    const lose = () => random.chance(0.7) && answer(latency(), reject, new TypeError("fetch failed"));
    const sentAt = clock.now;
    let lateness: Parameters<Call["perform"]>[0];

    async function arrive() {
      if (faults.isDown(service, weight) || strikes("lost request")) return lose();
      if (clock.now - sentAt >= PLATFORM_CALL_MS) lateness ??= "held up";
      note(`${what}${lateness ? ` (${lateness})` : ""}`);
      if (mayRepeat && strikes("repeated request")) travel(random.span(1, 2000), repeat);
      const outcome = await perform(lateness).then(
        (value) => [resolve, value],
        (error) => [reject, error],
      );
      instance.mayFail(`after ${what}`, weight);
      if (strikes("lost response")) return lose();
      answer(strikes("slow response") ? random.span(200, 15_000) : latency(), ...outcome);
    }
    const repeat = () => perform("held up").catch(() => {});

    if (service === "platform") run.calledAt = clock.now;
    instance.mayFail(`before ${what}`, weight);
    if (instance.frozenUntil > clock.now) lateness = "frozen";
    clock.after(0, instance, () => travel(strikes("slow request") ? random.span(200, 15_000) : latency(), arrive));
    if (signal) promise.catch(() => {}).then(onAbort(signal, reject));
    promise.then(onHeard, () => {});
    return promise;
  }

  const inStore = (work) => () => clock.within(STORES, () => clock.outside(work));

  function query(text: string, ...rest) {
    const name = /threadline_fn_\w+\.(\w+)/.exec(text)?.[1] ?? /\w+/.exec(text)[0];
    const ask = inStore(() => stores.query(text, ...rest));
    async function perform() {
      const asking = ask();
      const { rows: [row = {}] = [] } = await asking.catch(() => ({}));
      run.stage.onQuery?.(name, rest[0], Object.values(row)[0]);
      return asking;
    }
    return within(QUERY_TIMEOUT_MS, "Postgres", cross({ service: "Postgres", name, perform, mayRepeat: true }));
  }

  function command(args: string[]) {
    const perform = inStore(async () => {
      if (faults.strikes("emptied Redis", `before ${args[0]}`)) await stores.command("FLUSHALL");
      return stores.command(...args);
    });
    return cross({ service: "Redis", name: args[0].toLowerCase(), perform, mayRepeat: true });
  }

  /** The model's chunks reach the instance one by one, and it can fail between any two. */
  function relay(body: ReadableStream, signal: AbortSignal): ReadableStream {
    const reader = body.getReader();
    const what = `${instance.name} ← model`;
    return new ReadableStream({
      start: (controller) => void onAbort(signal, (reason) => controller.error(reason)),
      async pull(controller) {
        const { done, value } = await clock.within(WORLD, async () => {
          const chunk = await reader.read();
          instance.mayFail(what, 0.5);
          return chunk;
        });
        if (done) return controller.close();
        if (!faults.strikes("broken model stream", what)) return controller.enqueue(value);
        // A prompt that hangs right after the model has passed a probe is rightly given up.
        if (random.chance(0.15) && !run.model.wasProbed()) return new Promise(() => {});
        return random.chance(0.5) ? controller.close() : controller.error(new TypeError("terminated"));
      },
    });
  }

  async function fetch(url, { signal, ...init }: RequestInit) {
    signal?.throwIfAborted();
    const path = String(url).slice(ORIGIN.length);
    const request = () => new Request(url, init);
    if (!path.startsWith("/model")) return cross({ ...run.stage.callOf(path, init, request), signal });
    const response = await cross({ service: "model", name: "call", signal, perform: () => run.model.fetch(request()) });
    return response.ok ? new Response(relay(response.body, signal), response) : response;
  }

  const bus = { publish: (topic, message) => command(["PUBLISH", topic, message]) };
  return { cross, fetch, stores: { db: drizzle({ client: { query } }), redis: redisOver(command), bus } };
}
