import { buildBot } from "../../lib/bot.ts";
import { readAlerts } from "../../lib/config/alerts.ts";
import { ConfigError, isLasting } from "../../lib/contract/errors.ts";
import { rootCause } from "../failure.ts";
import { type Check, fail, ok, type Setup, skip } from "./check.ts";
import { offlineStores } from "./start.ts";
import { connecting } from "./stores.ts";

/** An alert that cannot be posted raises none, so a wrong channel would go unnoticed. Nothing is posted here. */
export const alertCheck = ({ bot: options, environment }: Setup): Check => ({
  name: "Alerts",
  ifUnreachable: "Check that this machine can reach the platform of ALERT_CHANNEL.",
  async *run() {
    const where = options.alerts?.channel ?? environment.env.ALERT_CHANNEL;
    if (!where) return yield skip("Off. With ALERT_CHANNEL, you hear of failed turns and spent budgets.");
    const services = { ...connecting(environment), stores: await offlineStores(environment) };
    const bot = await buildBot(options, services).catch((error: unknown) =>
      error instanceof ConfigError ? undefined : Promise.reject(error),
    );
    const alerts = bot && readAlerts(options, environment, bot.platforms, services.log);
    const adapter = alerts && bot.platforms.get(alerts.adapter)?.adapter;
    if (!alerts || !adapter?.directory?.address)
      return yield skip("The channel cannot be tried until its adapter starts.");
    if (adapter.account?.installations || adapter.routes?.operator)
      return yield skip(`${where} is not tried, as that needs the bot's database.`);
    yield await adapter.directory.address(alerts.target).then(
      () => ok(`The bot can see ${where}.`),
      (error: unknown) =>
        isLasting(error)
          ? fail(
              `The bot cannot post to ${where}: ${rootCause(error)}`,
              "Give ALERT_CHANNEL the channel's id, and add the bot to that channel.",
            )
          : Promise.reject(error),
    );
  },
});
