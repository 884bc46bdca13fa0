import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { gatewayState } from "../../lib/inbox/gateway-state.ts";
import { listen, listenerProblems } from "../../lib/inbox/listen.ts";
import { sleep } from "../../lib/support/time.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Listens with an adapter that only keeps what it is given. */
function hold(faults) {
  const values = new Map([["listener:chat:state", '{"session":"saved"}']]);
  const given = [];
  const adapter = {
    socket: {
      listen(listening) {
        given.push(listening);
        return sleep(3_600_000, listening.signal);
      },
    },
  };
  const bot = {
    platforms: new Map([["chat", { name: "chat", gateway: true, adapter }]]),
    log: { warn: vi.fn(), error: vi.fn() },
    alerts: { send: vi.fn() },
    coordinator: {
      read: async (name) => (faults.redis ? Promise.reject(new Error("Redis is down")) : values.get(name)),
      write: async (name, value) => void values.set(name, value),
    },
  };
  const end = new AbortController();
  const inbox = async (_channel, { message }) => ({ status: message.id === faults.messageId ? 503 : 200 });
  const done = listen(bot, { inbox, host: { waitUntil() {} }, signal: end.signal, isSole: true });
  const stop = () => {
    end.abort();
    return done;
  };
  onTestFinished(stop);
  const status = async () => (await gatewayState(bot.coordinator, bot.platforms.get("chat"))).status;
  return { bot, given, stop, values, status };
}

test("the saved session is resumed although Redis did not answer at first", async () => {
  const faults = { redis: true };
  const { given } = hold(faults);
  await vi.advanceTimersByTimeAsync(3000);
  faults.redis = false;
  await vi.advanceTimersByTimeAsync(1000);
  expect(given).toMatchObject([{ saved: { session: "saved" } }]);
});

test("while Redis stays down, it warns and listens without the session", async () => {
  const { bot, given } = hold({ redis: true });
  await vi.advanceTimersByTimeAsync(6000);
  expect(given).toMatchObject([{ saved: undefined }]);
  expect(bot.log.warn).toHaveBeenCalledOnce();
});

test("a listener that is stopped while it waits for Redis starts no session", async () => {
  const { given, stop } = hold({ redis: true });
  await vi.advanceTimersByTimeAsync(1000);
  await stop();
  expect(given).toEqual([]);
});

test("a message that cannot be stored for a minute is reported until it is, beside the adapter's problem", async () => {
  const faults = { messageId: "stuck" };
  const { bot, given } = hold(faults);
  await vi.advanceTimersByTimeAsync(0);
  const [{ deliver, report }] = given;
  const message = { id: "stuck", channelId: "c", sentAt: Date.now() };
  await expect(deliver(message, false)).rejects.toThrow();
  expect(await listenerProblems(bot)).toEqual([]);

  await vi.advanceTimersByTimeAsync(61_000);
  await expect(deliver(message, true)).rejects.toThrow();
  await expect(deliver(message, true)).rejects.toThrow();
  expect(bot.log.error).toHaveBeenCalledOnce();
  report("No intent.");
  await deliver({ ...message, id: "other" }, false);
  expect(await listenerProblems(bot)).toEqual(["No intent.", expect.stringContaining("has not been stored")]);

  faults.messageId = undefined;
  await deliver(message, true);
  expect(await listenerProblems(bot)).toEqual(["No intent."]);
});

test("a listener is live from its first report however quiet it is, also after Redis is emptied, until it ends", async () => {
  const { given, stop, values, status } = hold({});
  await vi.advanceTimersByTimeAsync(200_000);
  expect(await status()).toBe("unreported");

  given[0].report();
  await vi.advanceTimersByTimeAsync(600_000);
  expect(await status()).toBe("live");
  values.clear();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(await status()).toBe("live");

  await stop();
  await vi.advanceTimersByTimeAsync(151_000);
  expect(await status()).toBe("silent");
});
