import { tool } from "ai";
import { describe, expect, test } from "vitest";
import * as z from "zod";
import { start } from "./start.ts";

const withTool = (execute, needsApproval = false) => ({
  agents: { support: { tools: { act: tool({ inputSchema: z.object({}), needsApproval, execute }) } } },
});
const ACT = { toolCalls: [{ name: "act" }] };
const ASK = { toolCalls: [{ name: "ask_user", input: { question: "Which size?", choices: ["Small", "Large"] } }] };
const echoResult = ({ toolResults }) => toolResults[0].text;

describe.each(["slack", "discord"])("on %s", (name) => {
  test.for(["mention", "dm", "command"])("%s begins a conversation that reply goes on with", async (how) => {
    const bot = await start();
    bot.model.script("First answer.", "Second answer.");
    const first = await bot[name][how]("First question");
    // Discord follows a thread under the answer to a command only once it is mentioned there.
    const mention = name === "discord" && how === "command";
    expect((await bot[name].reply("Second question", { mention })).texts).toEqual(["First answer.", "Second answer."]);
    expect(first.texts).toEqual(["First answer."]);
    expect(bot.model.calls[1].prompt).toContain("Second question");
    if (how !== "command") expect(bot.model.calls[1].prompt).toMatch(/First question.*First answer/s);
  });

  test("a post without a mention resolves with nothing", async () => {
    const bot = await start();
    expect(await bot[name].say("Lunch?")).toMatchObject({ text: "", messages: [] });
    expect(bot.model.calls).toEqual([]);
  });

  test("`in` picks an earlier conversation", async () => {
    const bot = await start();
    bot.model.script("One.", "Two.", "Three.");
    const first = await bot[name].mention("A");
    await bot[name].mention("B");
    expect((await bot[name].reply("C", { in: first })).texts).toEqual(["One.", "Three."]);
  });

  test("an approval is refused to a stranger, runs once, and is then stale", async () => {
    let runs = 0;
    const bot = await start(withTool(() => `Run ${++runs}`, true));
    const platform = bot[name];
    bot.model.script(ACT, echoResult);
    const asked = await platform.mention("Do it");
    expect(asked.buttons).toEqual(["Approve", "Deny"]);

    const refused = await platform.click("Approve", { user: platform.otherUserId });
    expect(refused).toMatchObject({ texts: asked.texts, whispers: [expect.stringContaining("may decide")] });
    expect(platform.whispers(platform.otherUserId)).toEqual(refused.whispers);
    expect(await platform.click("Approve", { manager: true })).toMatchObject({ text: "Run 1", buttons: [] });

    const stale = await platform.click("Approve", { manager: true, message: asked.messages.at(-1) });
    expect([stale.whispers, runs]).toEqual([["This request is no longer open."], 1]);
  });

  test("click and reply act as whoever began the conversation", async () => {
    const bot = await start({ agents: { support: { askUser: true } } });
    bot.model.script(ASK, ASK, echoResult);
    await bot[name].mention("Order a shirt", { user: bot[name].otherUserId });
    await bot[name].click("Large");
    expect(bot.model.calls[1].toolResults).toEqual([
      { name: "ask_user", text: "The person answered: Large", isError: false },
    ]);
    expect((await bot[name].reply("Medium")).text).toBe("The person answered: Medium");
  });

  test("a missing button is an error that lists the others", async () => {
    const bot = await start(withTool(() => "Done", true));
    await expect(bot[name].click("Approve")).rejects.toThrow(`There is no conversation on ${name} yet.`);
    bot.model.script(ACT);
    await bot[name].mention("Do it");
    await expect(bot[name].click("Yes")).rejects.toThrow(
      'There is no button "Yes". The buttons are "Approve", "Deny".',
    );
  });

  test("files, reactions and whispers are seen", async () => {
    const bot = await start(
      withTool(async (_, { context }) => {
        await context.attach({ name: "a.csv", mimeType: "text/csv", data: "é,1" });
        await context.thread.react("eyes");
        await context.thread.whisper("For you");
        return "Sent";
      }),
    );
    bot.model.script(ACT, "Here it is.");
    expect(await bot[name].mention("Export")).toMatchObject({
      text: "Here it is.",
      files: [{ name: "a.csv", text: "é,1" }],
      reactions: [name === "slack" ? "eyes" : "👀"],
      whispers: ["For you"],
      tasks: name === "slack" ? [{ title: "act", status: "complete" }] : [],
    });
  });

  test("a reaction reaches its handler", async () => {
    const onReaction = (thread, { emoji }) => thread.post(`Noted ${emoji}`);
    const bot = await start({ channels: { handlers: { onReaction } } });
    const emoji = name === "slack" ? "tada" : "🎉";
    await bot[name].mention("Hi");
    expect((await bot[name].react(emoji)).text).toBe(`Noted ${emoji}`);
  });
});

test.for(["slack", "discord"])("on %s, send delivers what else the fake plays", async (name) => {
  const bot = await start({});
  const { fake, send, reply } = bot[name];
  bot.model.otherwise("Noted.");
  const asked = fake.mention("The code is swordfish");
  expect((await send(asked)).text).toBe("Noted.");
  await send(fake.edit(asked, "The code is marlin", { mention: true }));
  await reply("Which code?");
  expect(bot.model.calls.at(-1).prompt).toMatch(/marlin.*Which code/s);
  expect((await send(fake.askAbout(fake.say("The build is red")))).text).toBe("Noted.");
  expect(bot.model.calls.at(-1).prompt).toContain("The build is red");
});
