import { type Bot, openBot } from "../../bot.ts";
import type { BotOptions } from "../../config/options.ts";
import type { Drivers } from "../../store/connect.ts";
import { blobStore, hasBlobStore } from "../../store/files/blob.ts";
import { tcp } from "../../store/tcp-drivers.ts";
import { nodeFetch } from "../node/fetch.ts";
import { shareHealth } from "../shared-health.ts";
import { createQStash, type QStash } from "./qstash.ts";
import { readSettings, type Settings } from "./settings.ts";

const drivers: Drivers = { tcp, files: ({ environment: { env } }) => (hasBlobStore(env) ? blobStore(env) : undefined) };

/** What the invocations of one instance share. */
export interface Deployment {
  bot: Bot;
  settings: Settings;
  qstash: QStash | undefined;
  /** When this instance last looked whether anyone holds the sockets. */
  checkedListenerAt: number;
}

export async function openDeployment(options: BotOptions): Promise<Deployment> {
  // An instance may have 1,024 files and sockets open.
  const shared = { sizes: { turns: 250, toolCalls: 100 } };
  const bot = await openBot(options, { env: process.env, fetch: nodeFetch, drivers, shared });
  try {
    const settings = readSettings(bot.environment);
    const served = bot.environment.usesNeon ? shareHealth(bot) : bot;
    return { bot: served, settings, qstash: createQStash(settings, nodeFetch), checkedListenerAt: 0 };
  } catch (error) {
    await bot.close();
    throw error;
  }
}
