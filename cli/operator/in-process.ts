import { existsSync } from "node:fs";
import { join } from "node:path";
import { openBot } from "../../lib/bot.ts";
import type { Environment } from "../../lib/config/environment.ts";
import { nodeSurroundings } from "../../lib/hosts/node/process.ts";
import { loadConfig } from "../config.ts";
import { CommandError, EXIT } from "../failure.ts";
import { noteLogLine } from "../log-line.ts";
import { note, withProgress } from "../terminal.ts";
import { openLocalApi } from "./local-api.ts";

function nameOf({ DATABASE_URL, DATA_DIR }: Environment): string {
  if (!DATABASE_URL) return `the embedded database in ${DATA_DIR}`;
  const { host, pathname } = new URL(DATABASE_URL);
  return `the database ${host}${pathname}`;
}

/** Starts the bot here, on the stores that the variables name, without serving it. */
export async function connectInProcess(environment: Environment) {
  // A new, empty database would take a pause or an erasure, and report success.
  if (!environment.DATABASE_URL && !existsSync(join(environment.DATA_DIR, "postgres"))) {
    throw new CommandError("There is no bot to ask. Give --url, set DATABASE_URL, or start `threadline dev`.", "usage");
  }
  await note(`Using ${nameOf(environment)}.`);
  const env = { LOG_LEVEL: "warn", ...process.env };
  const opening = loadConfig().then((bot) => openBot(bot, { ...nodeSurroundings(), env, writeLog: noteLogLine }));
  const bot = await withProgress("Opening the stores", opening);
  const problem = await bot.health.problem();
  if (problem) {
    await bot.close();
    throw new CommandError(problem.message, problem.name === "ConfigError" ? "failed" : "unreachable");
  }

  const token = crypto.randomUUID();
  const api = openLocalApi(bot, token);
  const interrupt = async () => {
    await api.stop(0);
    await bot.close();
    process.exit(EXIT.cancelled);
  };
  process.once("SIGINT", interrupt).once("SIGTERM", interrupt);
  return {
    // Links that the API makes begin with PUBLIC_URL, or else with this.
    url: `http://127.0.0.1:${environment.PORT}`,
    token,
    fetch: api.fetch,
    async close() {
      await withProgress("Waiting for the work to finish", api.drained());
      await bot.close();
    },
  };
}
