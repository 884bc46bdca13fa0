import { tool } from "ai";
import { expect } from "vitest";
import * as z from "zod";
import { admin, fire, listed, SCHEDULING, schedule } from "../schedules/support.ts";
import { pausing, test, until, words } from "../support/world.ts";

const ANSWER = "This is the fake model's answer.";
const PRIVATE = { private: true };
const files = [{ name: "notes.txt", mimeType: "text/plain", data: "Some notes" }];
const publicly = ({ discord }) => discord.messages(discord.channelId).filter(({ ephemeral }) => !ephemeral);

function script({ model }, ...steps) {
  model.script = () => steps.shift() ?? {};
}

test("/ask shows its question above the answer, and pings nobody with it", async ({ start }) => {
  const world = await start();
  await world.ask(world.discord.command("Is <@7> right, @everyone?", { files }));
  expect(publicly(world)).toMatchObject([
    { text: "You\nIs <@7> right, @everyone?\nnotes.txt", pinged: false, notified: [] },
    { text: ANSWER },
  ]);
});

test("a question that Discord will not show is answered all the same", async ({ start }) => {
  const world = await start();
  world.discord.disturb(({ args }) => (args.embeds?.length ? { status: 400, code: 200000 } : undefined));
  await world.ask(world.discord.command("Rude words"));
  expect(publicly(world)).toMatchObject([{ text: ANSWER }]);
});

test("someone who is kept out is told in place, and cannot have the bot repeat their words", async ({ start }) => {
  const world = await start({ env: { DENY_USERS: "42" } });
  const sent = world.discord.command("Spam", { user: "42" });
  await world.ask(sent);
  expect(world.discord.messages(sent)).toMatchObject([{ ephemeral: true, text: expect.stringContaining("access") }]);
  expect(JSON.stringify(world.discord.calls)).not.toContain("Spam");
});

test("/help, /new and /stop are the bare words", async ({ start }) => {
  const world = await start();
  const { discord } = world;
  await world.ask(discord.command("", { name: "help" }));
  await world.ask(discord.command("First"));
  await world.ask(discord.command("", { name: "new" }));
  const { script: slow, go } = pausing(words(40));
  script(world, slow);
  await world.send(discord.command("Second"));
  await until(() => world.model.calls.length === 2);
  const texts = await world.ask(discord.command("", { name: "stop" }));
  go();
  expect(texts).toEqual(
    [/`stop` ends/, /fake model/, /Starting afresh/, /Stopped/].map((each) => expect.stringMatching(each)),
  );
  expect(world.lastPrompt()).not.toContain("First");
});

test("a message's context menu asks about it and its files, unless its author is kept out", async ({ start }) => {
  const world = await start({ env: { DENY_USERS: "42" } });
  const { discord } = world;
  expect(await world.ask(discord.askAbout(discord.say("Exit code 137", { user: "7", files })))).toEqual([ANSWER]);
  expect(world.lastPrompt()).toMatch(/from="Teammate 7">\nExit code 137.*Some notes/s);
  const denied = discord.say("Hidden words", { user: "42", files: [{ ...files[0], data: "Hidden file" }] });
  await world.ask(discord.askAbout(denied, PRIVATE));
  expect(world.lastPrompt()).not.toContain("Hidden");
  expect(discord.whispers(discord.userId)).toEqual([ANSWER]);
});

test("an application's own command is read with its subcommand and all its options", async ({ start }) => {
  const world = await start();
  const options = [
    { type: 4, name: "sides", value: 20 },
    { type: 6, name: "for", value: "7" },
  ];
  const resolved = { users: { 7: { id: "7", username: "t7" } }, members: { 7: { nick: "Seven" } } };
  const data = { type: 1, name: "dice", options: [{ type: 1, name: "roll", options }], resolved };
  await world.ask(world.discord.command("", { extra: { data } }));
  expect(world.lastPrompt()).toContain("roll\nsides: 20\nfor: <@7> (@Seven)");
});

test("a private exchange is hidden from the channel, other prompts, search and the operator", async ({ start }) => {
  const world = await start({ env: SCHEDULING });
  const { discord, model } = world;
  await world.ask(discord.mention("Public heron"));
  script(world, { text: `Secret answer ${words(500)}` });
  await world.ask(discord.command("Secret heron", PRIVATE));
  expect(discord.whispers(discord.userId).length).toBeGreaterThan(1);
  expect(publicly(world).map(({ text }) => text)).toEqual([expect.stringContaining("Public heron")]);

  const search = { text: "", toolCalls: [{ name: "search_history", input: { query: "heron" } }] };
  script(world, search, { text: "Done" });
  await world.ask(discord.command("Look"));
  expect(JSON.stringify(model.calls.at(-1))).toContain("Public heron");
  expect(JSON.stringify(model.calls.at(-1))).not.toContain("Secret");
  script(world, search, { text: "Done" });
  await world.ask(discord.command("Go on", PRIVATE));
  for (const known of ["Secret heron", "Public heron"]) expect(JSON.stringify(model.calls.at(-1))).toContain(known);

  const { rows } = await admin(world, "GET", "/console/turns");
  const stories = await Promise.all(rows.map(({ reference }) => admin(world, "GET", `/why?q=${reference}`)));
  const shown = JSON.stringify([rows, stories]);
  expect(shown).toContain(ANSWER);
  expect(shown).not.toContain("Secret");
});

test("a private answer that outlives its token goes to the person's DM", async ({ start }) => {
  const world = await start();
  const sent = world.discord.command("Secret", PRIVATE);
  world.discord.expireInteractions();
  await world.ask(sent);
  expect([publicly(world), world.texts(world.discord.dmChannelId)]).toEqual([[], [ANSWER]]);
});

test("a reminder from a private exchange is hidden from the operator, and comes as a DM", async ({ start }) => {
  const world = await start({ env: SCHEDULING });
  const when = new Date(Date.now() + 3_600_000).toISOString();
  await schedule(world, world.discord.command("Remind me", PRIVATE), { action: "remind", when, text: "Secret errand" });
  expect((await listed(world)).map(({ text }) => text)).toEqual([undefined]);
  await fire(world);
  expect([publicly(world), world.texts(world.discord.dmChannelId)]).toEqual([[], [expect.stringContaining("errand")]]);
});

test("an approval in a private exchange stays in it", async ({ start }) => {
  const act = tool({ inputSchema: z.object({}), needsApproval: true, execute: () => "Ran" });
  const world = await start({ agent: { tools: { act } } });
  const { discord } = world;
  script(world, { text: "", toolCalls: [{ name: "act", input: {} }] }, { text: "Done" });
  const sent = discord.command("Do it", { ...PRIVATE, manager: true });
  await world.ask(sent);
  await world.ask(discord.click(discord.botMessages(sent).at(-1), "Approve", { manager: true }));
  expect(world.texts(sent)).toEqual([expect.stringContaining("Approved"), expect.stringContaining("act"), "Done"]);
  expect(discord.botMessages(sent).flatMap(({ buttons }) => buttons)).toEqual([]);
  expect([publicly(world), world.texts(discord.dmChannelId)]).toEqual([[], []]);
});

test("a command between two people is no DM with the bot, so the rules on channels hold", async ({ start }) => {
  const world = await start({ env: { ALLOW_CHANNELS: "1000" } });
  const { discord } = world;
  const inDM = (context) => ({
    channel: discord.dmChannelId,
    extra: { context, authorizing_integration_owners: { 1: discord.userId } },
  });
  await world.ask(discord.command("Between us", inDM(2)));
  await world.ask(discord.command("With the bot", inDM(1)));
  expect(await world.statuses()).toEqual(["refused", "answered"]);
});
