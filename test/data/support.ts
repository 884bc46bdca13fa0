import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { expect } from "vitest";
import { ADMIN, admin } from "../schedules/support.ts";
import { joinWeb } from "../web/client.ts";

/** A name that no other test's rows hold. */
export const unique = (word) => word + crypto.randomUUID().slice(0, 8);

/** A world with all three adapters and all built-in tools. A message that ends in `call [...]` makes those calls. */
export async function startEverywhere(start, { channels, env, ...options } = {}) {
  const world = await start({
    ...options,
    env: { ...ADMIN, ...env },
    channels: { adapters: { slack: slack(), discord: discord(), web: web() }, ...channels },
  });
  world.model.script = ({ body: { messages, tools } }) => {
    // A summary repeats all that it was given.
    if (!tools) return { text: JSON.stringify(messages.slice(1)), chunkChars: 10_000 };
    const last = messages.at(-1);
    if (last.role === "tool") return { text: "Done." };
    const words = typeof last.content === "string" ? last.content : last.content.map(({ text }) => text).join("\n");
    const calls = /call (\[.*\])/.exec(words)?.[1];
    if (calls) return { toolCalls: JSON.parse(calls).map(([name, input]) => ({ name, input })) };
    return { text: `You said: ${words.split("\n")[1]}` };
  };
  const send = (path, init) => world.post(new Request(new URL(path, "https://bot.example"), init));
  return Object.assign(world, { join: (name, invite) => joinWeb(send, name, invite) });
}

export const calling = (...calls) => `call ${JSON.stringify(calls)}`;

/** Repeats a request until its work is done, and returns how many that took. */
export async function complete(world, method, path) {
  for (let requests = 1; ; requests++) {
    const { status, done, retryAfterMs } = await admin(world, method, path);
    expect(status, JSON.stringify(world.logs.findLast(({ level }) => level === "error"))).toBe(200);
    if (done) return requests;
    await sleep(retryAfterMs);
  }
}

export const erase = (world, person) => complete(world, "DELETE", `/people/${encodeURIComponent(person)}`);

const tablesOf = async (world) =>
  (await world.rows(sql`select tablename from pg_tables where schemaname = 'threadline' order by 1`)).map(
    ({ tablename }) => tablename,
  );

/** The rows of any table, the Redis keys and the stored files in which one of the words occurs, by where they are. */
export async function traces(world, ...words) {
  const pattern = words.join("|");
  const holds = (text) => new RegExp(pattern, "i").test(text);
  const found = {};
  for (const table of await tablesOf(world)) {
    const asText = table === "artifacts" ? sql`t::text || encode(decode(data, 'base64'), 'escape')` : sql`t::text`;
    const query = sql`select t::text as row from threadline.${sql.identifier(table)} t where ${asText} ~* ${pattern}`;
    found[table] = (await world.rows(query)).map(({ row }) => row);
  }
  const { redis, files } = world.stores;
  found.redis = [];
  for (const key of await redis.keys("*")) {
    const value = (await redis.type(key)) === "zset" ? await redis.zrange(key, 0, -1) : await redis.get(key);
    if (holds(key + JSON.stringify(value))) found.redis.push(key);
  }
  found.files = [];
  for (const entry of await readdir(files.folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && holds(await readFile(path, "utf8").catch(() => ""))) found.files.push(path);
  }
  return Object.fromEntries(Object.entries(found).filter(([, rows]) => rows.length));
}

export const placesOf = async (world, ...words) => Object.keys(await traces(world, ...words));

/** Moves all of the bot's rows into the past, as if the days had gone by. Waiting messages and open requests stay due later. */
export async function age(world, days) {
  const columns = await world.rows(sql`select table_name, column_name from information_schema.columns
    where table_schema = 'threadline' and data_type like 'timestamp%' and table_name not in ('lanes', 'turn_hours')
      and column_name not in ('not_before', 'next_at')`);
  for (const { table_name: table, column_name: name } of columns) {
    const column = sql.identifier(name);
    await world.rows(sql`update threadline.${sql.identifier(table)} t
      set ${column} = ${column} - ${days}::int * interval '1 day' where strpos(t::text, ${world.id}) > 0`);
  }
}
