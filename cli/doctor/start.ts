import { buildBot } from "../../lib/bot.ts";
import { type Environment, readEnvironment } from "../../lib/config/environment.ts";
import { assertToolsFit } from "../../lib/config/tool-time.ts";
import { openStores } from "../../lib/store/connect.ts";
import { type Check, fail, ok, type Setup } from "./check.ts";
import { connecting, NO_POSTGRES } from "./stores.ts";
import { findWrongSettings } from "./variables.ts";
import { vercelLimitMs } from "./wake-ups.ts";

const NO_STORES = { ...NO_POSTGRES, upstash: { url: "http://localhost", token: "none" } };

/** Stores that are never reached. */
export const offlineStores = (environment: Environment) =>
  openStores(
    { ...connecting({ ...environment, ...NO_STORES }), fetch: () => Promise.reject(new Error("Offline")) },
    true,
  );

/** Starts the bot as far as that needs no request, which reads every option and variable. */
export const startCheck = ({ bot, environment, host }: Setup): Check => ({
  name: "Settings",
  ifUnreachable: "Mend that in bot.config.ts.",
  async *run() {
    const stores = await offlineStores(environment);
    const { problems, result } = await findWrongSettings(environment.env, (env, isFirst) => {
      // Production would go on to miss the model or the platform whose variables were just taken away.
      const own = readEnvironment(isFirst ? env : { ...env, NODE_ENV: "development" });
      if (host === "vercel") assertToolsFit(bot, vercelLimitMs());
      return buildBot(bot, { ...connecting(own), stores });
    });
    for (const problem of problems) yield fail(problem, "Mend that in .env or bot.config.ts.");
    if (result && !problems.length)
      yield ok(`Adapters that are on: ${[...result.platforms.keys()].join(", ") || "none"}.`);
  },
});
