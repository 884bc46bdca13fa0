import { eq, sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { createStore } from "../../lib/store/store.ts";
import { messages } from "../../lib/store/tables/core.ts";
import { searchHistory } from "../../lib/tools/search/tool.ts";
import { sharedStores } from "../support/stores.ts";

const reading = (...audiences) => ({ reach: () => ({ audiences: async () => audiences }) });

const HOUR = 3_600_000;

async function open() {
  const { db } = await sharedStores();
  const id = crypto.randomUUID();
  let count = 0;
  const row = (text, { audience = id, thread = "a", hoursAgo = 0, ...rest } = {}) => ({
    key: `${id}/${++count}`,
    conversationId: `${audience}/${thread}`,
    laneId: id,
    audience,
    turnId: count,
    position: `${count}`,
    role: "user",
    author: { userId: "U1", name: "Asker" },
    text,
    createdAt: new Date(Date.now() - hoursAgo * HOUR + count),
    ...rest,
  });
  const say = async (text, options) => {
    const added = row(text, options);
    await db.insert(messages).values(added);
    return added.key;
  };
  const search = (input, scope) => {
    const own = { db, conversationId: `${id}/a`, ...reading(id), callsBefore: () => 0, maxSearches: 5 };
    return searchHistory({ ...own, ...scope }).execute(input, { context: { idempotencyKey: "k" } });
  };
  const snippets = async (input, scope) => (await search(input, scope)).results.map(({ snippet }) => snippet);
  /** Puts what was said before out of reach of the scan of the latest messages, so that the index must find it. */
  const bury = () =>
    db.execute(sql`
      insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, text, created_at)
      select ${id} || '/filler/' || n, ${id} || '/filler', ${id}, ${id}, n, n, 'user', '~', now() + n * interval '1 second'
      from generate_series(1, 2005) n`);
  return { db, id, say, search, snippets, bury };
}

test("finds any substring in any case and script, among the latest messages and through the index", async () => {
  const { id, say, search, snippets, bury } = await open();
  const cases = {
    "The Deployment failed": ["PLOYM", "t f", "YM"],
    数据库迁移失败了: ["迁移", "库", "据库迁移失"],
    "ПРИВЕТ, Мир": ["привет, мИР", "ив"],
    "ΟΔΟΣ École": ["οδος", "éCOLE"],
    "İZMİR ılık": ["izmir", "ILIK"],
    "𐐀𐐁 🎉": ["𐐨𐐩", "🎉"],
    "100% a_b C:\\temp": ["%", "_", "\\", "0% a_b c:\\"],
  };
  for (const [index, text] of Object.keys(cases).entries()) await say(text, { hoursAgo: index * 500 });
  await say("Deployment 迁移 elsewhere", { audience: `${id}-other` });
  const check = async () => {
    for (const [text, queries] of Object.entries(cases)) {
      for (const query of queries) expect(await snippets({ query, time_range: "all_time" }), query).toEqual([text]);
    }
    for (const query of ["d%t", "f_iled", "移迁", "'; --", ".*"]) {
      expect(await snippets({ query, time_range: "all_time" })).toEqual([]);
    }
  };
  await check();
  await bury();
  await check();

  expect(await snippets({ query: "迁移" })).toEqual([]);
  expect(await snippets({ query: "ploy", target_conversation_id: `${id}/a` })).toEqual(["The Deployment failed"]);
  expect(await snippets({ query: "ploy", target_conversation_id: `${id}/filler` })).toEqual([]);
  expect(await search({ query: "~", limit: 1e300 })).toMatchObject({
    total: 100,
    results: { length: 50 },
    summary: expect.stringContaining("more than 100"),
  });

  const everyCharacter = Array.from({ length: 20_000 }, (_, index) => String.fromCodePoint(0x4e00 + index)).join("");
  await say(everyCharacter, { hoursAgo: 1 });
  await say(`${"Long answer. ".repeat(77_000)}Needle`, { hoursAgo: 1 });
  expect(await snippets({ query: "丁丂", snippet_max_chars: 6 })).toEqual(["一丁丂七丄…"]);
  expect(await snippets({ query: "needle", snippet_max_chars: 15 })).toEqual(["…answer. Needle"]);

  const letters = fc.array(fc.constantFrom(..."aB é中文Я😀\n"), { minLength: 1, maxLength: 12 });
  await fc.assert(
    fc.asyncProperty(letters, fc.nat(), fc.nat(5), async (chars, from, length) => {
      const thread = crypto.randomUUID();
      await say(chars.join(""), { thread, hoursAgo: 2 });
      const query = chars.slice(from % chars.length, (from % chars.length) + length + 1).join("");
      const input = { query: query.toUpperCase(), target_conversation_id: `${id}/${thread}` };
      expect(await snippets(input)).toEqual([chars.join("")]);
    }),
    { seed: 4, numRuns: 40 },
  );
});

test("has the documented result, newest first, within the time range", async () => {
  const { id, say, search } = await open();
  for (const hoursAgo of [2000, 500, 100, 10]) await say(`note ${hoursAgo}`, { hoursAgo, thread: "b" });
  await say("note now");
  await say("note read late", { role: "context", details: { sentAt: Date.now() - 3000 * HOUR } });
  const totals = [];
  for (const time_range of ["last_hour", "last_day", undefined, "last_month", "all_time"]) {
    totals.push((await search({ query: "note", time_range })).total);
  }
  expect(totals).toEqual([1, 2, 3, 4, 6]);
  expect(await search({ query: "note", limit: 1 })).toEqual({
    found: true,
    no_results_found: false,
    total: 3,
    results: [
      {
        message_id: expect.stringMatching(/^[0-9a-f]{20}$/),
        conversation_id: `${id}/a`,
        is_current_conversation: true,
        author: "Asker",
        time: expect.stringMatching(/^\d{4}-.*Z$/),
        snippet: "note now",
      },
    ],
    summary: "Matching messages in last_week: 3. Showing the newest 1.",
    suggestion: "Read around one with get_message_context.",
    call_limit_reached: false,
  });
  expect(await search({ action: "list_conversations" })).toMatchObject({
    total: 2,
    results: [{ snippet: "note now" }, { conversation_id: `${id}/b`, snippet: "note 10" }],
  });
  expect(await search({ query: "note" }, { callsBefore: () => 4 })).toMatchObject({ found: true });
  expect(await search({ query: "note" }, { callsBefore: () => 5 })).toMatchObject({
    results: [],
    call_limit_reached: true,
  });
});

test("what is older than the history's ttlMs is out of reach", async () => {
  const { say, search, snippets } = await open();
  await say("note old", { hoursAgo: 0.7 });
  await say("note new");
  const scope = { ttlMs: HOUR / 2 };
  const { total, results } = await search({ query: "note", time_range: "all_time" }, scope);
  expect(total).toBe(1);
  expect(await snippets({ action: "get_message_context", message_id: results[0].message_id }, scope)).toEqual([
    "note new",
  ]);
});

test("context skips hidden and waiting messages and other conversations", async () => {
  const { say, search, snippets } = await open();
  for (const text of ["m1", "m2", "m3", "m4"]) await say(text);
  await say("hidden", { hidden: true });
  await say("waiting", { turnId: null });
  await say("other", { thread: "b" });
  for (const text of ["m5", "m6", "m7"]) await say(text);
  const around = { action: "get_message_context", message_id: (await search({ query: "m4" })).results[0].message_id };
  expect(await snippets(around)).toEqual(["m2", "m3", "m4", "m5", "m6"]);
  expect(await snippets({ ...around, context_before: -1, context_after: 1e99 })).toEqual(["m4", "m5", "m6", "m7"]);
  expect((await search({})).total).toBe(8);
});

test("another audience's ids get the same answer as ids that do not exist", async () => {
  const { id, say, search, snippets } = await open();
  const audience = `${id}-other`;
  await say("secret", { audience });
  await say("mine");
  const both = reading(id, audience, id);
  expect(await snippets({}, both)).toEqual(["mine", "secret"]);
  const [{ message_id, conversation_id }] = (await search({ query: "secret" }, both)).results;
  const action = "get_message_context";
  expect(await search({ action, message_id })).toEqual(await search({ action, message_id: "\0\ud800" }));
  expect(await search({ target_conversation_id: conversation_id })).toEqual(
    await search({ target_conversation_id: "\0" }),
  );
  expect(await search({ query: "secret", audiences: [audience] })).toMatchObject({ no_results_found: true, total: 0 });
  expect(await snippets({ action: "list_conversations" })).toEqual(["mine"]);
  expect(await snippets({}, reading())).toEqual([]);
  for (const query of ["\0", "x".repeat(100_000)]) {
    expect((await search({ query })).summary).toBe("Not searched: query must have 1 to 500 characters.");
  }
});

test("follows edits, readings, hiding and deletion, and leaves unchanged text alone", async () => {
  const { db, say, snippets } = await open();
  const key = await say("first");
  const change = (values) => db.update(messages).set(values).where(eq(messages.key, key));
  const version = async () =>
    (await db.execute(sql`select ctid::text from threadline.search_entries where key = ${key}`)).rows;
  const before = await version();
  await change({ text: "first", details: { isCancelled: true } });
  expect(await version()).toEqual(before);

  const attachments = [{ name: "a.txt", reading: { kind: "text", text: "Inside" } }];
  await change({ text: "second", details: { quotes: [{ text: "Quoted" }], attachments } });
  expect(await snippets({ query: "first" })).toEqual([]);
  expect(await snippets({ query: "inside" })).toEqual(["second\nQuoted\na.txt\nInside"]);
  await change({ hidden: true });
  expect(await version()).toEqual([]);
  await change({ hidden: false, details: {} });
  expect(await snippets({})).toEqual(["second"]);
  await db.delete(messages).where(eq(messages.key, key));
  expect(await version()).toEqual([]);
});

test("a question is found once its turn has ended, so it never finds itself", async () => {
  const { db, id, snippets } = await open();
  const store = await createStore(db, id, { maxMessages: 20 });
  const where = { workspaceId: "W", channelId: "C", threadId: "C", isDM: true, place: {} };
  const message = { id: "1", position: "1", kind: "dm", text: "Which port?", author: { userId: "U1" }, ...where };
  const arrival = { key: id, adapter: "any", conversationId: id, laneId: id, audience: id, alone: false, message };
  const { claim } = await store.accept(arrival, "owner");
  expect(await snippets({ query: "port" })).toEqual([]);
  await store.finish(claim, { status: "answered", answer: "Port 80", hideQuestion: false, shownIds: [] }, "next");
  expect((await snippets({ query: "port" })).sort()).toEqual(["Port 80", "Which port?"]);
});
