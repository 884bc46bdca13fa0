// The bridge leans on parts of the Chat SDK that are not public. These tests fail when an upgrade moves one.
import { readdirSync, readFileSync } from "node:fs";
import { createDiscordAdapter } from "@chat-adapter/discord";
import { createSlackAdapter } from "@chat-adapter/slack";
import { createMemoryState } from "@chat-adapter/state-memory";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { createChatInstance } from "../../adapters/chat-sdk/chat-instance.ts";
import { createState } from "../../adapters/chat-sdk/state.ts";
import { createFakeDiscord, createFakeSlack } from "../../testing/index.ts";
import { create, page, STAMP } from "./support.ts";

const SLACK = { botToken: "xoxb-1", signingSecret: "secret", apiUrl: "http://127.0.0.1:1/slack/" };
const DISCORD = { botToken: "t", publicKey: "a".repeat(64), applicationId: "1", apiUrl: "http://127.0.0.1:1/discord" };

function requiredMembers(name) {
  const folder = "node_modules/chat/dist";
  const files = readdirSync(folder).filter((file) => file.endsWith(".d.ts"));
  const types = files.map((file) => readFileSync(`${folder}/${file}`, "utf8")).join("\n");
  const [body] = new RegExp(`^interface ${name} \\{.*?^\\}`, "ms").exec(types);
  return [...body.matchAll(/^ {4}(?:readonly )?(\w+)[(<:]/gm)].map(([, member]) => member).sort();
}

test("the stand-ins have exactly the members that the Chat SDK requires", () => {
  expect(Object.keys(createChatInstance({}, {})).sort()).toEqual(requiredMembers("ChatInstance"));
  expect(Object.keys(createState()).sort()).toEqual(requiredMembers("StateAdapter"));
});

test("caches, lists and locks behave as the Chat SDK's own do", async () => {
  async function exercise(state) {
    await state.connect();
    await state.set("user", { name: "a" });
    await state.set("brief", "b", 1);
    await state.setIfNotExists("user", { name: "b" });
    for (const item of [1, 2, 3]) await state.appendToList("list", item, { maxLength: 2 });
    const lock = await state.acquireLock("lock", 1000);
    await state.releaseLock({ ...lock, token: "other" });
    const whileHeld = [await state.acquireLock("lock", 1000), await state.extendLock(lock, 1000)];
    await state.releaseLock(lock);
    await new Promise((resolve) => setTimeout(resolve, 10));
    const values = [await state.get("user"), await state.get("brief"), await state.getList("list")];
    return [...values, ...whileHeld, await state.extendLock(lock, 1000)];
  }
  const expected = [{ name: "a" }, null, [2, 3], null, true, false];
  expect([await exercise(createState()), await exercise(createMemoryState())]).toEqual([expected, expected]);
});

test("the bridge imports no Chat SDK package root at run time", async () => {
  const entryPoints = ["adapters/chat-sdk/index.ts"];
  const options = { bundle: true, format: "esm", packages: "external", write: false, metafile: true };
  const { metafile } = await build({ entryPoints, ...options });
  const own = Object.entries(metafile.inputs).filter(([file]) => file.startsWith("adapters/chat-sdk/"));
  const imported = own.flatMap(([, { imports }]) => imports.map(({ path }) => path));
  expect(imported).toContain("lru-cache");
  expect(imported.filter((path) => /^(chat|@chat-adapter\/[^/]+)$/.test(path))).toEqual([]);
});

/** Receives `sent` through an adapter whose token changes once it has started. */
async function receiveWith(fake, sent, token, makeSdk) {
  let current = "expired";
  const fetch = (input, init) => fake.fetch(new Request(input, init));
  const adapter = await create(
    makeSdk(async () => current),
    { fetch },
  );
  current = token;
  const [request] = await sent.webhooks();
  const { message } = await adapter.receive({ url: request.url, headers: request.headers, body: await request.text() });
  return { adapter, message };
}

test("createSlackAdapter() becomes our own adapter, with its secret, address, view and token function", async () => {
  const slack = await createFakeSlack({ origin: "http://127.0.0.1:1/slack" });
  const { SLACK_BOT_TOKEN, SLACK_SIGNING_SECRET: signingSecret, SLACK_API_URL: apiUrl } = slack.env;
  const { adapter, message } = await receiveWith(slack, slack.dm("Hi"), SLACK_BOT_TOKEN, (botToken) =>
    createSlackAdapter({ botToken, signingSecret, apiUrl, agentView: true }),
  );
  expect(message.threadId).toBe(`${message.channelId}:${message.id}`);
  const { id } = await adapter.show(message.place, page("Hello"), undefined, STAMP);
  expect(await adapter.find(message.place, { reference: "ref", after: message.position })).toMatchObject([{ id }]);
});

test("createSlackAdapter() listens on a socket only in socket mode", async () => {
  const inMode = (mode) => create(createSlackAdapter({ ...SLACK, mode, appToken: "xapp-1" }));
  expect([typeof (await inMode("socket")).socket.listen, (await inMode("webhook")).socket]).toEqual([
    "function",
    undefined,
  ]);
});

test("createDiscordAdapter() becomes our own adapter, with its key, id, address and token function", async () => {
  const discord = await createFakeDiscord({ origin: "http://127.0.0.1:1/discord" });
  const { env } = discord;
  const sent = discord.command("Hi");
  const { adapter, message } = await receiveWith(discord, sent, env.DISCORD_BOT_TOKEN, (botToken) =>
    createDiscordAdapter({
      botToken,
      publicKey: env.DISCORD_PUBLIC_KEY,
      applicationId: async () => env.DISCORD_APPLICATION_ID,
      apiUrl: env.DISCORD_API_URL,
    }),
  );
  const place = { ...message.place, secret: undefined };
  const { id } = await adapter.show(place, page("Hello"), undefined, STAMP);
  const search = { reference: "ref", after: message.position };
  expect(await adapter.find(place, search)).toMatchObject([{ id }]);
});

test.for([
  ["multi-workspace", () => createSlackAdapter({ signingSecret: "s", clientId: "1", clientSecret: "2" })],
  ["installationProvider", () => createSlackAdapter({ ...SLACK, installationProvider: {} })],
  ["webhookVerifier", () => createSlackAdapter({ ...SLACK, webhookVerifier: () => true })],
  ["botToken is missing", () => createSlackAdapter({ signingSecret: "s" })],
  ["webhookVerifier", () => createDiscordAdapter({ ...DISCORD, webhookVerifier: () => true })],
  ["interactionFlags", () => createDiscordAdapter({ ...DISCORD, interactionFlags: () => 64 })],
  ["mentionRoleIds", () => createDiscordAdapter({ ...DISCORD, mentionRoleIds: ["2"] })],
  ["respondToGlobalMentions", () => createDiscordAdapter({ ...DISCORD, respondToGlobalMentions: true })],
  ["cannot be read", () => ({ name: "slack" })],
])("a set-up that cannot be carried over is refused: %s", async ([reason, makeSdk]) => {
  const message = expect.stringContaining(reason);
  await expect(create(makeSdk())).rejects.toMatchObject({ name: "ConfigError", message });
});

test("options that have no effect are named in a warning", async () => {
  const logs = [];
  const unused = { feedbackButtons: true, loadingMessages: ["…"], suggestedPrompts: {}, webClientOptions: {} };
  await create(createSlackAdapter({ ...SLACK, ...unused, nativeStreaming: false }), { logs });
  await create(createDiscordAdapter({ ...DISCORD, contentFormat: "componentsv2" }), { logs });
  expect(logs.map(({ options }) => options)).toEqual([
    "feedbackButtons, loadingMessages, suggestedPrompts, webClientOptions, nativeStreaming",
    "contentFormat",
  ]);
});
