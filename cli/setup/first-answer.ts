import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../lib/config/environment.ts";
import type { Page, TurnRow } from "../../lib/store/console/views.ts";
import { findDevServer } from "../dev/record.ts";
import { supervise } from "../dev/supervise.ts";
import { apiOver } from "../operator/client.ts";
import { note } from "../terminal.ts";
import type { Connected, Guide } from "./guide.ts";
import { sendTo } from "./person.ts";

const LOOK_EVERY_MS = 500;

async function isFree(port: number): Promise<boolean> {
  const server = createServer().listen(port, "127.0.0.1");
  const isListening = await once(server, "listening").then(Boolean, () => false);
  await new Promise((resolve) => server.close(resolve));
  return isListening;
}

/** Gives none while the bot reloads. */
async function latestTurns({ DATA_DIR }: Environment): Promise<TurnRow[]> {
  const dev = findDevServer({ DATA_DIR, DATABASE_URL: undefined });
  const api = dev && apiOver({ url: `${dev.url}/dev/bot`, token: dev.token, fetch });
  return (await api?.json<Page<TurnRow>>("GET", "/console/turns").catch(() => undefined))?.rows ?? [];
}

/** Tells how each turn from those adapters ends, until one is answered. */
async function awaitAnswer(environment: Environment, adapters: string[], since: number): Promise<void> {
  const told = new Set<string>();
  for (; ; await sleep(LOOK_EVERY_MS)) {
    for (const { adapter, status, reference, startedAt } of await latestTurns(environment)) {
      if (!adapters.includes(adapter) || startedAt < since || status === "running" || told.has(reference)) continue;
      if (status === "answered")
        return void (await note(`\n✓  The bot has answered on ${adapter}. The set-up is done.`));
      told.add(reference);
      await note(`!  A message ended as "${status}". To see why: npx threadline why ${reference} --embedded`);
    }
  }
}

/** Runs the bot as `dev --embedded` does, until a signal. */
export async function runToFirstAnswer(guide: Guide, environment: Environment, connected: Connected[], again: string) {
  const startedAt = Date.now();
  const reachable = connected.filter(({ howToTry }) => howToTry);
  // The bot reads .env for itself, so that an edit there counts.
  for (const name of Object.keys(process.env)) if (!(name in guide.shell)) delete process.env[name];
  if (!(await isFree(environment.PORT))) process.env.PORT = "0";

  async function onReady(): Promise<void> {
    for (const { page, howToTry = "" } of reachable) await sendTo(guide, page, howToTry);
    if (reachable.length) {
      await note("\nWaiting for your message…");
      const adapters = reachable.map(({ adapter }) => adapter);
      await awaitAnswer(environment, adapters, startedAt);
    } else await note("Try the bot in web chat or the playground.");
    await note(`It keeps running, and reloads when you save bot.config.ts. After Ctrl-C, start it with: ${again}\n`);
  }
  await supervise({ embedded: true, isJson: false, onReady });
}
