import { describe, expect } from "vitest";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";

describe.each(PLATFORMS)("%s", (name) => {
  test.for(["mention", "dm", "command"])("answers a %s once", async (action, { start }) => {
    const world = await start();
    world.model.script = { text: "The answer." };
    expect(await world.ask(world[name][action]("The question?"))).toEqual(["The answer."]);
    expect(world.model.calls).toHaveLength(1);
    expect(world.lastPrompt()).toContain("The question?");
    expect(await world.statuses()).toEqual(["answered"]);
  });

  test("answers a mention in a thread, and follows that thread", async ({ start }) => {
    const world = await start();
    world.model.script = (_, index) => ({ text: `Answer ${index}` });
    const mention = world[name].mention("First");
    await world.ask(mention);
    expect(await world.ask(world[name].reply(mention, "Second"))).toEqual(["Answer 0", "Answer 1"]);
    expect(world[name].botMessages(mention).map((message) => message.thread)).toEqual([mention.id, mention.id]);
    expect(world.lastPrompt()).toMatch(/First[\s\S]*Answer 0[\s\S]*Second/);
  });

  test("ignores chatter, unfollowed threads, other bots and its own echo", async ({ start }) => {
    const world = await start();
    const platform = world[name];
    const mention = platform.mention("Hello");
    await world.ask(mention);
    const chatter = platform.say("Lunch?");
    const others = [
      chatter,
      platform.reply(chatter, "Yes"),
      platform.reply(mention, "Beep", { bot: true, mention: true }),
    ];
    for (const sent of others) expect(new Set(await world.send(sent))).toEqual(new Set([200]));
    expect((await world.post(await platform.echo(platform.botMessages(mention)[0]))).status).toBe(200);
    await world.idle();
    expect(world.model.calls).toHaveLength(1);
    expect(await world.statuses()).toHaveLength(1);
  });

  test("a replayed reply from before the bot was mentioned stays unanswered", async ({ start }) => {
    const world = await start();
    const root = world[name].say("Lunch?");
    const early = world[name].reply(root, "Yes");
    await world.send(early);
    await world.ask(world[name].reply(root, "Where?", { mention: true }));
    expect(await world.ask(early, { retry: 1 })).toHaveLength(1);
  });

  test("keeps conversations apart", async ({ start }) => {
    const world = await start();
    await world.ask(world[name].dm("My private matter"));
    await world.ask(world[name].mention("Another thread"));
    await world.ask(world[name].mention("In the open"));
    expect(world.lastPrompt()).not.toMatch(/private matter|Another thread/);
  });

  test("remembers a person's earlier command", async ({ start }) => {
    const world = await start();
    await world.ask(world[name].command("Earlier command"));
    await world.ask(world[name].command("Later command"));
    expect(world.lastPrompt()).toContain("Earlier command");
  });

  test("answers one sender's waiting lines together, in the platform's order", async ({ start }) => {
    const world = await start();
    const first = pausing("The first answer takes a while to write");
    world.model.script = (_, index) => (index ? { text: `Answer ${index}` } : first.script);
    const mention = world[name].mention("Opening");
    await world.send(mention);
    await until(() => world.texts(mention).length);
    const other = name === "slack" ? "U0OTHER" : "1200000000000000009";
    const lines = [{}, {}, { user: other }].map((options, index) =>
      world[name].reply(mention, `line${index}`, options),
    );
    for (const line of lines.toReversed()) await world.send(line);
    expect(world.model.calls).toHaveLength(1);

    first.go();
    await world.idle();
    expect(world.texts(mention)).toEqual([first.script.text, "Answer 1", "Answer 2"]);
    expect(world.model.calls[1].prompt.match(/line\d/g)).toEqual(["line0", "line1"]);
    expect(world.lastPrompt()).toMatch(/line0[\s\S]*line1[\s\S]*Answer 1[\s\S]*line2/);
  });

  test("gives each waiting command an answer of its own", async ({ start }) => {
    const world = await start();
    world.model.script = (_, index) => ({ text: `Answer ${index}`, firstChunkMs: 50 });
    const commands = [0, 1, 2].map((index) => world[name].command(`Question ${index}`));
    for (const command of commands) await world.send(command);
    await world.idle();
    expect(world.texts(commands[0])).toEqual(["Answer 0", "Answer 1", "Answer 2"]);
  });

  test("fetches a reply that overtook its mention", async ({ start }) => {
    const world = await start();
    world.model.script = (_, index) => ({ text: `Answer ${index}` });
    const mention = world[name].mention("Delayed", { sentAt: Date.now() - 60_000 });
    await world.send(world[name].reply(mention, "Overtaking"));
    expect(await world.ask(mention)).toEqual(["Answer 0", "Answer 1"]);
    expect(world.lastPrompt()).toContain("Overtaking");
  });

  test("gives a reason for a message that is over an hour late", async ({ start }) => {
    const world = await start();
    const late = world[name].mention("Old", { sentAt: Date.now() - 3_700_000 });
    expect(await world.ask(late)).toEqual([expect.stringContaining("over an hour late")]);
    expect(world.model.calls).toEqual([]);
  });

  test("asks the model after one store call, waiting for neither Redis nor the platform", async ({ start }) => {
    const world = await start();
    const mention = world[name].mention("Warm up");
    await world.ask(mention);
    world[name].disturb(() => ({ delayMs: 60_000 }));
    const { coordinator } = world.instance.bot;
    for (const method in coordinator) coordinator[method] = () => new Promise(() => {});
    world.model.script = { hangAfterChunks: 0 };

    const all = [
      world[name].dm("a"),
      world[name].reply(mention, "b"),
      world[name].command("c"),
      world[name].mention("d"),
    ];
    for (const [index, sent] of all.entries()) {
      world.instance.storeCalls.length = 0;
      await world.send(sent);
      await until(() => world.model.calls.length === index + 2, 5000);
      expect(world.instance.storeCalls.filter((call) => !/save|openLanes|checkLater/.test(call))).toEqual([
        "postgres.accept",
      ]);
    }
  });
});
