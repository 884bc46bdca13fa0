import { tool } from "ai";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import * as z from "zod";
import { PLATFORMS, pausing, test } from "../support/world.ts";

const handlers = (given) => ({ channels: { handlers: given } });

test.for(PLATFORMS)("%s: each kind goes to its handler, which may replace the agent", async (name, { start }) => {
  const seen = [];
  const handler = (kind) => (thread, message) => {
    seen.push([
      kind,
      thread.isDM,
      thread.channelId,
      message.text.split(" ").at(-1),
      message.author.userId,
      message.attachments,
    ]);
    return thread.post({ markdown: `**${kind}**` });
  };
  const world = await start(
    handlers({ onMention: handler("mention"), onDirectMessage: handler("dm"), onSubscribedMessage: handler("reply") }),
  );
  const { userId, channelId, dmChannelId } = world[name];
  const mention = world[name].mention("one");
  await world.ask(mention);
  expect(await world.ask(world[name].reply(mention, "two"))).toEqual(["**mention**", "**reply**"]);
  await world.ask(world[name].dm("three"));
  expect(seen).toEqual([
    ["mention", false, channelId, "one", userId, []],
    ["reply", false, channelId, "two", userId, []],
    ["dm", true, dmChannelId, "three", userId, []],
  ]);
  expect(world.model.calls).toEqual([]);
});

test("a handler can wrap the agent", async ({ start }) => {
  const world = await start(
    handlers({
      async onMention(thread, message, defaultHandler) {
        await thread.post("Before");
        await defaultHandler(thread, message);
        await thread.post("After");
      },
    }),
  );
  world.model.script = { text: "Answer" };
  expect(await world.ask(world.discord.mention("Hi"))).toEqual(["Before", "Answer", "After"]);
});

test("a handler that forgets to await still gets its answer out, once", async ({ start }) => {
  const onMention = (_thread, _message, defaultHandler) => void [defaultHandler(), defaultHandler()];
  const world = await start(handlers({ onMention }));
  expect(await world.ask(world.slack.mention("Hi"))).toHaveLength(1);
  expect(world.model.calls).toHaveLength(1);
});

test("false switches a kind off, and a command is told so", async ({ start }) => {
  const world = await start(handlers({ onDirectMessage: false, onSubscribedMessage: false }));
  const mention = world.discord.mention("Hi");
  await world.ask(mention);
  expect(await world.ask(world.discord.reply(mention, "More"))).toHaveLength(1);
  expect(await world.ask(world.discord.reply(mention, "More", { mention: true }))).toHaveLength(2);
  expect(await world.ask(world.discord.dm("Hi"))).toEqual([]);
  const command = world.discord.command("Hi", { channel: world.discord.dmChannelId });
  expect(await world.ask(command)).toEqual([expect.stringContaining("does not take commands")]);
});

test("a silent handler opens no thread, and takes down a command's thinking sign", async ({ start }) => {
  const world = await start(handlers({ onMention() {} }));
  await world.ask(world.discord.mention("Hi"));
  await world.ask(world.discord.command("Hi"));
  expect(world.discord.calls.map((call) => call.name.split(" ")[0])).toEqual(["DELETE"]);
});

test("unsubscribe stops following a thread, and subscribe or a new mention starts again", async ({ start }) => {
  async function onSubscribedMessage(thread, { text }) {
    await thread.unsubscribe();
    if (text === "stay") await thread.subscribe();
    await thread.post(text);
  }
  const world = await start(handlers({ onSubscribedMessage }));
  world.model.script = { text: "Answer" };
  const mention = world.slack.mention("Hi");
  await world.ask(mention);
  for (const text of ["stay", "leave", "unheard"]) await world.ask(world.slack.reply(mention, text));
  await world.ask(world.slack.reply(mention, "Come back", { mention: true }));
  expect(await world.ask(world.slack.reply(mention, "heard"))).toEqual(["Answer", "stay", "leave", "Answer", "heard"]);
});

test("what a handler withholds or rewrites stays out of later prompts", async ({ start }) => {
  const onDirectMessage = (thread, message, defaultHandler) =>
    message.text !== "blocked" && defaultHandler(thread, { text: message.text.replace("hunter2", "***") });
  const world = await start(handlers({ onDirectMessage }));
  for (const text of ["blocked", "password hunter2", "next"]) await world.ask(world.slack.dm(text));
  expect(world.lastPrompt()).toContain("password ***");
  expect(world.lastPrompt()).not.toMatch(/blocked|hunter2/);
});

test("a handler that throws ends in a reason, unless the agent has answered", async ({ start }) => {
  async function onDirectMessage(_thread, { text }, defaultHandler) {
    if (text === "late") await defaultHandler();
    throw new Error("internal detail");
  }
  const world = await start(handlers({ onDirectMessage }));
  world.model.script = { text: "Answer" };
  await world.ask(world.slack.dm("early"));
  expect(await world.ask(world.slack.dm("late"))).toEqual([
    expect.stringMatching(/^Sorry.*ran into a problem/),
    "Answer",
  ]);
});

test("each waiting message gets its own handler call and context, which instructions and tools see", async ({
  start,
}) => {
  const seen = [];
  async function onDirectMessage(thread, message, defaultHandler, { bot, requestContext, platform }) {
    const { rows } = await bot.stores.db.execute(sql`select 1 as one`);
    seen.push([platform, requestContext.size, rows[0].one, await bot.stores.redis.set(bot.id, "x", { px: 1000 })]);
    requestContext.set("ticket", message.text);
    await defaultHandler(thread, message);
  }
  const read = tool({
    inputSchema: z.object({}),
    execute: (_, { context }) => `Tool saw ${context.requestContext.get("ticket")}`,
  });
  const instructions = async ({ requestContext }) => `Ticket ${requestContext.get("ticket")}`;
  const world = await start({ ...handlers({ onDirectMessage }), agent: { instructions, tools: { read } } });
  const { script: first, go } = pausing("", 0);
  const reading = { toolCalls: [{ name: "read", input: {} }] };
  world.model.script = (_, index) => [{ ...first, ...reading }, reading][index] ?? {};
  for (const text of ["A", "B", "C"]) await world.send(world.slack.dm(text));
  go();
  await world.idle();
  expect(seen).toEqual(Array(3).fill(["slack", 0, 1, "OK"]));
  // The later two have joined the first one's run.
  expect(world.lastPrompt()).toMatch(/^Ticket A[\s\S]*Tool saw C$/);
});

test("a context value that would not survive a crash is refused by name", async ({ start }) => {
  const world = await start(handlers({ onMention: (_t, _m, _d, ctx) => ctx.requestContext.set("when", new Date()) }));
  await world.ask(world.slack.mention("Hi"));
  expect(JSON.stringify(world.logs)).toContain('requestContext: \\"when\\" must be plain JSON');
});
