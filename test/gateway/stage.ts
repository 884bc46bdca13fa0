import { discord as discordAdapter } from "threadline/discord";
import { test as base, vi } from "vitest";
import { createFakeDiscord } from "../../testing/index.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
export const LIST_MESSAGES = "GET /channels/:channel/messages";

export const pass = (ms) => vi.advanceTimersByTimeAsync(ms);

/** Moves the fake clock in small steps until the check holds. */
export async function soon(check, withinMs = 15_000) {
  for (let waited = 0; !check(); waited += 10) {
    if (waited > withinMs) throw new Error(`Not within ${withinMs} ms: ${check}`);
    await pass(10);
  }
}

/** The standard `WebSocket`, wired straight to the fake so that the fake clock governs both ends. */
const socketTo = (gateway, urls) =>
  class extends EventTarget {
    #connection;

    constructor(url) {
      super();
      urls.push(url);
      const emit = (type, fields) => queueMicrotask(() => this.dispatchEvent(Object.assign(new Event(type), fields)));
      this.#connection = gateway.accept({
        url,
        send: (data) => emit("message", { data }),
        close: (code = 1006) => emit("close", { code }),
      });
    }

    send(text) {
      this.#connection.receive(text);
    }

    close(code = 1005) {
      this.#connection.closed(code);
    }
  };

/** The real client between the fake Discord and a stand-in for the core. */
async function createStage() {
  const discord = await createFakeDiscord({ origin: "http://127.0.0.1:1/discord" });
  const { gateway } = discord;
  const conversations = new Map();
  let running: { end: AbortController; done: Promise<void>; isDead: boolean } | undefined;

  const stage = {
    discord,
    gateway,
    urls: [],
    warnings: [],
    reports: [],
    saves: [],
    saved: undefined,
    delivered: [],
    followedCalls: 0,
    admits: { autoRespond: [], bots: [], reactions: false },
    /** Tests replace these to make the stores slow or broken. */
    async beforeDeliver(_message) {},
    async beforeSave() {},

    texts: () => stage.delivered.map(({ text }) => text.replace(/<@&?\d+> /, "")),
    calls: (name) => discord.calls.filter((call) => call.name === name),
    sent: (op) => gateway.received.filter((payload) => payload.op === op).map(({ d }) => d),

    adapter(env = {}) {
      const warn = (message) => stage.warnings.push(message);
      return discordAdapter().create({
        env: { ...discord.env, DISCORD_GATEWAY: undefined, ...env },
        fetch: (url, init) => discord.fetch(new Request(url, init)),
        admits: stage.admits,
        log: { debug() {}, info() {}, warn, error: warn },
      });
    },

    /** Starts a listener, as a new process would. */
    async begin(env?) {
      const self = { end: new AbortController(), done: undefined, isDead: false };
      const digest = vi.spyOn(crypto.subtle, "digest");
      self.done = stage.adapter(env).socket.listen({
        signal: self.end.signal,
        saved: stage.saved,
        async save(state) {
          await stage.beforeSave();
          if (self.isDead) return;
          stage.saved = state;
          stage.saves.push(state);
        },
        async deliver(message, mayRepeat) {
          await stage.beforeDeliver(message);
          stage.delivered.push({ ...message, mayRepeat });
          if (message.kind !== "subscribed" || conversations.has(message.threadId)) stage.follow(message);
        },
        async accept({ message, rating, ack, mayRepeat }) {
          if (rating) stage.delivered.push({ rating });
          if (message) await stage.beforeDeliver(message);
          if (message) stage.delivered.push({ ...message, mayRepeat });
          return { status: 200, body: ack };
        },
        async followed() {
          stage.followedCalls++;
          return [...conversations.values()].reverse();
        },
        report: (problem) => stage.reports.push(problem),
      });
      running = self;
      // Hashing the token takes real time, during which the fake clock must stand still.
      await digest.mock.results.at(-1).value;
      await pass(0);
    },

    async connect() {
      await stage.begin();
      await stage.connected();
    },

    async connected(withinMs?) {
      await soon(() => gateway.connections === 1, withinMs);
      await pass(10);
    },

    follow(conversation) {
      conversations.delete(conversation.threadId);
      conversations.set(conversation.threadId, conversation);
    },

    async letGo() {
      running?.end.abort();
      await running?.done;
    },

    /** Ends the listener without its last save. */
    async crash() {
      running.isDead = true;
      await stage.letGo();
    },

    /** Ends the listener and its session. */
    async beginGap() {
      await stage.letGo();
      gateway.forgetSessions();
      await pass(MINUTE);
    },
  };
  vi.stubGlobal("WebSocket", socketTo(gateway, stage.urls));
  return stage;
}

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's needs from this pattern.
  async stage({}, use) {
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "setInterval", "clearInterval", "Date", "performance"] });
    const stage = await createStage();
    await use(stage);
    await stage.letGo();
    vi.useRealTimers();
    vi.unstubAllGlobals();
    vi.restoreAllMocks();
  },
});
