import { expect } from "vitest";
import { MINUTE, pass, test } from "./stage.ts";

const REACTION_INTENTS = (1 << 10) | (1 << 13);

test("asks for reactions only when they are wanted, in a new session", async ({ stage }) => {
  await stage.connect();
  await stage.letGo();
  stage.admits.reactions = true;
  await stage.connect();
  await stage.letGo();
  await stage.connect();
  expect(stage.sent(2).map(({ intents }) => intents & REACTION_INTENTS)).toEqual([0, REACTION_INTENTS]);
  expect(stage.gateway.resumes).toBe(1);
});

test("thumbs are heard as ratings, with no handler for reactions", async ({ stage }) => {
  const { discord } = stage;
  stage.admits.ratings = true;
  await stage.connect();
  const said = discord.say("Not the bot's");
  for (const [emoji, remove] of [
    ["👍", false],
    ["🎉", false],
    ["🎉", true],
    ["👍", true],
  ])
    discord.react(said, emoji, { remove });
  await pass(10);
  expect(stage.sent(2).map(({ intents }) => intents & REACTION_INTENTS)).toEqual([REACTION_INTENTS]);
  // Only a removal does not say whose message it is.
  expect(stage.delivered).toMatchObject([{ rating: { of: { messageId: said.id }, isGood: true, isWithdrawn: true } }]);
});

test("a replayed reaction keeps its id, and one made again gets another", async ({ stage }) => {
  const { discord } = stage;
  stage.admits.reactions = true;
  await stage.connect();
  const said = discord.say("Vote");
  for (const remove of [false, true, false]) discord.react(said, "👍", { remove });
  await pass(10);
  const live = stage.delivered.splice(0);
  expect(live.map(({ reaction }) => reaction.added)).toEqual([true, false, true]);
  expect(new Set(live.map(({ id }) => id)).size).toBe(3);
  expect(live.map(({ position }) => BigInt(position) - BigInt(live[0].position))).toEqual([0n, 1n, 2n]);
  await stage.crash();
  await stage.connect();
  expect(stage.delivered).toMatchObject(live.map(({ id }) => ({ id, mayRepeat: true })));
});

test("answers listed channels and forums with no look-up, and catches up on them", async ({ stage }) => {
  const { discord } = stage;
  stage.admits.autoRespond = [discord.channelId, discord.forumChannelId];
  await stage.connect();
  discord.forumPost("post", { title: "Live" });
  await pass(MINUTE);
  await stage.beginGap();
  // More than one gap's requests can read.
  for (let channel = 1000; channel < 1310; channel++) discord.say("chatter", { channel: String(channel) });
  discord.say("alert", { bot: true });
  discord.forumPost("post", { title: "Missed" });
  await stage.connect();
  await pass(1000);
  expect(stage.texts().sort()).toEqual(["Live\npost", "Missed\npost", "alert"]);
  expect(stage.delivered.map(({ isAutomatic }) => isAutomatic)).toEqual([true, true, true]);
  expect(stage.calls("GET /channels/:channel")).toEqual([]);
});

test("answers no post whose words Discord withholds", async ({ stage }) => {
  const { discord } = stage;
  stage.admits.autoRespond = [discord.channelId, discord.forumChannelId];
  stage.gateway.allowMessageContent(false);
  await stage.connect();
  discord.say("withheld");
  discord.forumPost("withheld");
  discord.mention("heard");
  await pass(10);
  expect(stage.texts()).toEqual(["heard"]);
});
