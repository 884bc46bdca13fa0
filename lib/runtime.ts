import type { Bot, Services } from "./config/bot.ts";
import { readEnvironment } from "./config/environment.ts";
import type { BotOptions } from "./config/options.ts";
import { ConfigError } from "./contract/errors.ts";
import type { Env, Fetch } from "./contract/host.ts";
import { watchConnections } from "./operate/connections.ts";
import { createHealth, type Health } from "./operate/health.ts";
import { createInbox, type Inbox } from "./inbox/inbox.ts";
import { startBot } from "./bot.ts";
import { type Drivers, openStores } from "./store/connect.ts";
import { assertMayRun } from "./store/deployment.ts";
import { createLog } from "./support/log.ts";

/** A started bot, with what its routes need. */
export interface Runtime {
  bot: Bot;
  services: Services;
  inbox: Inbox;
  health: Health;
  connections: ReturnType<typeof watchConnections>;
}

export interface Surroundings {
  env: Env;
  /** Every outbound request goes through this. */
  fetch: Fetch;
  drivers?: Drivers;
  writeLog?(line: string): void;
}

export function readSurroundings({ env, fetch, drivers = {}, writeLog = (line) => console.log(line) }: Surroundings) {
  const environment = readEnvironment(env);
  return { environment, fetch, drivers, log: createLog(environment.LOG_LEVEL, environment.env, writeLog) };
}

/** Starts a bot on stores that are open already. In production it makes no request. */
export async function createRuntime(options: BotOptions, services: Services): Promise<Runtime> {
  const bot = await startBot(options, services);
  await assertMayRun(services.stores.db, services.environment);
  const health = createHealth(bot, services.environment.usesNeon);
  return { bot, services, health, connections: watchConnections(bot), inbox: createInbox(bot, health.doubt) };
}

/** Opens the stores that the variables name, and starts the bot on them. What is set wrongly is a `ConfigError`. */
export async function openRuntime(options: BotOptions, surroundings: Surroundings) {
  if (!options?.channels)
    throw new ConfigError("The bot's configuration must be the default export: export default defineBot({ … }).");
  const connecting = readSurroundings(surroundings);
  const { close, ...stores } = await openStores(connecting, !options.channels.state);
  try {
    return { ...(await createRuntime(options, { ...connecting, stores })), close };
  } catch (error) {
    await close();
    throw error;
  }
}
