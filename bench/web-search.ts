// Times the chat page's search and its list of channels: node bench/web-search.ts [messages]
// DATABASE_URL names a scratch Postgres. An empty database is seeded, and a seeded one is used as it is.
import assert from "node:assert/strict";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import { functionSchema } from "../lib/store/sql/index.ts";
import { wordsToFind } from "../web/search-words.ts";
import { createChannels } from "../web/server/store/channels.ts";
import { checkTarget, prose } from "./measure.ts";
import { anyOf, BATCH, random, seeding, writer, YEAR_MS } from "./search-seed.ts";
import { chooseQueries, report, time } from "./search-timing.ts";

const ROUNDS = 100;
const TARGET_MS = 100;
const SCOPE = "bench/web";
const [CHANNELS, PEOPLE, CHATS] = [50, 500, 10_000];

const pick = (count: number) => Math.floor(random() * count);

/** A year of messages. Eight in ten are in the channels of `open`, and the rest in the private chats of `private`. */
async function seed(client: pg.Client, count: number): Promise<void> {
  await client.query(`
    insert into threadline.web_channels (key, workspace_key, id, name, type, owner, revision)
    select '${SCOPE}/open/' || n, '${SCOPE}/open', n, n::text, 'general', null, ${count} from generate_series(0, ${CHANNELS - 1}) n
    union all
    select '${SCOPE}/private/' || n, '${SCOPE}/private', n, '', 'general', 'U' || n % ${PEOPLE}, ${count} from generate_series(0, ${CHATS - 1}) n`);
  const write = writer();
  const start = Date.now() - YEAR_MS;
  for (let first = 0; first < count; first += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, count - first) }, (_, index) => {
      const n = first + index;
      const body =
        n % 2 ? { kind: "reply", status: "completed", text: write(45) } : { kind: "message", text: write(15) };
      const place = random() < 0.8 ? `open/${pick(CHANNELS)}` : `private/${pick(CHATS)}`;
      return { n, place, body, at: new Date(start + (YEAR_MS * n) / count) };
    });
    await client.query(
      `insert into threadline.web_entries (channel_key, id, position, revision, user_id, body, created_at)
      select '${SCOPE}/' || place, n, n, n, 'U0', body, at
      from json_to_recordset($1) as (n int, place text, body jsonb, at timestamptz)`,
      [JSON.stringify(rows)],
    );
  }
}

const url = process.env.DATABASE_URL;
if (!url) throw new Error("Set DATABASE_URL to a scratch Postgres.");
await migrateDatabase({ DATABASE_URL: url, THREADLINE_ENV: "bench" });
const client = new pg.Client(url);
await client.connect();
const stored = async () => (await client.query("select count(*)::int from threadline.web_entries")).rows[0].count;
if (!(await stored())) await seeding(client, () => seed(client, Number(process.argv[2] ?? 1_000_000)));

const channels = createChannels(drizzle({ client }), await functionSchema(), SCOPE);
const hits = new Map<string, number>();

async function search(name: string, workspace: string, query: string, leftOut: string[] = []) {
  const what = { words: wordsToFind(query), leftOut, limit: 21 };
  const found = await time(name, () => channels.search(workspace, `U${pick(PEOPLE)}`, what));
  hits.set(name, (hits.get(name) ?? 0) + found.length);
}

const queries = await chooseQueries(client);
const anyWord = () => anyOf(anyOf(Object.values(queries)));
const word = (kind: string) => anyOf(queries[`${kind} word`] ?? []);
const allButOne = Array.from({ length: CHANNELS - 1 }, (_, id) => channels.keyOf("open", String(id)));
for (let round = 0; round < ROUNDS; round++) {
  for (const [kind, words] of Object.entries(queries)) await search(kind, "open", anyOf(words));
  await search("two middling words", "open", `${word("middling")} ${word("middling")}`);
  await search("a rare and a common word", "open", `${word("rare")} ${word("common")}`);
  await search("only their own chats to read", "private", anyWord());
  await search("all channels closed but one", "open", anyWord(), allButOne);
  await time("list of channels", () => channels.list("open", "U1"));
  await time("list of chats", () => channels.list("private", `U${pick(PEOPLE)}`));
  const entry = { channelKey: channels.keyOf("open", "0"), id: "timed", userId: "U0" };
  await time("store a message", () => channels.putEntry({ ...entry, body: { kind: "message", text: prose(100) } }));
  await client.query("delete from threadline.web_entries where id = 'timed'");
}
for (const [name, row] of report(`The page's search in ${await stored()} messages, ${ROUNDS} times each`)) {
  assert(hits.get(name) !== 0, `Nothing was found for "${name}".`);
  checkTarget(name, "p95", row["p95 ms"], TARGET_MS);
}
await client.end();
