import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { calls, recorded } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { test } from "./support.ts";

const SECRET = "hunter2-Zq81";

test("edits and deletions replace what answered a message, whatever state that is in", async ({ open }) => {
  const refund = recorded();
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  const { admin } = world;
  const member = await world.join("Member", { role: "member" });
  const pathOf = (id) => `${admin.general}/messages/${id}`;
  const edit = (id, text) => admin.call("PATCH", pathOf(id), { text });
  const echo = ({ body: { messages } }) => {
    const { role, content } = messages.at(-1);
    const order = role === "user" && /refund (\w+)/.exec(content)?.[1];
    return order ? calls("refund", { order }) : { text: `Heard ${String(content).split("\n").at(-2)}` };
  };
  world.model.script = echo;
  async function shown() {
    await world.idle();
    return (await admin.entries()).map(({ text, status }) => (status === "waiting_for_user" ? "CARD" : text));
  }
  async function rowsWith(word) {
    const found = [];
    for (const table of [
      "messages",
      "turns",
      "runs",
      "tool_calls",
      "web_entries",
      "web_files",
      "early_events",
      "search_entries",
    ]) {
      const query = sql`select 1 from ${sql.raw(`threadline.${table}`)} t where strpos(t::text, ${word}) > 0`;
      if ((await world.stores.db.execute(query)).rows.length) found.push(table);
    }
    return found;
  }

  const found = async (q) => (await member.call("GET", `${member.workspace}/search?q=${q}`)).results.length;

  // An edit keeps its place, counts once, and is nobody else's to make.
  const { id } = await admin.say(`my cipher reads ${SECRET}`);
  await world.idle();
  world.model.script = { text: `It was ${SECRET}, I think` };
  await member.say("later");
  await world.idle();
  world.model.script = echo;
  expect(await found(SECRET)).toBe(3);
  await expect(member.call("PATCH", pathOf(id), { text: "mine" })).rejects.toThrow("403");
  await expect(member.call("DELETE", pathOf(id))).rejects.toThrow("403");
  await expect(edit(id, " ")).rejects.toThrow("400");
  await Promise.all([edit(id, "my cipher reads safe"), edit(id, "my cipher reads safe")]);
  expect(await shown()).toEqual([
    "my cipher reads safe",
    "later",
    "It was [deleted], I think",
    expect.stringContaining("my cipher reads safe"),
  ]);
  expect(world.model.calls).toHaveLength(3);
  expect(world.lastPrompt().match(/my cipher reads/g)).toHaveLength(1);
  expect(await rowsWith(SECRET)).toEqual([]);
  expect([await found(SECRET), await found("cipher+safe")]).toEqual([0, 2]);
  await admin.call("DELETE", pathOf(id));
  expect(await shown()).toHaveLength(2);
  expect(await rowsWith("my cipher reads")).toEqual([]);
  expect(await found("cipher")).toBe(0);
  await expect(edit(id, "back")).rejects.toThrow("404");

  // A side effect is asked about, also after an edit whose card nobody decided.
  const order = await admin.say("refund A1");
  await world.idle();
  await edit(order.id, "Please refund A1");
  expect((await shown()).slice(2)).toEqual(["Please refund A1", "CARD"]);
  const cardOf = async () => (await admin.entries()).at(-1).parts.find(({ type }) => type === "confirmation");
  const stale = await cardOf();
  await edit(order.id, "Please refund B2");
  expect((await shown()).slice(2)).toEqual(["Please refund B2", "CARD"]);
  for (const { requestId } of [stale, await cardOf()]) {
    await admin.call("POST", `${admin.general}/requests/${requestId}`, { clientId: requestId, approve: true });
    await world.idle();
  }
  expect(refund.runs.map((run) => run.order)).toEqual(["A1", "B2"]);

  // One that is being answered is stopped, and one that waits is answered once, as it stands.
  world.model.script = { text: `About ${SECRET} there is much to say, and more to come`, hangAfterChunks: 1 };
  const file = await admin.upload(`${SECRET}.txt`, "text/plain", new TextEncoder().encode("notes"));
  const running = await admin.say(`explain ${SECRET}`, { fileIds: [file] });
  await until(async () => (await admin.entries()).at(-1).status === "streaming");
  const waiting = await member.say("wiating");
  await member.call("PATCH", pathOf(waiting.id), { text: "waiting" });
  world.model.script = echo;
  await admin.call("DELETE", pathOf(running.id));
  expect((await shown()).slice(-2)).toEqual(["waiting", expect.stringContaining("waiting")]);
  expect(await rowsWith(SECRET)).toEqual([]);
  expect((await member.fetch("GET", `${admin.general}/files/${file}`)).status).toBe(404);

  world.model.script = { text: "A stale answer that goes on and on and on", hangAfterChunks: 1 };
  const typo = await admin.say("frist");
  await until(async () => (await admin.entries()).at(-1).status === "streaming");
  world.model.script = echo;
  await edit(typo.id, "first");
  expect((await shown()).slice(-2)).toEqual(["first", expect.stringContaining("first")]);
  expect(world.lastPrompt()).not.toMatch(/stale|frist/);

  const { channelId } = await admin.call("POST", "/api/chat", { message: "privtae", clientId: "own" });
  const own = `${admin.workspace}/channels/${channelId}`;
  await admin.call("PATCH", `${own}/messages/${admin.id}~own`, { text: "private" });
  await world.idle();
  expect((await admin.entries(own)).map(({ text }) => text)).toEqual(["private", "Heard private"]);
  const { rows } = await world.stores.db.execute(
    sql`select status from threadline.turns where starts_with(conversation_id, ${world.id})`,
  );
  expect(rows.map(({ status }) => status)).not.toContain("undeliverable");
});

test("an edit and a retry keep the agent, model and document, unless the edit names another agent", async ({
  open,
}) => {
  const instructions = (name) => (ctx) => `${name} on ${ctx.requestContext.get("documentId")}.`;
  const agents = Object.fromEntries(["helper", "billing"].map((key) => [key, { instructions: instructions(key) }]));
  const world = await open({ bot: { agents, models: { small: "openai-compatible/small" } } });
  const { admin } = world;
  async function after(request) {
    await request;
    await world.idle();
    return `${world.model.calls.at(-1).body.model} ${/\w+ on \w+\./.exec(world.lastPrompt())}`;
  }
  const first = { conversationId: "general", agent: "billing", model: "small", documentId: "d1" };
  const { messageId } = await admin.call("POST", "/api/chat", { ...first, message: "Helo" });
  await world.idle();
  const edit = (text) => admin.call("PATCH", `${admin.general}/messages/${messageId}`, { text });
  expect(await after(edit("Hello"))).toBe("small billing on d1.");
  expect(await after(admin.say("Hello", { retries: messageId }))).toBe("small billing on d1.");
  expect(await after(edit("Hello @helper"))).toBe("small helper on d1.");
  expect(await after(edit("Hello, @helper"))).toBe("small helper on d1.");
});

test("a retry asks before it repeats a side effect, however often it is retried or edited", async ({ open }) => {
  const refund = recorded();
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  const { admin } = world;
  const refunding = ({ body }) =>
    body.messages.at(-1).role === "user" ? calls("refund", { order: "7" }) : { text: "Done" };
  async function ended(request) {
    const { id } = (await request) ?? {};
    await world.idle();
    return { id, status: (await admin.entries()).at(-1).status };
  }
  const retry = ({ id }) => ended(admin.say("Refund it", { retries: id }));
  const first = await ended(admin.say("Refund it"));
  world.model.script = refunding;
  // Nothing had been done yet.
  const second = await retry(first);
  expect(second.status).toBe("completed");
  expect((await retry(first)).status).toBe("waiting_for_user");
  const third = await retry(second);
  const fourth = await retry(third);
  const edited = await ended(admin.call("PATCH", `${admin.general}/messages/${fourth.id}`, { text: "Refund it now" }));
  expect([third, fourth, edited].map(({ status }) => status)).toEqual(Array(3).fill("waiting_for_user"));
  expect(refund.runs).toHaveLength(1);
  const { requestId } = (await admin.entries()).at(-1).parts.find(({ type }) => type === "confirmation");
  await ended(admin.call("POST", `${admin.general}/requests/${requestId}`, { clientId: "yes", approve: true }));
  expect(refund.runs).toHaveLength(2);
});
