// Vercel's `emulate` is a Slack that someone else wrote. It has no streams and no Markdown argument, so replies take
// the adapter's fallbacks. It offers no way to subscribe to events either, so its messages are wrapped and signed here.
import { createEmulator } from "emulate";
import { defineBot } from "threadline";
import { slack } from "threadline/slack";
import { afterAll, expect, test, vi } from "vitest";
import { createFakeModel, createFakeSlack } from "../../../testing/index.ts";
import { startTestInstance } from "../../support/instance.ts";
import { sharedStores } from "../../support/stores.ts";
import { words } from "../../support/world.ts";
import { BOT, ENV } from "../../workspaces/support.ts";
import { page, stamp } from "./stage.ts";

const PERSON = "xoxp-person";
const model = createFakeModel({ origin: "http://127.0.0.1:1/model" });
const signer = await createFakeSlack({ origin: "http://127.0.0.1:1/slack" });
let dropsResponse = (_request) => false;

async function api(method, args = {}) {
  const init = { method: "POST", headers: { authorization: `Bearer ${PERSON}` }, body: new URLSearchParams(args) };
  const reply = await (await fetch(`${emulator.url}/api/${method}`, init)).json();
  expect(reply).toMatchObject({ ok: true });
  return reply;
}

async function route(request) {
  if (!request.url.startsWith(emulator.url)) return model.fetch(request);
  const response = await fetch(request);
  if (dropsResponse(request)) throw new TypeError("fetch failed");
  return response;
}

async function install() {
  const start = await instance.app.fetch(new Request(await adapter.account.installations.invite(60_000)));
  const authorize = new URL(start.headers.get("location"));
  expect((await fetch(authorize)).status).toBe(200);
  const body = new URLSearchParams([...authorize.searchParams, ["user_id", person]]);
  const approved = await fetch(`${emulator.url}/oauth/v2/authorize/callback`, {
    method: "POST",
    body,
    redirect: "manual",
  });
  const headers = { cookie: start.headers.get("set-cookie").split(";")[0] };
  expect((await instance.app.fetch(new Request(approved.headers.get("location"), { headers }))).status).toBe(200);
}

const { SLACK_CLIENT_ID: id, SLACK_CLIENT_SECRET: secret } = signer.oauthEnv;
const seed = {
  // Each call is checked against the scopes that the install asked for.
  strict_scopes: true,
  users: [{ name: "person", real_name: "A Person" }],
  tokens: [{ token: PERSON, user: "person" }],
  oauth_apps: [
    {
      client_id: id,
      client_secret: secret,
      name: "Bot",
      bot_name: "bot",
      redirect_uris: [`${BOT}/api/slack/callback`],
    },
  ],
};
const emulator = await createEmulator({ service: "slack", hostname: "127.0.0.1", port: 0, seed: { slack: seed } });
const options = defineBot({
  id: `test-${crypto.randomUUID().slice(0, 13)}`,
  agents: { helper: { tools: () => ({}) } },
  channels: { adapters: { slack: { adapter: slack(), sharedChannels: ["C1"] } } },
});
const env = { ...signer.oauthEnv, ...ENV, ...model.env, SLACK_API_URL: `${emulator.url}/api/` };
const instance = await startTestInstance(options, { env, fetch: route, stores: await sharedStores(), logs: [] });
const adapter = instance.bot.platforms.get("slack").adapter;
const { team_id: team, user_id: person } = await api("auth.test");
await install();
const botUser = (await api("users.list")).members.find(({ name }) => name === "bot").id;
const channel = (await api("conversations.create", { name: "help" })).channel.id;
await api("conversations.invite", { channel, users: botUser });

afterAll(async () => {
  await instance.kill();
  await emulator.close();
});

async function write(text, args = {}) {
  const { message } = await api("chat.postMessage", { channel, text, ...args });
  return { ...message, channel: args.channel ?? channel };
}

async function deliver(event) {
  const authorizations = [{ team_id: team, user_id: botUser, is_bot: true }];
  const request = await signer.sign(JSON.stringify({ type: "event_callback", team_id: team, authorizations, event }));
  expect((await instance.app.fetch(request)).status).toBe(200);
}

const thread = async ({ ts }) => (await api("conversations.replies", { channel, ts })).messages;
const replies = async (root) => (await thread(root)).filter(({ user }) => user === botUser).map(({ text }) => text);
const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 50 });
const linkTo = ({ ts }) => `https://any.slack.com/archives/${channel}/p${ts.replace(".", "")}`;

test("the install is listed, with every scope granted", async () => {
  const [installed] = await adapter.account.installations.list();
  expect([installed.id, installed.problem]).toEqual([team, undefined]);
});

test("answers in a thread that it has read, and then a reply there", async () => {
  const root = await write("The build is red &amp; late");
  model.script = { text: "Because a < b." };
  await deliver(await write(`<@${botUser}> why?`, { thread_ts: root.ts }));
  await eventually(async () => expect(await replies(root)).toEqual(["Because a &lt; b."]));
  expect(JSON.stringify(model.calls.at(-1).prompt)).toContain("The build is red & late");
  model.script = { text: "Yes." };
  await deliver(await write("Really?", { thread_ts: root.ts }));
  await eventually(async () => expect(await replies(root)).toEqual(["Because a &lt; b.", "Yes."]));
});

test("a long answer arrives whole and once, though a response is lost", async () => {
  model.script = { text: words(1200) };
  const root = await write(`<@${botUser}> go on`);
  let posts = 0;
  dropsResponse = ({ url }) => url.endsWith("chat.postMessage") && ++posts === 3;
  await deliver(root);
  await eventually(async () => expect((await replies(root)).join(" ").split(/\s+/)).toEqual(words(1200).split(" ")));
  expect(posts).toBeGreaterThan(3);
});

test("inspects, reads, reacts, whispers, shows a panel and removes it", async () => {
  const root = await write(`<@${botUser}> hello`);
  expect((await adapter.history.inspect(linkTo(await write("Lunch?")))).why).toContain("does not mention");
  const { message } = await adapter.history.inspect(linkTo(root));
  expect(message).toMatchObject({ kind: "mention", bareText: "hello", author: { userId: person } });
  expect(await adapter.directory.isInternal(message)).toBe(true);
  const { messages } = await adapter.history.read(message, await adapter.history.locate(message, "channel"));
  expect(messages.at(-1)).toMatchObject({
    text: "Lunch?",
    author: { name: await adapter.directory.userName(person, team) },
  });

  for (const emoji of ["👀", "eyes"]) await adapter.actions.react(message, root.ts, emoji, true);
  expect((await thread(root))[0].reactions).toMatchObject([{ name: "eyes", users: [botUser] }]);
  await adapter.actions.whisper(message, "Only for you");

  const request = { requestId: "r1", threadId: message.threadId, buttons: [{ label: "Yes", choice: "yes" }] };
  const shown = await adapter.show(
    message.place,
    page({ text: "Sure?", panel: { title: "Sure?", request } }),
    undefined,
    stamp,
  );
  expect((await thread(root))[1].blocks.map(({ type }) => type)).toEqual(["header", "actions"]);
  expect(await adapter.find(message.place, { reference: stamp.reference, after: root.ts })).toEqual([{ id: shown.id }]);
  await adapter.remove(message.place, shown);
  expect(await replies(root)).toEqual([]);
});

test("uploads a file, and downloads it again", async () => {
  const root = await write(`<@${botUser}> a file, please`);
  const { message } = await adapter.history.inspect(linkTo(root));
  const data = new TextEncoder().encode("a,b\n1,2\n");
  const shown = await adapter.files.upload(message.place, { name: "table.csv", mimeType: "text/csv", data }, stamp);
  expect(await adapter.find(message.place, { reference: stamp.reference, after: root.ts })).toEqual([shown]);
  const { messages } = await adapter.history.read(message, await adapter.history.locate(message, "thread"));
  const response = await adapter.files.download(
    message,
    messages[1].attachments[0],
    messages[1].id,
    new AbortController().signal,
  );
  expect(await response.text()).toBe("a,b\n1,2\n");
});
