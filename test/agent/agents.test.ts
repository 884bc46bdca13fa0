import { describe, expect } from "vitest";
import {
  AS_APPROVER,
  BUILT_IN,
  calls,
  callThenReport,
  offered,
  openCards,
  ROLE,
  recorded,
  STRANGER,
} from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

const whoAnswered = (world) => /^I am (\w+)/.exec(world.lastPrompt())[1];
const agent = (name, options) => ({ instructions: `I am ${name}`, ...options });

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("an agent is chosen by name, then by pin, then by channel, and otherwise the first", async ({ start }) => {
    const channel = name === "slack" ? "C0BILLING" : "1200000000000000055";
    const agents = {
      general: agent("general"),
      billing: agent("billing", { channels: [channel], everywhere: true }),
      ops: agent("ops", { name: "On Call" }),
    };
    const world = await start({ bot: { agents } });
    const who = (sent) => world.ask(sent).then(() => whoAnswered(world));
    const root = world[name].mention("Hello", { channel });
    const reply = (text) => world[name].reply(root, text);

    expect(await who(world[name].mention("note: not an agent"))).toBe("general");
    expect(await who(world[name].mention("Billing: my invoice"))).toBe("billing");
    expect(await who(root)).toBe("billing");
    expect((await world.ask(reply("pin ops"))).at(-1)).toBe("On Call answers here from now on.");
    expect([await who(reply("More")), await who(reply("general: you")), await who(reply("on call: you"))]).toEqual([
      "ops",
      "general",
      "ops",
    ]);
    await world.ask(reply("unpin"));
    expect(await who(reply("More"))).toBe("billing");
  });

  test("an agent that lists its channels is neither named, pinned, listed nor asked elsewhere", async ({ start }) => {
    const channel = name === "slack" ? "C0SALES" : "1200000000000000055";
    const sales = agent("sales", { channels: [channel] });
    const world = await start({ bot: { agents: { sales, general: agent("general", { agents: ["sales"] }) } } });
    const platform = world[name];
    const says = async (sent) => (await world.ask(sent)).at(-1);
    const who = (sent) => world.ask(sent).then(() => whoAnswered(world));
    for (const ask of [platform.mention, platform.dm]) {
      expect(await who(ask("Sales: down 10%, is it the checkout bug?"))).toBe("general");
      expect(offered(world)).not.toContain("ask_sales");
    }
    expect(await says(platform.mention("pin sales"))).toBe("That agent works only in other channels.");
    expect(await says(platform.mention("help"))).not.toContain("`sales`");
    expect(await who(platform.mention("general: hello", { channel }))).toBe("general");
    expect(offered(world)).toContain("ask_sales");
    // On Discord, a thread that people have started is a channel of its own.
    expect(await who(platform.reply(platform.say("Figures", { channel }), "Well?", { mention: true }))).toBe("sales");

    await world.start({ agents: { sales } });
    expect(await says(platform.mention("Hello"))).toContain("works only in other channels");
    expect((await world.statuses()).at(-1)).toBe("refused");
  });

  test("a sub-agent's approval reaches the right run, and its trace is nested", async ({ start }) => {
    const refund = recorded({ needsApproval: true });
    const agents = {
      front: agent("front", { agents: ["billing"] }),
      billing: agent("billing", { tools: { refund: refund.tool } }),
    };
    const world = await start({ bot: { agents } });
    const delegate = callThenReport(calls("ask_billing", { task: "call A" }, { task: "call B" }));
    const refunds = (call) => callThenReport(calls("refund", { order: /call (\w)/.exec(call.prompt)[1] }))(call);
    world.model.script = (call) => (call.prompt.startsWith("I am front") ? delegate : refunds)(call);
    const sent = world[name].mention("call for both, private detail");
    await world.ask(sent);
    expect(world.lastPrompt()).not.toContain("private detail");

    const click = (order, label) =>
      world.ask(
        world[name].click(
          openCards(world[name], sent).find(({ text }) => text.includes(`"${order}"`)),
          label,
          AS_APPROVER[name],
        ),
      );
    await click("B", "Approve");
    await click("A", "Deny");
    expect(refund.runs).toMatchObject([{ order: "B" }]);
    expect(world.texts(sent).at(-1)).toMatch(/Result: Result: Not run.* \| Result: refunded B$/);

    const reference = world.logs.findLast(({ status }) => status === "answered").reference;
    const { parts } = await world.instance.bot.trace(reference);
    const nested = parts.filter(({ type }) => type === "subagent");
    expect(nested.map((part) => part.parts.find(({ type }) => type === "confirmation").status)).toEqual([
      "denied",
      "approved",
    ]);
  });

  test("rules remove tools, and limit them to roles and channels", async ({ start }) => {
    const channel = name === "slack" ? "C0OPS" : "1200000000000000056";
    const { tool, runs } = recorded();
    const toolRules = { "db_*": false, db_read: true, deploy: { roles: [ROLE[name]] }, page: { channels: [channel] } };
    const tools = { db_read: tool, db_drop: tool, deploy: tool, page: tool };
    const world = await start({ agent: { tools, toolRules, askUser: false } });
    const toolsFor = (options) => world.ask(world[name].mention("Hi", options)).then(() => offered(world));
    expect(await toolsFor({ user: STRANGER[name], roles: [ROLE[name]] })).toEqual(["db_read", "deploy", ...BUILT_IN]);
    expect(await toolsFor({ channel })).toEqual(["db_read", "page", ...BUILT_IN]);

    world.model.script = callThenReport(calls("deploy", { order: "A" }));
    expect((await world.ask(world[name].mention("call it"))).at(-1)).toContain("There is no tool called deploy");
    expect(runs).toEqual([]);
  });
});

test("two bots on the same stores keep apart", async ({ start }) => {
  const [first, second] = [await start(), await start()];
  const twin = await first.start({ id: second.id });
  const [one] = first.instances;
  await first.ask(first.slack.dm("For the first alone"), { to: one });
  const both = first.slack.dm("For both");
  await first.send(both, { to: twin });
  await until(() => first.model.calls.length === 2);
  expect(first.lastPrompt()).not.toContain("first alone");
  await first.ask(both, { to: one });
  expect(first.model.calls).toHaveLength(3);
  const { reference } = first.logs.find(({ status }) => status === "answered");
  expect(await twin.bot.trace(reference)).toBeUndefined();
});

test("a trace has the reply's parts and status, and a call's detail is fetched by its id", async ({ start }) => {
  const usage = { inputTokens: { total: 250 }, outputTokens: { total: 10 } };
  const finish = { type: "finish", finishReason: { unified: "stop", raw: "stop" }, usage };
  const delta = (type, text) => ({ type: `${type}-delta`, id: "0", delta: text });
  const steps = [
    [
      delta("reasoning", "Hmm."),
      delta("text", "Running."),
      { type: "tool-call", toolCallId: "c", toolName: "shell", input: '{"order":"a","command":"ls"}' },
    ],
    [delta("text", "Two files.")],
  ];
  const model = {
    specificationVersion: "v4",
    provider: "test",
    doStream: async () => ({ stream: ReadableStream.from([...steps.shift(), finish]) }),
  };
  const statuses = [];
  const status = async ({ bot, reference }) => statuses.push((await bot.trace(reference)).status);
  const shell = recorded({}, (_, context) => status(context).then(() => "a b"));
  const instructions = (context) => status(context).then(() => "Help.");
  const world = await start({ agent: { model, instructions, tools: { shell: shell.tool }, contextWindow: 1000 } });
  await world.ask(world.discord.dm("List them"));

  const { bot, reference, idempotencyKey: id, requester } = shell.runs[0].context;
  expect(statuses).toEqual(["pending", "streaming"]);
  expect(await bot.trace(reference)).toEqual({
    reference,
    status: "completed",
    agent: "helper",
    artifacts: [],
    parts: [
      { type: "user_message", text: "List them", sender: requester.name },
      { type: "reasoning", text: "Hmm.", state: "completed" },
      {
        type: "chain",
        steps: [
          { type: "text", text: "Running." },
          { type: "tool", id, toolName: "shell", displayName: "shell", status: "done" },
        ],
      },
      { type: "terminal", id, command: "ls", output: "a b" },
      { type: "text", text: "Two files." },
      { type: "context", inputTokens: 500, outputTokens: 20, windowShare: 0.25 },
    ],
  });
  expect(await bot.toolCall(id)).toMatchObject({ input: { command: "ls" }, output: { value: "a b" }, raw: "a b" });
});

test.for([
  [calls("ask_user", { question: "Which?" }), "waiting_for_user", "ask_user_question"],
  [{ status: 401 }, "error", "error"],
])("a trace after %j is %s", async ([script, status, type], { start }) => {
  const world = await start({ agent: { askUser: true } });
  world.model.script = script;
  await world.ask(world.slack.dm("Hi"));
  const { reference } = await until(() => world.logs.find(({ message }) => message === "The turn ended"));
  expect(await world.instance.bot.trace(reference)).toMatchObject({
    status,
    parts: expect.arrayContaining([expect.objectContaining({ type })]),
  });
});
