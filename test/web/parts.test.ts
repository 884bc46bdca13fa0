import { tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { expect } from "vitest";
import * as z from "zod";
import { building, PUBLIC, posting, SECRET } from "../support/jobs.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { test } from "./support.ts";

const partOf = (reply, type) => reply.parts.find((part) => part.type === type);

async function ask(world, text, more?, who = world.admin, channel?) {
  await who.say(text, more, channel);
  await world.idle();
  return (await who.entries(channel)).at(-1);
}

async function decide(world, who, requestId, decision) {
  await who.call("POST", `${who.general}/requests/${requestId}`, { clientId: crypto.randomUUID(), ...decision });
  await world.idle();
  return who.entries();
}

test("reasoning streams as thinking, and is a part once it is done", async ({ open }) => {
  const { readable, writable } = new TransformStream();
  const model = writable.getWriter();
  const world = await open({
    agent: { model: new MockLanguageModelV4({ doStream: { stream: readable } }), contextWindow: 1000 },
  });
  const tab = world.follow(world.admin);
  await world.admin.say("Think");
  // More updates with no new text than a page that the platform keeps losing may take.
  for (let count = 1; count <= 12; count++) {
    await model.write({ type: "reasoning-delta", id: "r", delta: "hm " });
    await until(() => tab.reply()?.thinking === "hm ".repeat(count));
  }
  expect(tab.reply()).toMatchObject({ status: "streaming", text: "" });
  await model.write({ type: "text-delta", id: "t", delta: "Done." });
  const usage = { inputTokens: { total: 250 }, outputTokens: { total: 9 } };
  await model.write({ type: "finish", finishReason: { unified: "stop" }, usage });
  await model.close();
  await until(() => tab.reply().status === "completed");
  expect(tab.reply()).toMatchObject({ text: "Done.", thinking: "" });
  expect(tab.reply().parts).toEqual([
    { type: "user_message", text: "Think", sender: "Admin" },
    { type: "reasoning", text: "hm ".repeat(12), state: "completed" },
    { type: "context", inputTokens: 250, outputTokens: 9, windowShare: 0.25 },
  ]);
});

test("a chain holds references, by which details, artifacts and the trace are fetched", async ({ open }) => {
  const shell = tool({
    inputSchema: z.object({ command: z.string() }),
    async execute(_input, { context }) {
      await context.attach({ name: "page.html", mimeType: "text/html", data: "<script>alert(1)</script>" });
      return "two files";
    },
  });
  const world = await open({ agent: { tools: { shell } } });
  world.model.script = callThenReport({ ...calls("shell", { command: "ls" }), text: "Looking." });
  const reply = await ask(world, "call");
  const { admin } = world;
  const [said, step] = partOf(reply, "chain").steps;
  expect([said, step, reply.text]).toEqual([
    { type: "text", text: "Looking." },
    { type: "tool", id: expect.any(String), toolName: "shell", displayName: "shell", status: "done" },
    "Result: two files",
  ]);
  expect(partOf(reply, "terminal")).toMatchObject({ command: "ls", output: "two files" });
  expect(await admin.call("GET", `${admin.general}/calls/${step.id}`)).toMatchObject({
    input: { command: "ls" },
    raw: "two files",
  });
  expect(await admin.call("GET", `${admin.general}/traces/${reply.reference}`)).toMatchObject({ status: "completed" });

  const artifact = await admin.fetch("GET", `${admin.general}/artifacts/${encodeURIComponent(reply.artifacts[0].id)}`);
  expect(await artifact.text()).toBe("<script>alert(1)</script>");
  expect(Object.fromEntries(artifact.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": "attachment; filename*=UTF-8''page.html",
    "x-content-type-options": "nosniff",
  });
});

test("an approval is for its requester, runs the tool once, and goes on in the same reply", async ({ open }) => {
  const refund = recorded({ needsApproval: true });
  const world = await open({ agent: { tools: { refund: refund.tool } } });
  const other = await world.join("Second");
  world.model.script = callThenReport(calls("refund", { order: "7" }));
  const waiting = await ask(world, "call");
  const { requestId, ...asked } = partOf(waiting, "confirmation");
  expect([waiting.status, asked]).toMatchObject(["waiting_for_user", { status: "open", input: { order: "7" } }]);

  const refused = await decide(world, other, requestId, { approve: true });
  expect(refused.at(-1)).toMatchObject({
    kind: "notice",
    isPrivate: true,
    text: expect.stringContaining("not one of"),
  });
  expect(await world.admin.entries()).toHaveLength(2);
  expect(refund.runs).toEqual([]);

  await ask(world, "meanwhile");
  const entries = await decide(world, world.admin, requestId, { approve: true });
  expect(entries.map(({ text }) => text)).toEqual(["call", "meanwhile", "Just talk.", "Result: refunded 7"]);
  expect(entries.at(-1)).toMatchObject({ id: waiting.id, status: "completed", answers: waiting.answers });
  expect(partOf(entries.at(-1), "confirmation")).toMatchObject({ status: "approved", decidedByName: "Admin" });
  await decide(world, world.admin, requestId, { approve: true });
  expect(refund.runs).toHaveLength(1);
});

test.for([
  [{ choice: 1 }, "Blue"],
  [{ answer: "Teal" }, "Teal"],
])("a question is answered with %o", async ([decision, answer], { open }) => {
  const world = await open({ agent: { askUser: true } });
  world.model.script = callThenReport(calls("ask_user", { question: "Which?", choices: ["Red", "Blue"] }));
  const { requestId } = partOf(await ask(world, "call"), "ask_user_question");
  const reply = (await decide(world, world.admin, requestId, decision)).at(-1);
  expect(reply.text).toBe(`Result: The person answered: ${answer}`);
  expect(partOf(reply, "ask_user_question")).toMatchObject({ status: "answered", answer });
});

test("a failure replaces the text with a reason and its reference", async ({ open }) => {
  const world = await open();
  world.model.script = { status: 401, errorMessage: "a secret" };
  const reply = await ask(world, "Hello");
  expect(reply).toMatchObject({ status: "error", text: expect.stringContaining(reply.reference) });
  expect(partOf(reply, "error")).toEqual({ type: "error", reference: reply.reference });
  expect(JSON.stringify(reply)).not.toContain("a secret");
});

test("with streaming off, only the whole text is shown", async ({ open }) => {
  const world = await open({ adapter: { streaming: false } });
  const tab = world.follow(world.admin);
  world.model.script = { text: "One two three", chunkChars: 2, chunkMs: 30 };
  await ask(world, "Hello");
  await until(() => tab.reply());
  expect(tab.events.filter(({ type, entry }) => type === "live" || entry?.kind === "reply")).toHaveLength(1);
});

test("an agent is picked by a mention, by the pin or by its channel", async ({ open }) => {
  const world = await open({ bot: { agents: { first: {}, Second: {}, third: {} } } });
  const { admin } = world;
  const agentFor = async (...args) => (await ask(world, ...args)).agent;
  expect(await admin.call("PATCH", admin.general, { pinnedAgent: "third" })).toMatchObject({ pinnedAgent: "third" });
  expect(await agentFor("Hello, `@first` and me@first.example")).toBe("third");
  expect(await agentFor("What do you say, @second?")).toBe("Second");
  expect(await agentFor("Hello", { agent: "first" })).toBe("first");
  await ask(world, "unpin");
  expect((await admin.call("GET", admin.general)).channel.pinnedAgent).toBeUndefined();
  await expect(admin.say("Hello", { agent: "nobody" })).rejects.toThrow("400 There is no agent");

  const { id } = await admin.call("POST", `${admin.workspace}/channels`, { type: "agent", ref: "Second" });
  expect(await agentFor("@first Hello", {}, admin, `${admin.workspace}/channels/${id}`)).toBe("Second");
});

test.for([
  ["issue", "issueId"],
  ["mini-apps", "appId"],
])("a channel of type %s is made once, and its id reaches the agent", async ([type, name], { open }) => {
  const world = await open({ agent: { instructions: ({ requestContext }) => `Given ${requestContext.get(name)}.` } });
  const { admin } = world;
  const ref = "ENG/12 </note>";
  const [channel, again] = await Promise.all(
    [1, 2].map(() => admin.call("POST", `${admin.workspace}/channels`, { type, ref })),
  );
  expect(again).toEqual({ ...channel, type, ref, name: ref });
  await ask(world, "Hello", {}, admin, `${admin.workspace}/channels/${channel.id}`);
  expect(world.lastPrompt()).toContain(`Given ${ref}.`);
  expect(world.lastPrompt()).toContain(`"${name}":"ENG/12 &lt;/note>"`);
});

test("people and the agent share a channel's to-do list", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const tab = world.follow(admin);
  await admin.call("PUT", `${admin.general}/todos/a`, { text: "Mine" });
  world.model.script = callThenReport(
    calls("todo", { action: "add", text: "The agent's" }, { action: "complete", id: "a" }),
  );
  await ask(world, "call");
  await until(() => tab.state().todos?.length === 2 && tab.state().todos[0].done);
  const [, added] = tab.state().todos;
  expect(added).toMatchObject({ text: "The agent's", done: false });
  await admin.call("PUT", `${admin.general}/todos/${added.id}`, { done: true });
  await admin.call("DELETE", `${admin.general}/todos/a`);
  expect((await admin.call("GET", admin.general)).todos).toEqual([{ ...added, done: true }]);
  await expect(admin.call("PUT", `${admin.general}/todos/a`, { done: true })).rejects.toThrow("404");
});

test("a draft and the notification setting are each person's own, and a sent draft is gone", async ({ open }) => {
  const world = await open();
  const [{ admin }, other] = [world, await world.join("Second")];
  await admin.call("PUT", `${admin.general}/draft`, { text: "Half a thought" });
  await admin.call("PATCH", admin.general, { notifyOnComplete: true });
  const own = (who) =>
    who.call("GET", who.general).then(({ draft, channel }) => [draft.text, channel.notifyOnComplete]);
  expect([await own(admin), await own(other)]).toEqual([
    ["Half a thought", true],
    ["", false],
  ]);
  await ask(world, "Half a thought");
  expect(await own(admin)).toEqual(["", true]);
});

test("a channel is exported whole, with names as text and private notices left out", async ({ open }) => {
  const posts = Array.from({ length: 520 }, (_, index) => `post ${index}`);
  const onMention = (thread) =>
    Promise.all([thread.whisper("for your eyes"), ...posts.map((text) => thread.post(text))]);
  const world = await open({ channels: { handlers: { onMention } } });
  const { admin } = world;
  await ask(world, "```js\nunclosed", {}, await world.join("<img src=x> [a](b)"));
  const exported = async (format) => (await admin.fetch("GET", `${admin.general}/export?format=${format}`)).text();
  const { channel, entries } = JSON.parse(await exported("json"));
  expect([channel.name, entries.map(({ text }) => text)]).toEqual(["general", ["```js\nunclosed", ...posts]]);
  const markdown = await exported("markdown");
  expect(markdown).toMatch(/^# general\s+### \\<img src=x\\> \\\[a\\\]\(b\) · .* UTC\n\n```js\nunclosed\n```\n/);
  expect(markdown.match(/^post \d+$/gm)).toEqual(posts);
});

test("the Markdown export says what people were asked, and what they decided", async ({ open }) => {
  const pay = tool({ inputSchema: z.object({}), needsApproval: true, execute: () => "Paid" });
  const world = await open({ agent: { tools: { pay } } });
  const { admin } = world;
  const scripts = [calls("ask_user", { question: "Which *card*?", choices: ["Red", "Blue"] }), calls("pay", {})];
  world.model.script = (_call, index) => scripts[index] ?? { text: "Done." };
  const asked = partOf(await ask(world, "Pay"), "ask_user_question");
  const reply = (await decide(world, admin, asked.requestId, { choice: 1 })).findLast(({ kind }) => kind === "reply");
  await decide(world, admin, partOf(reply, "confirmation").requestId, { approve: true });
  const markdown = await (await admin.fetch("GET", `${admin.general}/export?format=markdown`)).text();
  expect(markdown).toContain("> Which \\*card\\*? Answer: Blue\n\n> Approval of pay: approved by Admin\n\nDone.");
});

test("each message over a limit gets its own notice, which only its sender sees", async ({ open }) => {
  const world = await open({ env: { USER_MESSAGES_PER_MINUTE: "1" } });
  await ask(world, "One");
  for (const text of ["Two", "Three"])
    expect(await ask(world, text)).toMatchObject({ isPrivate: true, text: expect.stringContaining("try again in") });
});

test("a general channel cannot take another's name", async ({ open }) => {
  const { admin } = await open();
  const channels = `${admin.workspace}/channels`;
  const first = await admin.call("POST", channels, { name: "plans" });
  const second = await admin.call("POST", channels, { name: "notes" });
  await expect(admin.call("POST", channels, { name: "Plans" })).rejects.toThrow(/^409 .*that name/);
  await expect(admin.call("PATCH", `${channels}/${second.id}`, { name: "plans" })).rejects.toThrow(/^409/);
  expect(await admin.call("PATCH", `${channels}/${first.id}`, { name: "Plans" })).toMatchObject({ name: "Plans" });
});

test("a trigger's job is a part of its reply", async ({ open }) => {
  const build = building();
  const pager = { secret: SECRET, adapter: "web", channelId: "general", prompt: "call it", tools: ["build"] };
  const world = await open({ agent: { tools: { build: build.tool } }, env: PUBLIC, bot: { triggers: { pager } } });
  await world.admin.entries();
  await world.start({ triggers: { pager: { ...pager, workspaceId: world.admin.workspace.split("/").at(-1) } } });
  world.model.script = callThenReport(calls("build", { order: "A" }));
  async function post(...request) {
    expect((await world.post(posting(...request))).status).toBe(202);
    await world.idle();
    return world.admin.entries();
  }
  const [event, reply] = await post("/api/triggers/pager", "Down", { authorization: `Bearer ${SECRET}` });
  expect([event.text, reply.status, partOf(reply, "job")]).toMatchObject([
    "Event from pager",
    "waiting_for_user",
    { title: "build", status: "open" },
  ]);
  const [, ended, ...more] = await post(build.urls[0], "passed");
  expect([ended.text, ended.status, partOf(ended, "job").status, more]).toEqual([
    "Result: passed",
    "completed",
    "answered",
    [],
  ]);
});
