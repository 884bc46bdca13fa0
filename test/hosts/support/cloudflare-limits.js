// Runs inside workerd, around the Worker under test. It imposes the Free plan's limits, which workerd does not have
// on its own, and reports what the Worker uses as lines of the log.
import { AsyncLocalStorage } from "node:async_hooks";

const MAX_SUBREQUESTS = 50;
const MAX_AWAITING_HEADERS = 6;
const WAIT_UNTIL_MS = 30_000;

const current = new AsyncLocalStorage();
const report = (kind, fields) => console.log(`platform ${JSON.stringify({ kind, at: Date.now(), ...fields })}`);
const newMeter = (owner) => ({ owner, spent: 0, awaiting: 0, ended: new AbortController() });

function violation(meter, message) {
  report("violation", { owner: meter?.owner, message });
  return new Error(message);
}

function charge(url, body) {
  const meter = current.getStore();
  if (!meter) throw violation(meter, "A request belongs to no invocation.");
  meter.ended.signal.throwIfAborted();
  if (++meter.spent > MAX_SUBREQUESTS) throw violation(meter, "Too many subrequests.");
  report("subrequest", { owner: meter.owner, url, spent: meter.spent, body: body?.slice?.(0, 2000) });
  return meter;
}

const send = globalThis.fetch.bind(globalThis);
globalThis.fetch = async (input, init) => {
  const request = new Request(input, init);
  const meter = charge(request.url, init?.body);
  // Cloudflare would queue it, and so delay a lock's renewal without a word.
  if (++meter.awaiting > MAX_AWAITING_HEADERS) violation(meter, "Too many connections await headers.");
  try {
    return await send(request, { signal: AbortSignal.any([request.signal, meter.ended.signal]) });
  } finally {
    meter.awaiting--;
  }
};

globalThis.WebSocket = class extends WebSocket {
  #meter;

  constructor(url, ...rest) {
    const meter = charge(String(url));
    super(url, ...rest);
    this.#meter = meter;
  }

  // Cloudflare tops the limits up for each message too. This does not, so the Worker cannot come to rely on it.
  addEventListener(type, listener, options) {
    super.addEventListener(type, (event) => current.run(this.#meter, listener, event), options);
  }
};

// The runtime pulls a response's body outside any async context, but its requests count against its invocation.
globalThis.ReadableStream = new Proxy(ReadableStream, {
  construct(target, [source, strategy], newTarget) {
    const bound = source?.pull ? { ...source, pull: AsyncLocalStorage.bind(source.pull) } : source;
    return Reflect.construct(target, [bound, strategy], newTarget);
  },
});

async function invokeWorker(type, context, handle) {
  const meter = newMeter("worker");
  const work = [];
  report("event", { owner: "worker", type });
  let sending = Promise.resolve();
  try {
    const response = await current.run(meter, handle, { waitUntil: (more) => work.push(more) });
    if (!response?.body) return response;
    const { readable, writable } = new TransformStream();
    sending = response.body.pipeTo(writable).catch(() => {});
    return new Response(readable, response);
  } finally {
    const drain = async () => {
      // The time for `waitUntil` counts from the end of the response.
      await sending;
      const timer = setTimeout(() => meter.ended.abort(violation(meter, "waitUntil was cut off.")), WAIT_UNTIL_MS);
      while (work.length) await Promise.allSettled(work.splice(0));
      clearTimeout(timer);
    };
    context.waitUntil(Promise.race([drain(), new Promise((end) => meter.ended.signal.addEventListener("abort", end))]));
  }
}

export const limitHandler = (handler) => ({
  fetch(request, env, context) {
    const { pathname, searchParams } = new URL(request.url);
    if (pathname.startsWith("/platform/"))
      return env[searchParams.get("binding")].getByName(searchParams.get("name")).fetch(request);
    return invokeWorker("fetch", context, (limited) => handler.fetch(request, env, limited));
  },
  scheduled: (event, env, context) =>
    invokeWorker("cron", context, (limited) => handler.scheduled(event, env, limited)),
});

function reportingWrites(storage, owner) {
  const reported =
    (target, method) =>
    (...args) => {
      report("write", { owner, method, due: method === "setAlarm" ? args[0] : undefined });
      return target[method](...args);
    };
  return {
    kv: { get: (key) => storage.kv.get(key), put: reported(storage.kv, "put") },
    getAlarm: () => storage.getAlarm(),
    setAlarm: reported(storage, "setAlarm"),
    deleteAll: reported(storage, "deleteAll"),
  };
}

/** As in workerd's `IoContext`, an object has one set of limits, which each event that it receives tops up. */
export const limitObject = (className, Product) =>
  class {
    constructor(state, env) {
      this.state = state;
      this.env = env;
      this.meter = newMeter(`${className} ${state.id.name}`);
      const storage = reportingWrites(state.storage, this.meter.owner);
      this.product = new Product({ storage, waitUntil: (work) => state.waitUntil(work) }, env);
    }

    async invoke(type, handle) {
      const startedAt = Date.now();
      this.meter.spent = 0;
      try {
        return await current.run(this.meter, handle);
      } finally {
        report("event", { owner: this.meter.owner, type, at: startedAt, ms: Date.now() - startedAt });
      }
    }

    async fetch(request) {
      const { pathname } = new URL(request.url);
      const { storage } = this.state;
      if (pathname === "/platform/evict") this.state.abort("Evicted");
      if (pathname === "/platform/lose-alarm") await storage.deleteAlarm();
      if (!pathname.startsWith("/platform/")) return this.invoke("fetch", () => this.product.fetch(request));
      return Response.json({ alarm: await storage.getAlarm(), keys: [...(await storage.list()).keys()] });
    }

    async alarm() {
      if (this.env.PLATFORM_ALARM_DELAY_MS) await scheduler.wait(Number(this.env.PLATFORM_ALARM_DELAY_MS));
      return this.invoke("alarm", () => this.product.alarm());
    }
  };
