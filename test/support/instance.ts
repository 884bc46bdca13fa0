import { startBot } from "../../lib/bot.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { startInstance } from "../../lib/hosts/node/instance.ts";
import { createLog } from "../../lib/support/log.ts";

/** A bot in this process whose every way out can be watched, broken, frozen or cut. */
export async function startTestInstance(options, { env, fetch, stores, logs }) {
  const environment = readEnvironment(env);
  const log = createLog("debug", environment.env, (line) => logs.push(JSON.parse(line)));
  const storeCalls = [];
  let frozen = Promise.withResolvers();
  frozen.resolve();
  let isDead = false;
  let disturbance = (_store, _method) => undefined;

  async function pass() {
    await frozen.promise;
    if (isDead) throw new Error("The instance is dead");
  }

  function watch(store, target) {
    for (const [method, call] of Object.entries(target)) {
      target[method] = async (...args) => {
        await pass();
        storeCalls.push(`${store}.${method}`);
        const fault = disturbance(store, method);
        if (fault === "down") throw new Error(`${store} is down`);
        const result = await call(...args);
        if (fault === "lost") throw new Error(`The response of ${store} was lost`);
        await pass();
        return result;
      };
    }
  }
  const gatedFetch = async (input, init) => {
    if (isDead) await pass();
    const response = await fetch(new Request(input, init));
    await pass();
    return response;
  };

  const bot = await startBot(options, { environment, log, stores, fetch: gatedFetch });
  watch("postgres", bot.store);
  watch("redis", bot.coordinator);
  const { app, host, stop } = await startInstance(bot);

  return {
    app,
    host,
    bot,
    storeCalls,
    /** Like SIGTERM. */
    stop,
    /** Like SIGKILL: nothing more leaves it. */
    async kill() {
      isDead = true;
      frozen.resolve();
      await stop(0);
    },
    /** It hears nothing back, and reaches no store, until the returned function is called. */
    freeze() {
      frozen = Promise.withResolvers();
      return frozen.resolve;
    },
    /** `decide(store, method)` may return "down", or "lost" for a call that takes effect and then fails. */
    disturbStores(decide = () => undefined) {
      disturbance = decide;
    },
  };
}
