import { expect } from "vitest";
import { HOUR, MINUTE, pass, soon, test } from "./stage.ts";

const failing = (pattern) => async (message) => {
  if (pattern.test(message.text)) throw new Error("The message was not stored");
};

test("delivers mentions, DMs and thread replies", async ({ stage }) => {
  const { discord } = stage;
  await stage.connect();
  const mention = discord.mention("one");
  await pass(10);
  discord.reply(mention, "two");
  await pass(10);
  discord.dm("three");
  await pass(10);
  expect(stage.delivered).toMatchObject([
    { kind: "mention", threadId: mention.id, workspaceId: discord.guildId, mayRepeat: false },
    { kind: "subscribed", threadId: mention.id, text: "two" },
    { kind: "dm", threadId: discord.dmChannelId, text: "three" },
  ]);
});

test("asks nothing of the store for chatter, bots or silence", async ({ stage }) => {
  const { discord } = stage;
  await stage.connect();
  discord.say("chatter");
  discord.say("chatter from an unnamed kind of channel", { extra: { channel_type: null } });
  discord.mention("from a bot", { bot: true });
  await pass(HOUR);
  expect(stage.delivered).toEqual([]);
  expect(stage.followedCalls).toBe(1);
  expect(discord.calls.map(({ name }) => name)).toEqual(["GET /gateway/bot"]);
});

test("retries a message, holding back its own channel and no other", async ({ stage }) => {
  await stage.connect();
  stage.beforeDeliver = failing(/first/);
  for (const text of ["first", "second"]) stage.discord.dm(text);
  stage.discord.mention("elsewhere");
  await pass(10 * MINUTE);
  expect(stage.texts()).toEqual(["elsewhere"]);
  stage.beforeDeliver = async () => {};
  await pass(5000);
  expect(stage.texts()).toEqual(["elsewhere", "first", "second"]);
});

test("saves no sequence number past a message that is not stored", async ({ stage }) => {
  await stage.connect();
  stage.beforeDeliver = failing(/stuck/);
  stage.discord.dm("stored");
  stage.discord.dm("stuck");
  stage.discord.mention("overtakes");
  await pass(MINUTE);
  await stage.letGo();
  expect(stage.saved.session.seq).toBe(3);
  stage.beforeDeliver = async () => {};
  stage.delivered.length = 0;
  await stage.connect();
  expect(stage.texts()).toEqual(["stuck", "overtakes"]);
  expect(stage.delivered.every(({ mayRepeat }) => mayRepeat)).toBe(true);
});

test("retries the look-up of the bot's role", async ({ stage }) => {
  const { discord } = stage;
  await stage.connect();
  const faults = [{ status: 500 }, { retryAfterMs: 3000 }];
  discord.disturb(() => faults.shift());
  discord.say(`<@&${discord.botRoleId}> by role`);
  await pass(3000);
  expect(stage.texts()).toEqual([]);
  await pass(1000);
  expect(stage.texts()).toEqual(["by role"]);
  expect(stage.calls("GET /guilds/:guild/roles")).toHaveLength(3);
});

test("hangs up at a backlog of 1,000, and resumes once it has drained", async ({ stage }) => {
  await stage.connect();
  stage.beforeDeliver = failing(/./);
  const texts = Array.from({ length: 1200 }, (_, index) => `message ${index}`);
  for (const text of texts) stage.discord.dm(text);
  await pass(MINUTE);
  expect([stage.gateway.connections, stage.gateway.resumes]).toEqual([0, 0]);
  stage.beforeDeliver = async () => {};
  await soon(() => stage.delivered.length >= 1200);
  expect(stage.texts()).toEqual(texts);
  expect(stage.sent(6)).toMatchObject([{ seq: 1002 }]);
});

test("logs and skips what is malformed", async ({ stage }) => {
  await stage.connect();
  stage.gateway.broadcast("{ not JSON");
  stage.gateway.dispatch("MESSAGE_CREATE", { id: "not a number" });
  stage.gateway.dispatch("SOMETHING_NEW", {});
  stage.discord.dm("sound");
  await pass(10);
  await stage.letGo();
  expect(stage.texts()).toEqual(["sound"]);
  expect(stage.warnings).toEqual(["Discord sent a frame that cannot be read", "A malformed Discord event was skipped"]);
  expect(stage.saved.session.seq).toBe(5);
});

test("a command is acknowledged only once it is stored, and waits behind no message", async ({ stage }) => {
  const { discord, gateway } = stage;
  gateway.carryInteractions();
  await stage.connect();
  const storing = Promise.withResolvers();
  stage.beforeDeliver = () => storing.promise;
  discord.mention("slow");
  discord.command("slow too");
  const responses = () => stage.calls("POST /interactions/:interaction/:token/callback");
  await pass(100);
  expect(responses()).toEqual([]);
  stage.beforeDeliver = async () => {};
  discord.command("quick");
  await soon(() => responses().length === 1, 1000);
  storing.resolve();
  await soon(() => responses().length === 2, 1000);
  expect(stage.texts()[0]).toBe("quick");
});
