import pg from "pg";
import { expect, test, vi } from "vitest";
import { migrateDatabase } from "../../lib/hosts/node/migrate.ts";
import { createRecords } from "../../lib/store/run-records.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createStore } from "../../lib/store/store.ts";
import { realStoreEnv } from "../support/real/index.ts";
import { openRealStores } from "../support/stores.ts";

const history = { maxMessages: 20 };
const SECRET = "secret-1234";

function arrival(id, message = {}, more = {}) {
  return {
    ...{ key: `bot/slack/w/c/${id}`, adapter: "slack", audience: "a", resourceId: "r", alone: true, follows: true },
    ...{ conversationId: "bot/slack/w/t", laneId: "lane", ownThreadId: "bot/slack/w/t", ...more },
    message: {
      ...{ id: `${id}`, position: `${id}`, kind: "dm", workspaceId: "w", channelId: "c", threadId: "t", isDM: true },
      ...{ text: SECRET, sentAt: 1, author: { userId: "u" }, attachments: [], quotes: [], place: {}, ...message },
    },
  };
}
const CHANGES = {
  edit: arrival(1, { isEdit: true, sentAt: 2, text: "new" }, { amends: true, mayBeAsked: true }),
  deletion: arrival(1, { isDeleted: true, sentAt: 2, text: "" }, { amends: true }),
};

async function open(onTestFinished) {
  const env = await realStoreEnv();
  await migrateDatabase(env);
  const other = new pg.Client(env.DATABASE_URL);
  await other.connect();
  const { db, close } = await openRealStores(env);
  onTestFinished(() => Promise.all([other.end(), close()]));
  const rows = async (...query) => (await other.query(...query)).rows;

  /** Begins `second` while the transaction that accepts `first` is open. It must wait for that. */
  async function overlap(first, second) {
    await rows("begin");
    await rows(`select ${await functionSchema()}.accept($1)`, [{ ...first, bot: "bot", owner: "first", history }]);
    const later = second();
    await vi.waitUntil(
      async () => (await rows("select from pg_locks where pg_backend_pid() = any (pg_blocking_pids(pid))")).length,
      5000,
    );
    await rows("commit");
    return later;
  }
  return { db, rows, overlap, store: await createStore(db, "bot", history) };
}

test.for(Object.keys(CHANGES).flatMap((change) => [[change, true] as const, [change, false] as const]))(
  "a message's %s holds when both are stored at once (the change first: %s)",
  async ([change, isChangeFirst], { onTestFinished }) => {
    const { rows, overlap, store } = await open(onTestFinished);
    const [first, second] = isChangeFirst ? [CHANGES[change], arrival(1)] : [arrival(1), CHANGES[change]];
    await overlap(first, () => store.accept(second, "second"));
    expect(await rows("select text from threadline.messages")).toEqual([{ text: CHANGES[change].message.text }]);
  },
);

test("a mention learns of a reply that is being ignored just then", async ({ onTestFinished }) => {
  const { overlap, store } = await open(onTestFinished);
  const reply = arrival(2, { kind: "subscribed" }, { onlyIfFollowed: true });
  const { claim } = await overlap(reply, () => store.accept(arrival(1, { kind: "mention" }), "second"));
  expect(claim.messages[0].maybeOvertaken).toBe(true);
});

test("a call that ends during its message's deletion is not stored", async ({ onTestFinished }) => {
  const { db, rows, overlap, store } = await open(onTestFinished);
  const { claim } = await store.accept(arrival(1), "owner");
  const call = { id: `${claim.turn.reference}-0.0`, toolName: "t", input: SECRET, output: "", raw: "", durationMs: 1 };
  await overlap(CHANGES.deletion, () => createRecords(db, "bot").saveCall(claim.conversation.id, call));
  expect(await rows("select from threadline.tool_calls")).toEqual([]);
});

test("a turn that ends during its message's deletion stores none of it", async ({ onTestFinished }) => {
  const { rows, overlap, store } = await open(onTestFinished);
  const { claim } = await store.accept(arrival(1), "owner");
  const trace = { parts: [{ type: "user_message", text: SECRET }] };
  const ending = { status: "answered", hideQuestion: false, shownIds: [], answer: `It is ${SECRET}`, trace };
  await overlap(CHANGES.deletion, () => store.finish(claim, ending, "next"));
  const stored = await rows("select m, t from threadline.messages m, threadline.turns t");
  expect([stored.length, JSON.stringify(stored).includes(SECRET)]).toEqual([2, false]);
});
