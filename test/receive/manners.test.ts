import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { DROPPED } from "../../lib/reply/notices.ts";
import { calls, callThenReport, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const ENDLESS = { text: words(40), hangAfterChunks: 1 };

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  const other = { user: STRANGER[name] };

  async function thread(start, options) {
    const world = await start(options);
    const root = world[name].mention("Opening");
    await world.ask(root);
    /** Returns what the bot adds in response. */
    async function write(text, how) {
      const before = world.texts(root).length;
      return (await world.ask(world[name].reply(root, text, how))).slice(before);
    }
    return { world, root, write };
  }

  test.for(["the same", "another"])(
    "stop, sent to %s instance, ends the answer and what waited behind it",
    async (which, { start }) => {
      const world = await start();
      world.model.script = (_, index) => (index ? { text: "Next." } : ENDLESS);
      const root = world[name].mention("Go on for ever");
      await world.send(root);
      await until(() => world.texts(root).length);
      if (which === "another") await world.start();
      await world.send(world[name].reply(root, "And then more"));
      expect(await world.ask(world[name].reply(root, "Stop!"))).toEqual([
        `${words(40).slice(0, 16)}\n\n_Stopped._`,
        DROPPED,
      ]);
      expect(world.model.calls.map((call) => call.open)).toEqual([false]);
      expect((await world.ask(world[name].reply(root, "stop"))).at(-1)).toBe("There is nothing to stop.");
      expect((await world.ask(world[name].reply(root, "stop the build, please"))).at(-1)).toBe("Next.");
    },
  );

  test("help, new, mute and unmute work as bare words, without the model", async ({ start }) => {
    const { world, write } = await thread(start);
    expect(await write("HELP", { mention: true })).toEqual([expect.stringContaining("`stop`")]);
    expect(await write("mute")).toEqual([expect.stringMatching(/^Muted/)]);
    expect(await write("Said while muted")).toEqual([]);
    expect(world.model.calls).toHaveLength(1);
    expect(await write("Still there?", { mention: true })).toHaveLength(1);
    expect(world.lastPrompt()).toContain("Said while muted");
    await write("unmute");
    await write("new");
    expect(await write("Afresh")).toHaveLength(1);
    expect(world.model.calls.at(-1).body.messages).toHaveLength(2);
  });

  test("once a second person speaks, a message for someone else is context only, and the agent may stay silent", async ({
    start,
  }) => {
    const { world, write } = await thread(start);
    const aside = `<@${STRANGER[name]}> what do you think?`;
    expect(await write(aside)).toHaveLength(1);
    expect(world.lastPrompt()).not.toContain("[no reply]");

    world.model.script = { text: "[no reply]", chunkChars: 2, chunkMs: 5 };
    expect(await write("I think so", other)).toEqual([]);
    expect(world.lastPrompt()).toContain("answer exactly [no reply]");
    expect(await write(`${aside} again`)).toEqual([]);
    expect(world.model.calls).toHaveLength(3);

    world.model.script = { text: "[1] is the source.", chunkChars: 1 };
    expect(await write("Which source?")).toEqual(["[1] is the source."]);
    expect(world.lastPrompt()).toContain("think? again");
  });

  test.for([
    ["all", 1],
    ["mentions", 0],
  ])("threadReplies: %s answers %i of a reply for someone else", async ([threadReplies, count], { start }) => {
    const { world, write } = await thread(start, { channels: { threadReplies } });
    expect(await write(`<@${world[name].userId}> over to you`, other)).toHaveLength(count);
    expect(await write("And you?", { mention: true })).toHaveLength(1);
  });

  test("autoRespond answers new posts and alerts in its channels only", async ({ start }) => {
    const channel = name === "slack" ? "C0ALERTS" : "1200000000000000057";
    const world = await start({ adapter: { autoRespond: [channel] } });
    const all = [
      world[name].say("help", { channel }),
      world[name].say("Disk full", { channel, bot: true }),
      world[name].say("Elsewhere"),
    ];
    for (const sent of all) await world.ask(sent);
    expect(all.map(world.texts)).toEqual([["This is the fake model's answer."], [expect.any(String)], []]);
  });

  test("an allowed bot is answered up to a cap, which a person resets", async ({ start }) => {
    const botId = name === "slack" ? "U0FRIEND" : "1200000000000000058";
    const { write } = await thread(start, { adapter: { allowBots: [botId] }, channels: { maxBotTurns: 2 } });
    const fromBot = () => write("Ping", { bot: true, user: botId, mention: true });
    const answer = [expect.stringContaining("fake model")];
    expect([await fromBot(), await fromBot(), await fromBot(), await fromBot()]).toEqual([
      answer,
      answer,
      [expect.stringContaining("limit")],
      [],
    ]);
    expect(await write("Ping", { bot: true, mention: true })).toEqual([]);
    await write("Carry on");
    expect(await fromBot()).toEqual(answer);
  });

  test.for(["user", "role"])("hand_off notifies the configured %s once, and nobody else", async (kind, { start }) => {
    const id = kind === "user" ? STRANGER[name] : ROLE[name];
    const world = await start({ adapter: { handOff: { [kind]: id }, toolDisplay: "hidden" } });
    world.model.script = callThenReport(
      calls("hand_off", { reason: "Needs <!channel> @everyone" }, { reason: "Twice" }),
    );
    const sent = world[name].mention("call a person");
    await world.ask(sent);
    expect(world[name].botMessages(sent).map(({ notified }) => notified)).toEqual([[id], []]);
  });

  test("onReaction gets people's reactions, and may post", async ({ start }) => {
    const seen = [];
    const onReaction = (own, reaction) => seen.push(reaction) && reaction.added && own.post("Thanks");
    const { world, root } = await thread(start, { channels: { handlers: { onReaction } } });
    const [answer] = world[name].botMessages(root);
    await world.ask(world[name].react(answer, "x"));
    await world.ask(world[name].react(answer, "x", { remove: true }));
    const reaction = { emoji: "x", messageId: answer.id, author: { userId: world[name].userId } };
    expect(seen).toMatchObject([
      { ...reaction, added: true },
      { ...reaction, added: false },
    ]);
    expect(world.texts(root).slice(1)).toEqual(["Thanks"]);
    expect(world.model.calls).toHaveLength(1);
  });
});

test("Slack's stop button ends a running tool's turn, and says what is in doubt", async ({ start }) => {
  const deploy = recorded({}, () => new Promise(() => {}));
  const world = await start({ agent: { tools: { deploy: deploy.tool } } });
  world.model.script = calls("deploy", { order: "A" });
  const root = world.slack.mention("Deploy");
  await world.send(root);
  await until(() => deploy.runs.length);
  await world.ask(world.slack.pressStop(root));
  expect(world.texts(root)).toEqual([
    expect.stringMatching(/^✗ deploy\n\n_Stopped\._\n\nIt is not known whether deploy took effect/),
  ]);
});

test("a stop that was delayed does not end a turn that answers both an earlier and a later message", async ({
  start,
}) => {
  const world = await start();
  const [first, second] = [pausing("The first answer."), pausing("The second answer.")];
  world.model.script = (_, index) => [first, second][index].script;
  const [opening, earlier, stop, later] = ["One", "Two", "stop", "Three"].map((text) => world.slack.dm(text));
  for (const sent of [opening, earlier, later]) await world.send(sent);
  first.go();
  await until(() => world.model.calls.length === 2);
  await world.send(stop);
  const stopped = sql`select from threadline.turns where is_stopped and conversation_id like ${`${world.id}/%`}`;
  expect(await world.rows(stopped)).toEqual([]);
  second.go();
  await world.idle();
  expect(world.texts(stop)[1]).toBe("The second answer.");
});

test("a stop that was delayed does not end the answer to a later message", async ({ start }) => {
  const world = await start();
  world.model.script = { text: words(20), chunkMs: 30 };
  const [stop, later] = [world.slack.dm("stop"), world.slack.dm("A new question")];
  await world.send(later);
  expect((await world.ask(stop))[0]).toBe(words(20));
});
