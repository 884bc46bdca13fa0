// Times history search and the accept query: node bench/search.ts [messages]
// DATABASE_URL names a scratch Postgres. An empty database is seeded, and a seeded one is used as it is.
import assert from "node:assert/strict";
import { drizzle } from "drizzle-orm/node-postgres";
import pg from "pg";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import type { Arrival, Ending } from "../lib/store/records.ts";
import { createStore } from "../lib/store/store.ts";
import type { Scope } from "../lib/tools/scope.ts";
import { searchHistory } from "../lib/tools/search/tool.ts";
import { checkTarget, prose } from "./measure.ts";
import { anyOf, LARGE_AUDIENCE, SMALL_AUDIENCES, seed, seeding, smallAudience } from "./search-seed.ts";
import { chooseQueries, report, time } from "./search-timing.ts";
import { databaseBeside } from "./stores.ts";

const ROUNDS = 200;
const TARGET_MS = 50;

async function open(url: string, count: number) {
  // The name refuses a database that production has marked as its own.
  await migrateDatabase({ DATABASE_URL: url, THREADLINE_ENV: "bench" });
  const client = new pg.Client(url);
  await client.connect();
  const stored = async () => (await client.query("select count(*)::int from threadline.messages")).rows[0].count;
  if (!(await stored())) await seeding(client, () => seed(client, count));
  const db = drizzle({ client });
  return { client, db, size: await stored(), store: await createStore(db, "bench", { maxMessages: 20 }) };
}

const url = process.env.DATABASE_URL;
if (!url) throw new Error("Set DATABASE_URL to a scratch Postgres.");
const large = await open(url, Number(process.argv[2] ?? 1_000_000));

// The accept query is compared with that on a second database, beside the first.
const small = await open(await databaseBeside(url, "small"), 1000);

const found = new Set<unknown>();

async function search(audience: string, input: Record<string, string>) {
  const scope = {
    db: large.db,
    reach: () => ({ audiences: async () => [audience] }),
    callsBefore: () => 0,
    maxSearches: 1,
  };
  const invocation = { toolCallId: "bench", messages: [], context: {} };
  const outcome = await searchHistory(scope as unknown as Scope).execute?.(input, invocation);
  if (outcome?.results.length) found.add(input.query);
}

const queries = await chooseQueries(large.client);
const smallAudiences = Array.from({ length: SMALL_AUDIENCES }, (_, number) => smallAudience(number));
for (let round = 0; round < ROUNDS; round++) {
  for (const time_range of ["last_week", "all_time"]) {
    for (const [kind, words] of Object.entries(queries)) {
      await time(`${time_range}, ${kind}`, () => search(LARGE_AUDIENCE, { query: anyOf(words), time_range }));
    }
    const query = anyOf(anyOf(Object.values(queries)));
    await time(`${time_range}, small audience`, () => search(anyOf(smallAudiences), { query, time_range }));
    await time(`${time_range}, list`, () => search(LARGE_AUDIENCE, { action: "list_conversations", time_range }));
  }
}
for (const [kind, words] of Object.entries(queries)) {
  assert(
    words.some((word) => found.has(word)),
    `No search for a ${kind} found anything.`,
  );
}
for (const [name, row] of report(`Search in ${large.size} messages, ${ROUNDS} times each`)) {
  checkTarget(name, "p95", row["p95 ms"], TARGET_MS);
}

const ending: Ending = { status: "answered", answer: prose(300), hideQuestion: false, shownIds: [] };
for (let round = 0; round < ROUNDS * 2; round++) {
  for (const { store, size } of [small, large]) {
    const id = crypto.randomUUID();
    const where = { workspaceId: "T", channelId: "C", threadId: id, isDM: false, inThread: false, place: {} };
    const said = { text: "Why did the build fail?", author: { userId: "U" }, attachments: [], quotes: [] };
    const message: Arrival["message"] = { id, position: "1", sentAt: Date.now(), kind: "mention", ...said, ...where };
    const arrival = { key: id, adapter: "slack", conversationId: id, laneId: id, audience: id, alone: false, message };
    const { claim } = await time(`accept, ${size} messages`, () => store.accept(arrival as Arrival, id));
    if (claim) await time(`finish, ${size} messages`, () => store.finish(claim, ending, id));
  }
}
report("Storing");
// Leaves both as they were seeded, for the next run.
for (const { client } of [small, large]) {
  await client.query("delete from threadline.messages where audience = conversation_id");
  await client.end();
}
