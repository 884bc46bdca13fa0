import { expect } from "vitest";
import { ROUTES } from "../../web/server/routes/index.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { FAST_WRITER, until } from "../support/world.ts";
import { ADMIN_TOKEN } from "./client.ts";
import { test } from "./support.ts";
import { bytes, SECRET, visit } from "./walk.ts";

const OPERATOR = { authorization: `Bearer ${ADMIN_TOKEN}` };

async function newChat(who, more = {}) {
  const { id } = await who.call("POST", `${who.workspace}/channels`, { isPrivate: true, ...more });
  return { id, path: `${who.workspace}/channels/${id}` };
}

const chatsOf = async (who) => (await who.call("GET", `${who.workspace}/channels`)).filter((each) => each.isPrivate);

/** A member's chat with one of each thing that a route can name, all holding the secret. */
async function withChat(open) {
  const look = recorded({}, async (_input, { attach }) => {
    await attach({ name: "a.txt", mimeType: "text/plain", data: SECRET });
    return SECRET;
  });
  const refund = recorded({ needsApproval: true });
  const world = await open({ env: FAST_WRITER, agent: { tools: { look: look.tool, refund: refund.tool } } });
  const owner = await world.join("Owner", { role: "member" });
  const toolCalls = ["look", "refund"].map((name) => ({ name, input: { order: SECRET } }));
  world.model.script = ({ prompt }) => (prompt.includes(SECRET) ? { text: SECRET, toolCalls } : { text: "Nothing." });
  const { id, path } = await newChat(owner);
  const [files, uploads] = await Promise.all(
    [1, 2].map(() => owner.upload(`${SECRET}.txt`, "text/plain", bytes(SECRET), path)),
  );
  await owner.call("PUT", `${path}/todos/t`, { text: SECRET });
  await owner.call("PUT", `${path}/draft`, { text: `${SECRET}!` });
  const { id: entries } = await owner.say(SECRET, { fileIds: [files] }, path);
  await world.idle();
  const reply = (await owner.entries(path)).at(-1);
  const things = {
    ...{
      workspaces: "main",
      channels: id,
      chat: id,
      entries,
      messages: entries,
      files,
      uploads,
      parts: "0",
      todos: "t",
    },
    ...{ traces: reply.reference, ratings: reply.reference, artifacts: reply.artifacts[0].id },
    calls: reply.parts.find(({ type }) => type === "chain").steps[1].id,
    requests: reply.parts.find(({ type }) => type === "confirmation").requestId,
  };
  return Object.assign(world, { owner, path, things, refunds: refund.runs });
}

/** A stream is read until it has caught up. */
async function textOf(response: Response): Promise<string> {
  let text = "";
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (text.includes('"type":"state"')) break;
  }
  return text;
}

test("no route of the OpenAPI document gives a private chat to a member, an admin or a key", async ({ open }) => {
  const world = await withChat(open);
  const { owner, path, things } = world;
  const { paths } = await owner.call("GET", "/api/web/openapi.json");
  const routes = Object.entries(paths)
    .flatMap(([template, operations]) =>
      Object.keys(operations).map((method) =>
        ROUTES.find(
          (each) => each.method === method.toUpperCase() && each.path === template.replace(/{(\w+)}/g, ":$1"),
        ),
      ),
    )
    // Deletions come last, the widest at the very end.
    .sort((a, b) => Number(a.method === "DELETE") - Number(b.method === "DELETE") || b.path.length - a.path.length);
  const inChannel = routes.filter((route) => route.path.includes(":channel"));
  const unknown = inChannel.flatMap((route) => route.path.match(/\w+(?=\/:)/g).filter((kind) => !things[kind]));
  expect(unknown, "Give the chat one of these, in withChat").toEqual([]);

  const ownersView = async () => [
    await chatsOf(owner),
    ...(await Promise.all(
      routes
        .filter((route) => route.method === "GET" && /:channel|search/.test(route.path))
        .map(async (route) => `${route.path} ${await textOf(await visit(owner, route, things))}`),
    )),
  ];
  const before = await ownersView();
  // The same requests do give it to its owner.
  expect(before.filter((each) => !JSON.stringify(each).includes(SECRET))).toEqual([]);

  const { token } = await world.as(OPERATOR).call("POST", "/api/admin/web/keys", { name: "Key" });
  const others = {
    member: await world.join("Member", { role: "member" }),
    admin: await world.join("Second admin"),
    key: world.as({ authorization: `Bearer ${token}` }),
  };
  for (const [name, who] of Object.entries(others)) {
    // The chat's things are also asked for by way of channels that they do have.
    const ways = [things.channels, (await newChat(who)).id, "general"];
    for (const route of routes.filter(({ isPublic }) => !isPublic)) {
      for (const channels of route.path.includes(":channel") ? ways : [things.channels]) {
        const response = await visit(who, route, { ...things, channels }, { conversationId: things.channels });
        const text = await textOf(response);
        const step = `${name}: ${route.method} ${route.path} in ${channels}`;
        expect(text, step).not.toContain(SECRET);
        if (route.path.includes(":channel") && channels === things.channels) expect(response.status, step).toBe(404);
        else if (route.path !== "/api/chat") expect(text, step).not.toContain(things.channels);
        expect([400, 503], `${step} was not tried in earnest: ${text}`).not.toContain(response.status);
        if (route.path !== "/api/web/session") expect(response.status, step).not.toBe(401);
      }
    }
  }
  await world.idle();
  expect(await ownersView()).toEqual(before);
  expect(world.refunds).toEqual([]);
  expect(world.model.calls.filter(({ prompt }) => prompt.includes(SECRET))).toHaveLength(1);

  await owner.call("DELETE", path);
  expect(await chatsOf(owner)).toEqual([]);
});

test("the operator's routes and the agent's own search treat a private chat as a DM", async ({ open }) => {
  const world = await withChat(open);
  const { owner, admin, things } = world;
  const operator = world.as(OPERATOR);
  const reads = [
    ...["overview", "turns", "feedback", "ratings", "approvals", "decisions", "actions"].map(
      (view) => `console/${view}`,
    ),
    ...["ratings", "decisions", "actions"].map((view) => `console/${view}/export`),
    ...[`why?q=${things.traces}`, `why?q=${things.entries}`, `turns/${things.traces}`, "names/channels"],
  ];
  for (const path of reads) {
    const response = await operator.fetch("GET", `/api/admin/${path}`);
    expect([path, response.status, (await response.text()).includes(SECRET)]).toEqual([path, 200, false]);
  }
  const call = await operator.fetch("GET", `/api/admin/turns/${things.traces}/calls/${things.calls}`);
  expect(await call.text()).not.toContain(SECRET);
  expect(JSON.stringify(await operator.call("GET", "/api/admin/console/turns"))).toContain('"isDM":true');

  world.model.script = callThenReport(calls("search_history", { query: SECRET.slice(0, 12), time_range: "all_time" }));
  const places = [
    [admin, admin.general],
    [owner, owner.general],
    [owner, (await newChat(owner)).path],
  ];
  for (const [who, channel] of places) {
    await who.say("Make a call", {}, channel);
    await world.idle();
    const { text } = (await who.entries(channel)).at(-1);
    expect([text.includes('"found":'), text.includes(SECRET)]).toEqual([true, false]);
  }
});

test("a chat goes by its first real question until it is named, and the latest comes first", async ({ open }) => {
  const world = await open({ env: FAST_WRITER });
  const { admin } = world;
  const names = async () => (await chatsOf(admin)).map(({ name }) => name);
  async function say({ path }, text, more?) {
    await admin.say(text, more, path);
    await world.idle();
  }
  const first = await newChat(admin);
  expect([await newChat(admin), await names()]).toEqual([first, ["New chat"]]);
  await say(first, "Hi");
  expect(await names()).toEqual(["Hi"]);
  await say(first, "## Why does **the nightly build** fail\n\nwhenever the cache has been emptied beforehand?");
  const title = "Why does the nightly build fail whenever the cache has been…";
  const second = await newChat(admin);
  await say(second, "", { fileIds: [await admin.upload("budget.txt", "text/plain", bytes("1"), second.path)] });
  expect(await names()).toEqual(["budget.txt", title]);
  await admin.call("PATCH", second.path, { name: "general" });
  await say(first, "And another thing, which is long enough");
  expect(await names()).toEqual([title, "general"]);
  expect(world.model.calls).toHaveLength(4);
  await admin.call("POST", `${admin.workspace}/channels`, { name: "budget" });
  await expect(newChat(admin, { type: "issue", ref: "A" })).rejects.toThrow("400 isPrivate");
});

test("a title and the search keep nothing of a question that is edited or deleted", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const { path } = await newChat(admin);
  const { id } = await admin.say("My password is plain", {}, path);
  async function shown() {
    await world.idle();
    const { results } = await admin.call("GET", `${admin.workspace}/search?q=password`);
    return [(await chatsOf(admin))[0]?.name, ...results.map(({ excerpt }) => excerpt)];
  }
  expect(await shown()).toEqual(["My password is plain", "My password is plain"]);
  await admin.call("PATCH", `${path}/messages/${id}`, { text: "What is a good password?" });
  expect(await shown()).toEqual(["What is a good password?", "What is a good password?"]);
  await admin.call("DELETE", `${path}/messages/${id}`);
  expect(await shown()).toEqual(["New chat"]);
});

test("a stream tells of changes to the list, but not of another's private chat", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const other = await world.join("Other");
  const closing = new AbortController();
  const response = await admin.fetch("GET", `${admin.general}/events?withList=true`);
  let told = 0;
  const counter = new WritableStream({
    write(text) {
      told += text.split('"type":"list"').length - 1;
    },
  });
  response.body
    .pipeThrough(new TextDecoderStream())
    .pipeTo(counter, closing)
    .catch(() => {});
  await until(() => told === 1);
  await other.say("Hello", {}, (await newChat(other)).path);
  await world.idle();
  expect(told).toBe(1);
  await other.call("POST", `${other.workspace}/channels`, { name: "releases" });
  await until(() => told === 2);
  closing.abort();
});
