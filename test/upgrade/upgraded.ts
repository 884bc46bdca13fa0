import { readFileSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PGlite } from "@electric-sql/pglite";
import { drizzle } from "drizzle-orm/pglite";
import { vi } from "vitest";
import { folderStore } from "../../lib/store/files/folder.ts";
import { migrate } from "../../lib/store/migrate.ts";
import { openEmbeddedRedis } from "../../lib/store/redis/embedded.ts";
import { createWorld } from "../support/world.ts";
import { optionsFor, script, statesOf } from "./stage.ts";

const DEPLOY_MS = 60_000;

const read = (name) => readFileSync(new URL(`released/${name}`, import.meta.url), "utf8");

export const released = JSON.parse(read("outside.json"), (_, value) => {
  const kind = [Map, Set, Uint8Array].find(({ name }) => value?.[name]);
  return kind ? new kind(value[kind.name]) : value;
});

const RealDate = Date;

/** The clock goes on from this moment. The embedded Postgres reads it too, so the data needs no change to be recent. */
export function setClock(at) {
  const shift = at - RealDate.now();
  const now = () => RealDate.now() + shift;
  const construct = (_, args, as) => Reflect.construct(RealDate, args.length ? args : [now()], as);
  vi.stubGlobal("Date", new Proxy(RealDate, { construct, get: (date, key) => (key === "now" ? now : date[key]) }));
}

function restorePlatforms(fakes) {
  const states = statesOf(fakes);
  for (const [name, state] of Object.entries(states)) {
    Object.assign(state, structuredClone(released[name]));
    for (const message of structuredClone(released.messages[name])) state.transcript.add(message);
  }
  states.slack.app.id = released.slackApp;
  fakes.discord.env.DISCORD_APPLICATION_ID = released.discord.botUserId;
  fakes.model.script = script;
}

/** Today's bot on what the release left behind, with an empty Redis. Each run of a tool is noted in `runs`. */
export async function upgrade() {
  setClock(released.at + DEPLOY_MS);
  const folder = await mkdtemp(join(tmpdir(), "threadline-files-"));
  for (const [name, text] of Object.entries(released.files)) await writeFile(join(folder, name), text);
  const [client, redis] = await Promise.all([PGlite.create(), openEmbeddedRedis()]);
  await client.exec(`${read("database.sql")} reset all;`);
  const db = drizzle({ client });
  await migrate(db);

  const runs = [];
  const stores = { db, redis: redis.redis, bus: redis.bus, files: folderStore(folder) };
  const options = optionsFor(runs);
  const world = await createWorld({ ...options, id: released.bot, stores, prepare: restorePlatforms });
  async function close() {
    await world.close();
    await Promise.all([client.close(), redis.close(), rm(folder, { recursive: true })]);
    vi.unstubAllGlobals();
  }
  return { world, runs, close };
}
