import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { DROPPED, STOPPED } from "../../lib/reply/notices.ts";
import { erase } from "../data/support.ts";
import { png } from "../media/support.ts";
import { ADMIN } from "../schedules/support.ts";
import { ASKED, CORRECTION, operator } from "../support/operator.ts";
import { AS_APPROVER, calls, openCards, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";

const signsOn = (platform, sent) => platform.messages(sent).find(({ id }) => id === sent.id).reactions;

const stored = (world) =>
  world.rows(sql`select text, hidden from threadline.messages
    where conversation_id like ${`${world.id}/%`} and role = 'user' order by position`);

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  /** The agent is deciding on its first call. */
  async function working(start, { tool, agent, action = "mention", ...options } = {}) {
    const restart = recorded(tool, ({ order }) => `restarted ${order}`);
    const world = await start({ agent: { tools: { restart: restart.tool }, ...agent }, ...options });
    const platform = world[name];
    const go = operator(world);
    const sent = platform[action](ASKED);
    await world.send(sent);
    await until(() => world.model.calls.length === 1);
    // Nobody can write in Discord's thread before it is there.
    if (name === "discord" && action === "mention")
      await until(() => platform.calls.some((call) => /threads/.test(call.name)));
    async function write(text, as) {
      const reply = platform.reply(sent, text, as);
      await world.send(reply);
      return reply;
    }
    async function end() {
      go();
      await world.idle();
      return world.texts(sent).filter((text) => /^I restarted|Just talk|Reference|pong|dropped|Stopped/m.test(text));
    }
    return { world, platform, sent, write, end, ran: () => restart.runs.map(({ order }) => order) };
  }
  const ONE_ANSWER = [expect.stringContaining("I restarted staging.")];

  test("a correction is read before the side effect, and shares the answer", async ({ start }) => {
    const { world, platform, sent, write, end, ran } = await working(start);
    const correction = await write(CORRECTION);
    await until(() => signsOn(platform, correction).length === 1);
    expect(await end()).toEqual(ONE_ANSWER);
    expect([ran(), await world.statuses(), signsOn(platform, correction)]).toEqual([["staging"], ["answered"], []]);
    const [, second, third] = world.model.calls.map(({ body }) => body.messages);
    expect(third.slice(0, second.length)).toEqual(second);

    await world.ask(platform.reply(sent, "Thanks, and now?"));
    expect(world.lastPrompt()).toMatch(/Restart the service.*staging only.*I restarted staging.*and now/s);
  });

  test("it joins after a tool that only reads, which is not held", async ({ start }) => {
    const { world, write, end, ran } = await working(start, { tool: { metadata: { readOnly: true } } });
    await write(CORRECTION);
    await end();
    expect([ran(), world.model.calls.length, await world.statuses()]).toEqual([["production"], 2, ["answered"]]);
    expect(world.lastPrompt()).toContain(CORRECTION);
  });

  test("it needs no mention where other replies do", async ({ start }) => {
    const { write, end, ran } = await working(start, { channels: { threadReplies: "mentions" } });
    await write(CORRECTION);
    expect([await end(), ran()]).toEqual([ONE_ANSWER, ["staging"]]);
  });

  test("thanks joins the run, holds no call and costs no model call", async ({ start }) => {
    const { world, write, end, ran } = await working(start);
    await write("ok, thanks!");
    expect(await end()).toEqual([expect.stringContaining("I restarted production.")]);
    expect([ran(), world.model.calls.length, await world.statuses()]).toEqual([["production"], 2, ["answered"]]);
  });

  test("no card is shown for a call that it has overtaken", async ({ start }) => {
    const { platform, sent, write, end } = await working(start, { tool: { needsApproval: true } });
    await write(CORRECTION);
    await end();
    expect(openCards(platform, sent)).toMatchObject([{ text: expect.stringContaining("staging") }]);
  });

  test.for([
    ["another person's message", CORRECTION, { user: STRANGER[name], mention: true }, {}],
    [
      "a message for another agent",
      `sales: ${CORRECTION}`,
      {},
      { bot: (tools) => ({ agents: { helper: { tools }, sales: {} } }) },
    ],
    ["a message over the limit", CORRECTION, {}, { env: { USER_MESSAGES_PER_MINUTE: "1" } }],
  ])("%s gets its own turn", async ([, text, as, { bot, ...options }], { start }) => {
    const { world, write, end } = await working(start, {
      ...options,
      bot: bot?.({ restart: recorded({}, ({ order }) => `restarted ${order}`).tool }),
    });
    await write(text, as);
    expect((await end())[0]).toContain("I restarted production.");
    expect(world.model.calls[1].prompt).not.toContain("staging");
    expect(await world.statuses()).toHaveLength(2);
  });

  test("it is read as it was edited, and not at all once deleted", async ({ start }) => {
    const { world, platform, write, end, ran } = await working(start);
    await world.send(platform.remove(await write("Actually, nothing")));
    await world.send(platform.edit(await write("Actually, stagign only"), CORRECTION));
    expect(await end()).toEqual(ONE_ANSWER);
    expect(ran()).toEqual(["staging"]);
  });

  test.for([
    ["is one", "staging", undefined],
    ["does not get past a handler", "production", (thread, message, byDefault) => byDefault(thread, message)],
  ])("an edit of the question %s", async ([, target, onMention], { start }) => {
    const { world, platform, sent, end, ran } = await working(start, { channels: { handlers: { onMention } } });
    await world.send(platform.edit(sent, `${ASKED}. ${CORRECTION}`));
    expect([await end(), ran()]).toEqual([[expect.stringContaining(`I restarted ${target}.`)], [target]]);
  });

  test("a handler rewrites it first, and goes on after the answer", async ({ start }) => {
    const seen = [];
    async function onSubscribedMessage(thread, message, byDefault) {
      seen.push(message.text);
      await byDefault(thread, { ...message, text: message.text.replace("hunter2", "staging") });
      await thread.post("pong");
    }
    const { world, write, end } = await working(start, { channels: { handlers: { onSubscribedMessage } } });
    await write("Actually, hunter2 only");
    expect(await end()).toEqual([...ONE_ANSWER, "pong"]);
    expect(seen).toEqual(["Actually, hunter2 only"]);
    expect(JSON.stringify([world.model.calls, await stored(world)])).not.toContain("hunter2");
  });

  test.for([
    ["answers it", (thread) => thread.post("pong"), "pong"],
    ["throws", () => Promise.reject(new Error("Broken")), "Reference"],
  ])("when a handler %s, the held call goes ahead", async ([, onSubscribedMessage, shown], { start }) => {
    const { world, write, end, ran } = await working(start, { channels: { handlers: { onSubscribedMessage } } });
    await write(CORRECTION);
    expect((await end()).filter((text) => text.includes(shown))).toHaveLength(1);
    expect([ran(), world.model.calls.length]).toEqual([["production"], 2]);
    expect(world.lastPrompt()).not.toContain("staging");
    expect((await stored(world)).at(-1)).toMatchObject({ hidden: true });
  });

  test("its image reaches the model, and a file that cannot be read is named", async ({ start }) => {
    const { world, write, end } = await working(start);
    const files = [
      { name: "a.png", mimeType: "image/png", data: png() },
      { name: "b.bin", mimeType: "application/octet-stream", data: new Uint8Array([0, 1, 2]) },
    ];
    await write(CORRECTION, { files });
    expect(await end()).toEqual([expect.stringMatching(/I restarted staging.*b\.bin.? was not read/s)]);
    expect(JSON.stringify(world.model.calls[1].body)).toContain("image_url");
  });

  test("a command corrects a command, and nothing is left thinking", async ({ start }) => {
    const { world, platform, sent, end, ran } = await working(start, { action: "command" });
    await world.send(platform.command(CORRECTION));
    expect([await end(), ran(), platform.isTyping(sent)]).toEqual([ONE_ANSWER, ["staging"], false]);
    expect(world.texts(sent).filter((text) => !text || /thinking/.test(text))).toEqual([]);
  });

  test("it is answered where stopWhen would have ended the run", async ({ start }) => {
    const stopWhen = ({ steps }) => steps.length === 1;
    const { write, end } = await working(start, { agent: { stopWhen } });
    await write(CORRECTION);
    expect(await end()).toEqual(ONE_ANSWER);
  });

  test("what follows `new` is a new question", async ({ start }) => {
    const { write, end, ran } = await working(start);
    await write("new");
    await write(CORRECTION);
    expect([await end(), ran()]).toEqual([[expect.stringContaining("production"), "Just talk."], ["production"]]);
  });

  test("a sub-agent reads it before its side effect, and then the agent that asked it", async ({ start }) => {
    const restart = recorded({}, ({ order }) => `restarted ${order}`);
    const agents = {
      lead: { agents: ["ops"] },
      ops: { instructions: "OPS", description: "Ops", tools: { restart: restart.tool } },
    };
    const world = await start({ bot: { agents } });
    const { script, go } = pausing("", 0);
    world.model.script = ({ prompt, body }, index) => {
      const result = body.messages.findLast(({ role }) => role === "tool")?.content;
      if (/restarted/.test(result)) return { text: result };
      if (!prompt.includes("OPS"))
        return calls(body.tools.find((each) => /ops/.test(each.function.name)).function.name, { task: ASKED });
      const order = prompt.includes(CORRECTION) ? "staging" : "production";
      return { ...(index === 1 && script), ...calls("restart", { order }) };
    };
    const sent = world[name].dm(ASKED);
    await world.send(sent);
    await until(() => world.model.calls.length === 2);
    await world.send(world[name].dm(CORRECTION));
    go();
    await world.idle();
    expect([restart.runs.map(({ order }) => order), await world.statuses()]).toEqual([["staging"], ["answered"]]);
    expect(world.lastPrompt()).toMatch(/^(?!.*OPS).*staging only/s);
  });

  describe("while a card waits", () => {
    async function approveAfter(start, text, as) {
      const { world, platform, sent, write, end, ran } = await working(start, { tool: { needsApproval: true } });
      await end();
      const written = await write(text, as);
      await world.idle();
      const approve = () => world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
      await approve();
      return { world, platform, written, ran, approve, end, cards: () => openCards(platform, sent) };
    }

    test("a message gets its own turn, and the approved call does not run past it", async ({ start }) => {
      const { world, ran, approve, end, cards } = await approveAfter(start, CORRECTION);
      expect(world.lastPrompt()).toMatch(/do not answer it again.*Just talk.*staging only/s);
      expect([ran(), cards()]).toMatchObject([[], [{ text: expect.stringContaining("staging") }]]);
      await approve();
      expect([ran(), await end()]).toEqual([["staging"], ["Just talk.", ...ONE_ANSWER]]);
    });

    test("once it is deleted, the waiting run has no copy of it", async ({ start }) => {
      const { world, platform, written } = await approveAfter(start, `${CORRECTION}\nmy pet`);
      const copies = () =>
        world.rows(sql`select from threadline.runs
        where conversation_id like ${`${world.id}/%`} and state::text like '%my pet%'`);
      expect(await copies()).toHaveLength(1);
      await world.ask(platform.remove(written));
      expect(await copies()).toEqual([]);
    });

    test("if that turn waited too, the run is told how it ended", async ({ start }) => {
      const { world, platform, sent, write, end } = await working(start, { tool: { needsApproval: true } });
      await end();
      const { script } = world.model;
      world.model.script = ({ body }) =>
        body.messages.at(-1).role === "tool" ? { text: "Staging is up." } : calls("restart", { order: "staging" });
      await write(CORRECTION);
      await world.idle();
      const [first, second] = openCards(platform, sent);
      await world.ask(platform.click(second, "Approve", AS_APPROVER[name]));
      world.model.script = script;
      await world.ask(platform.click(first, "Approve", AS_APPROVER[name]));
      expect(world.lastPrompt()).toContain("You answered it: Staging is up.");
    });

    test("the approval holds if the agent still wants the same call", async ({ start }) => {
      const { ran, cards } = await approveAfter(start, "I hope it is quick");
      expect([ran(), cards()]).toEqual([["production"], []]);
    });

    test("an approved call has the sandbox that prepareStep gave its step", async ({ start }) => {
      const sandbox = { description: "A box" };
      const given = [];
      const execute = (_, { experimental_sandbox }) => given.push(experimental_sandbox) && "restarted it";
      const agent = { prepareStep: () => ({ experimental_sandbox: sandbox }) };
      const { world, platform, sent, end } = await working(start, { agent, tool: { needsApproval: true, execute } });
      await end();
      await world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
      expect(given).toEqual([sandbox]);
    });

    test("the approved call does not run past an edit of the question", async ({ start }) => {
      const { world, platform, sent, end, ran } = await working(start, { tool: { needsApproval: true } });
      await end();
      await world.ask(platform.edit(sent, `${ASKED}. ${CORRECTION}`));
      await world.ask(platform.click(openCards(platform, sent)[0], "Approve", AS_APPROVER[name]));
      expect([ran(), openCards(platform, sent)]).toMatchObject([[], [{ text: expect.stringContaining("staging") }]]);
    });

    test.for([
      ["How long does that take?", false],
      ["Not so fast. Is that safe?", true],
    ])("%j, and then their own Approve, holds the call: %s", async ([text, holds], { start }) => {
      const { world, ran } = await approveAfter(start, text);
      expect([ran(), world.lastPrompt().includes("Not run")]).toEqual([["production"], holds]);
      expect(world.lastPrompt()).toContain(text);
    });

    test("an ok does not overtake the approved call", async ({ start }) => {
      const { world, ran } = await approveAfter(start, "ok");
      expect([ran(), world.model.calls.length]).toEqual([["production"], 3]);
    });

    test("another person's words do not overtake it, and are read afterwards as information", async ({ start }) => {
      const { world, ran } = await approveAfter(start, CORRECTION, { user: STRANGER[name], mention: true });
      expect([ran(), world.model.calls.length]).toEqual([["production"], 3]);
      expect(world.lastPrompt()).toMatch(/no new task.*<earlier-message [^>]*>\n[^\n]*staging only.*Just talk/s);
    });
  });

  test("a stop says that it has dropped the follow-up", async ({ start }) => {
    const { platform, write, end, ran } = await working(start);
    const followUp = await write("And one more thing");
    await write("stop");
    expect(await end()).toEqual([STOPPED, DROPPED]);
    expect([ran(), signsOn(platform, followUp)]).toEqual([[], []]);
  });
});

test("a waiting run keeps no words of an erased person whom its correction quoted", async ({ start }) => {
  const world = await start({ agent: { tools: { restart: recorded({ needsApproval: true }).tool } }, env: ADMIN });
  const { discord } = world;
  const go = operator(world);
  const sent = discord.mention(ASKED);
  await world.send(sent);
  await until(() => world.model.calls.length && discord.calls.some((call) => /threads/.test(call.name)));
  const content = "Production is my pet";
  const quoted = discord.reply(sent, content, { user: STRANGER.discord });
  const place = { channel_id: quoted.channel };
  const extra = {
    type: 19,
    message_reference: { ...place, message_id: quoted.id },
    referenced_message: { ...place, id: quoted.id, author: { id: STRANGER.discord }, content },
  };
  await world.send(discord.reply(sent, CORRECTION, { mention: true, extra }));
  go();
  await world.idle();
  const copies = () =>
    world.rows(
      sql`select from threadline.runs where conversation_id like ${`${world.id}/%`} and state::text like '%my pet%'`,
    );
  expect(await copies()).toHaveLength(1);
  await world.send(quoted);
  await erase(world, `discord:${STRANGER.discord}`);
  expect(await copies()).toEqual([]);
});

test.for(["is erased", "deletes them"])(
  "a waiting run keeps no words of another person who %s",
  async (how, { start }) => {
    const world = await start({ agent: { tools: { restart: recorded({ needsApproval: true }).tool } }, env: ADMIN });
    const { slack } = world;
    const restart = calls("restart", { order: "A" });
    world.model.script = (_, index) => (index === 1 ? { text: "Noted." } : restart);
    const sent = slack.mention(ASKED);
    await world.ask(sent);
    const said = slack.reply(sent, "Production is my pet", { user: STRANGER.slack, mention: true });
    await world.ask(said);
    await world.ask(slack.click(openCards(slack, sent)[0], "Approve"));
    const copies = () =>
      world.rows(
        sql`select from threadline.runs where conversation_id like ${`${world.id}/%`} and state::text like '%my pet%'`,
      );
    expect(await copies()).toHaveLength(1);
    await (how === "is erased" ? erase(world, `slack:${STRANGER.slack}`) : world.ask(slack.remove(said)));
    expect(await copies()).toEqual([]);
  },
);

test("without the right to react, only the sign is missing", async ({ start }) => {
  const world = await start({ agent: { tools: { restart: recorded({}, ({ order }) => `restarted ${order}`).tool } } });
  world.slack.disturb(({ name }) => (name.startsWith("reactions") ? { error: "missing_scope" } : undefined));
  const go = operator(world);
  const sent = world.slack.dm(ASKED);
  await world.send(sent);
  await until(() => world.model.calls.length);
  await world.send(world.slack.dm(CORRECTION));
  go();
  await world.idle();
  expect(world.texts(sent).at(-1)).toContain("I restarted staging.");
  expect(world.logs.filter(({ level }) => level === "warn" || level === "error")).toEqual([]);
});
