import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished, vi } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { pausing, until, words } from "../support/world.ts";
import { ADMIN_TOKEN, eventsOf } from "./client.ts";
import { test } from "./support.ts";

/** The model pauses after the first two chunks, of 16 characters each. */
const ANSWER = `${"before".padEnd(32, ".")} LATER ${words(40)}`;

const operator = (world) => world.as({ authorization: `Bearer ${ADMIN_TOKEN}` });

const LOSSES = {
  "is removed": (world, member) => world.admin.call("DELETE", `${world.admin.workspace}/members/${member.id}`),
  "signs out": (_world, member) => member.call("DELETE", "/api/web/session"),
  "is erased": (world, member) => operator(world).call("DELETE", `/api/admin/people/web:${member.id}`),
};

/** Reads one connection, and never opens another. */
function reading(response) {
  const stream = { events: [], hasEnded: false, text: () => JSON.stringify(stream.events) };
  void (async () => {
    for await (const event of eventsOf(response)) stream.events.push(event);
    stream.hasEnded = true;
  })();
  return stream;
}

async function listen(client) {
  const stream = reading(await client.fetch("GET", `${client.general}/events`));
  await until(() => stream.events.length);
  return stream;
}

/** A member whose streams are on one instance, while all else goes to another. */
async function apart(open, options?) {
  const world = await open(options);
  const member = await world.join("Second");
  const far = member.via(world.through(world.instance));
  await world.start();
  return { world, member, far };
}

function loseNotices({ stores: { bus } }) {
  const { publish } = bus;
  const spy = vi
    .spyOn(bus, "publish")
    .mockImplementation(async (topic, json) => (/^{"type":"(doubt|changed)"/.test(json) ? 1 : publish(topic, json)));
  onTestFinished(() => spy.mockRestore());
}

const post = (world) =>
  operator(world).call("POST", "/api/admin/posts", {
    adapter: "web",
    workspaceId: "main",
    channelId: "general",
    text: "LATER",
  });

describe.for(Object.keys(LOSSES))("someone who %s", (loss) => {
  test.for(["arrives", "is lost"])("gets no more of a reply, if the notice %s", async (notice, { open }) => {
    const { world, member, far } = await apart(open);
    const { script, go } = pausing(ANSWER);
    world.model.script = { ...script, chunkMs: 20 };
    const [own, other] = [await listen(far), await listen(world.admin)];
    await world.admin.say("Hello");
    await until(() => own.text().includes("before"));
    if (notice === "is lost") loseNotices(world);

    await LOSSES[loss](world, member);
    if (notice === "arrives") await until(() => own.hasEnded, 1000);
    go();
    await until(() => own.hasEnded && other.text().includes('"completed"'));
    expect(own.text()).not.toContain("LATER");
    expect(other).toMatchObject({ hasEnded: false });
    expect(other.text()).toContain(ANSWER);
    expect((await far.fetch("GET", `${far.general}/events`)).status).toBe(401);
  });

  test("loses an idle stream at once", async ({ open }) => {
    const { world, member, far } = await apart(open);
    const [own, other] = [await listen(far), await listen(world.admin)];
    await LOSSES[loss](world, member);
    await until(() => own.hasEnded, 2000);
    expect(other.events).toHaveLength(1);
    expect(other.hasEnded).toBe(false);
  });
});

test("words that follow a removal closely are withheld, though its notice is lost", async ({ open }) => {
  const { world, member, far } = await apart(open);
  const text = words(400);
  world.model.script = { text, chunkMs: 25 };
  const [own, other] = [await listen(far), await listen(world.admin)];
  await world.admin.say("Hello");
  await until(() => own.text().includes("word9"));
  loseNotices(world);
  await LOSSES["is removed"](world, member);
  const seen = own.events.length;
  await until(() => other.text().includes(text));
  expect(own).toMatchObject({ hasEnded: true, events: { length: seen } });
});

test.for([
  ["is removed unannounced", LOSSES["is removed"]],
  [
    "has a session that runs out",
    (world, { id }) => world.rows(sql`update threadline.web_sessions set expires_at = now() where user_id = ${id}`),
  ],
])("someone who %s while idle gets no later post", async ([, lose], { open }) => {
  const { world, member, far } = await apart(open);
  const [own, other] = [await listen(far), await listen(world.admin)];
  loseNotices(world);
  await lose(world, member);
  await post(world);
  await until(() => own.hasEnded && other.text().includes("LATER"));
  expect(own.text()).not.toContain("LATER");
});

test("a key's streamed, resumed and awaited answers all end when it is revoked", async ({ open }) => {
  const world = await open();
  const { token } = await operator(world).call("POST", "/api/admin/web/keys", { name: "Script" });
  const key = world.as({ authorization: `Bearer ${token}` });
  const far = key.via(world.through(world.instance));
  await world.start();
  const { script, go } = pausing(ANSWER);
  world.model.script = script;
  const question = { message: "Hello", conversationId: "mine", clientId: "one" };
  const streams = [reading(await far.fetch("POST", "/api/chat", { ...question, stream: true }))];
  const whole = far.fetch("POST", "/api/chat", question);
  streams.push(reading(await far.fetch("GET", "/api/chat/mine/stream")));
  await until(() => streams.every((stream) => stream.text().includes("before")));

  await key.call("DELETE", "/api/web/session");
  await until(() => streams.every(({ hasEnded }) => hasEnded), 1000);
  go();
  const error = { type: "error", errorText: expect.stringContaining("not signed in") };
  for (const { events } of streams) expect(events.slice(-2)).toEqual([error, "[DONE]"]);
  expect((await whole).status).toBe(401);
});

test("erasing a workspace ends its streams", async ({ open }) => {
  const { world, far } = await apart(open);
  const own = await listen(far);
  await operator(world).call("DELETE", "/api/admin/workspaces/web:main/data");
  await until(() => own.hasEnded, 2000);
});

test("a stream from before a browser joined a second workspace ends when it signs out", async ({ open }) => {
  const { world, member, far } = await apart(open);
  const own = await listen(far);
  const { url } = await operator(world).call("POST", "/api/admin/web/invites", { workspaceId: "other" });
  const joined = await member.fetch("POST", "/api/web/join", { invite: url.split("=")[1], name: "Second" });
  await world.as({ cookie: joined.headers.get("set-cookie").split(";")[0] }).call("DELETE", "/api/web/session");
  await until(() => own.hasEnded, 2000);
});

test.for(["idle", "during a reply"])("a stream ends when the app stops vouching for it, %s", async (when, { open }) => {
  const tokens = new Set(["one", "two"]);
  const authenticate = ({ headers }) => {
    const userId = headers.get("x-token");
    return tokens.has(userId) ? { userId, name: userId, workspaceId: "main" } : undefined;
  };
  const world = await open({ web: { authenticate } });
  const [own, other] = await Promise.all([...tokens].map((token) => listen(world.as({ "x-token": token }))));
  const { script, go } = pausing(ANSWER);
  world.model.script = script;
  if (when !== "idle") {
    await world.admin.say("Hello");
    await until(() => own.text().includes("before"));
  }
  tokens.delete("one");
  await sleep(1000);
  go();
  await until(() => own.hasEnded, 7000);
  if (when !== "idle") await until(() => other.text().includes("LATER"));
  expect(own.text()).not.toContain("LATER");
  expect(other.hasEnded).toBe(false);
});

test.for(["file", "export"])("the download of a %s breaks off", async (what, { open }) => {
  const { world, member, far } = await apart(open);
  const id = await world.admin.upload("big.bin", "application/octet-stream", new Uint8Array(500_000));
  await world.admin.say("x ".repeat(45_000), { fileIds: [id] });
  await world.idle();
  const path = `${far.general}/${what === "file" ? `files/${id}` : "export?format=json"}`;
  const readers = await Promise.all(
    [far, world.admin].map(async (it) => (await it.fetch("GET", path)).body.getReader()),
  );
  for (const reader of readers) await reader.read();
  await LOSSES["is removed"](world, member);
  await sleep(1000);
  await expect(readers[0].read()).rejects.toThrow("not signed in");
  expect((await readers[1].read()).value.length).toBeGreaterThan(0);
  await readers[1].cancel();
});
