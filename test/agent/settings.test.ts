import { hasToolCall, isStepCount, Output, ToolLoopAgent, tool } from "ai";
import { defineBot } from "threadline";
import { slack } from "threadline/slack";
import { describe, expect } from "vitest";
import * as z from "zod";
import { sleep } from "../../lib/support/time.ts";
import { ends, modelOf, says } from "../policy/support.ts";
import { BUILT_IN, openCards, recorded } from "../support/tools.ts";
import { test, until } from "../support/world.ts";

const calling = (toolName, input = { order: "A" }) => ({
  type: "tool-call",
  toolCallId: crypto.randomUUID(),
  toolName,
  input: JSON.stringify(input),
});
const step = (...parts) => [
  ...parts,
  ends(10, 2, parts.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop"),
];
const playing = (...steps) => modelOf("m", (_, index) => step(...[steps[index] ?? steps.at(-1)].flat()));
const lastResult = (model) => model.calls.at(-1).prompt.at(-1).content[0].output.value;
const define = (agent) => defineBot({ agents: { a: agent }, channels: { adapters: { slack: slack() } } });

describe.concurrent.each([
  ["a ToolLoopAgent", (settings) => new ToolLoopAgent(settings)],
  ["a plain agent", (settings) => settings],
])("%s", (_, make) => {
  async function ask(start, settings, options = {}) {
    const world = await start({ agent: make(settings), ...options });
    const sent = world.slack.mention("Hi");
    const texts = await world.ask(sent);
    const click = (label) => world.ask(world.slack.click(openCards(world.slack, sent)[0], label));
    return { world, sent, texts, click, cards: () => openCards(world.slack, sent) };
  }

  test("sends its sampling, reasoning, headers, provider options and instructions", async ({ start }) => {
    const model = playing(says("Hello"));
    const sampling = {
      temperature: 0.3,
      topP: 0.9,
      topK: 5,
      presencePenalty: 1,
      frequencyPenalty: -1,
      seed: 7,
      stopSequences: ["END"],
    };
    const rest = {
      maxOutputTokens: 99,
      reasoning: "high",
      headers: { "x-team": "ops" },
      providerOptions: { test: { tier: 2 } },
    };
    const instructions = [{ role: "system", content: "Be brief.", providerOptions: { test: { keep: true } } }];
    await ask(start, { model, instructions, ...sampling, ...rest });
    expect(model.calls[0]).toMatchObject({ ...sampling, ...rest });
    expect(model.calls[0].prompt[0]).toMatchObject({
      content: expect.stringMatching(/^Be brief\.\n\nYour name/),
      providerOptions: { test: { keep: true } },
    });
  });

  test("lets prepareStep pick each step's model, tools, instructions, messages and context", async ({ start }) => {
    const [first, second] = [playing(calling("refund")), playing(calling("refund"), says("Done."))];
    const refund = recorded();
    const seen = [];
    function prepareStep({ stepNumber, steps, messages, runtimeContext }) {
      seen.push([steps.flatMap(({ toolResults }) => toolResults.map(({ output }) => output)), runtimeContext.count]);
      if (!stepNumber)
        return {
          toolChoice: { type: "tool", toolName: "refund" },
          toolsContext: { refund: { tenant: "b" } },
          runtimeContext: { count: 1 },
        };
      const noted = stepNumber === 1 ? [...messages, { role: "user", content: "A note" }] : undefined;
      return { model: second, activeTools: ["other"], instructions: "New rules.", messages: noted, temperature: 1 };
    }
    const { texts } = await ask(start, {
      model: first,
      tools: { refund: refund.tool, other: recorded().tool },
      prepareStep,
      runtimeContext: { count: 0 },
    });
    expect(texts).toEqual(["Done."]);
    expect(seen).toEqual([
      [[], 0],
      [["refunded A"], 1],
      [["refunded A"], 1],
    ]);
    expect(first.calls[0].toolChoice).toEqual({ type: "tool", toolName: "refund" });
    expect(refund.runs).toMatchObject([{ context: { tenant: "b", idempotencyKey: expect.any(String) } }]);
    expect(second.calls[1]).toMatchObject({ temperature: 1, tools: [{ name: "other" }] });
    expect(JSON.stringify(second.calls[1].prompt)).toMatch(
      /New rules\..*arrive in <message>.*A note.*There is no tool called refund/,
    );
  });

  test("stops at a count of steps with a note, and beyond the default of 20", async ({ start }) => {
    const model = playing(calling("refund"));
    const { texts } = await ask(start, {
      model,
      tools: { refund: recorded({ metadata: { readOnly: true } }).tool },
      stopWhen: isStepCount(22),
    });
    expect([model.calls.length, texts.at(-1)]).toEqual([22, expect.stringContaining("limit on tool steps")]);
  });

  test.for([
    ["stopWhen", { execute: () => "private" }, { stopWhen: hasToolCall("answer") }],
    ["a tool that cannot run", {}, { toolChoice: "required" }],
  ])("ends with what the model said in its last call, by %s", async ([, more, settings], { start }) => {
    const model = playing(calling("answer", { text: "It is 42." }));
    const tools = { answer: tool({ inputSchema: z.object({ text: z.string() }), ...more }) };
    expect([(await ask(start, { model, tools, ...settings })).texts, model.calls.length]).toEqual([["It is 42."], 1]);
  });

  const broken = () => Promise.reject(new Error("down"));
  test.for([
    ["denied", "answer", { toolApproval: { answer: "denied" } }, () => "", /^The answer ends here, and answer did not/],
    ["broken", "answer", {}, broken, /^The answer ends here, and answer did not/],
    ["no answer", "escalate", {}, () => "", /^Done\.$/],
  ])("never shows the input of a last call that is %s", async ([, name, settings, execute, reply], { start }) => {
    const model = playing(calling(name, { text: "Refund issued." }));
    const tools = { [name]: tool({ inputSchema: z.object({ text: z.string() }), execute }) };
    const { texts } = await ask(start, { model, tools, stopWhen: hasToolCall(name), ...settings });
    expect(texts).toEqual([expect.stringMatching(reply)]);
  });

  test("shows an answer that comes in a call after the text of the same step", async ({ start }) => {
    const model = playing([says("Here it is:"), calling("finalAnswer", { text: "42" })]);
    const tools = { finalAnswer: tool({ inputSchema: z.object({ text: z.string() }), execute: () => "" }) };
    const { texts } = await ask(start, { model, tools, stopWhen: hasToolCall("finalAnswer") });
    expect(texts.join("")).toMatch(/^Here it is:\s+42$/);
  });

  test("warns of a toolApproval entry that matches no tool", async ({ start }) => {
    const tools = { refund: recorded().tool };
    const { world } = await ask(start, {
      model: playing(says("Hi")),
      tools,
      toolApproval: { refnud: "user-approval" },
    });
    expect(world.logs).toContainEqual(expect.objectContaining({ level: "warn", rules: ["refnud"] }));
  });

  test("names the setting whose function gives no model", async ({ start }) => {
    const { world } = await ask(start, { model: () => undefined });
    expect(JSON.stringify(world.logs)).toMatch(/agents\.\w+\.model must give/);
  });

  test("shows a card for toolApproval, and goes on from it on another instance", async ({ start }) => {
    const refund = recorded();
    const model = playing(calling("refund"), says("Done."));
    const counts = [];
    const prepareStep = ({ steps }) =>
      void counts.push(steps.map(({ toolResults, usage }) => [toolResults[0].output, usage.inputTokens]));
    const toolApproval = { refund: ({ order }) => (order === "A" ? "user-approval" : undefined) };
    const { world, click, sent } = await ask(start, {
      model,
      tools: { refund: refund.tool },
      toolApproval,
      prepareStep,
    });
    expect(refund.runs).toEqual([]);
    await world.instance.stop();
    await world.start();
    await click("Approve");
    expect([refund.runs.length, world.texts(sent).at(-1), counts]).toEqual([1, "Done.", [[], [["refunded A", 10]]]]);
  });

  test.for([
    [() => ({ type: "denied", reason: "Closed today." }), {}, "denied"],
    [() => "approved", { needsApproval: true }, "runs"],
    [() => undefined, { needsApproval: true }, "asks"],
    [() => Promise.reject(new Error("down")), {}, "asks"],
    [undefined, { requireApproval: true }, "asks"],
    [undefined, { requireApproval: ({ order }) => order === "A" }, "asks"],
    [undefined, { requireApproval: false, needsApprovalFn: async () => true }, "asks"],
    [undefined, { requireApproval: false }, "runs"],
  ])("with toolApproval %s, a tool with %o %s", async ([toolApproval, guard, outcome], { start }) => {
    const refund = recorded(guard);
    const model = playing(calling("refund"), says("Done."));
    const { cards } = await ask(start, { model, tools: { refund: refund.tool }, toolApproval });
    expect([refund.runs.length, cards().length]).toEqual([Number(outcome === "runs"), Number(outcome === "asks")]);
    if (outcome === "denied") expect(lastResult(model)).toContain("Closed today.");
  });

  test("repairs and refines a call's input, and transforms it once", async ({ start }) => {
    const refund = recorded({ inputSchema: z.object({ order: z.string().transform((order) => `#${order}`) }) });
    const repairToolCall = async ({ toolCall }) => ({ ...toolCall, input: '{"order":"7"}' });
    const experimental_refineToolInput = { refund: ({ order }) => ({ order: `${order}!` }) };
    const model = playing(calling("refund", { order: 7 }), says("Done."));
    await ask(start, { model, tools: { refund: refund.tool }, repairToolCall, experimental_refineToolInput });
    expect(refund.runs).toMatchObject([{ order: "#7!" }]);
  });

  test.for([
    ['{"score":3}', '```json\n{\n  "score": 3\n}\n```', { score: 3 }],
    ['{"score":"high"}', expect.stringMatching(/^Sorry/), undefined],
  ])("checks the output %s against its schema", async ([written, shown, value], { start }) => {
    const model = playing(says(written));
    const ended = [];
    const { texts } = await ask(start, {
      model,
      output: Output.object({ schema: z.object({ score: z.number() }) }),
      onEnd: ({ output }) => ended.push(output),
    });
    expect([texts, ended[0], model.calls[0].responseFormat.type]).toEqual([[shown], value, "json"]);
  });

  test("runs calls one at a time, and gives up on one after the agent's time", async ({ start }) => {
    const log = [];
    const slow = recorded(
      {},
      async ({ order }) => log.push(`+${order}`) && sleep(order === "B" ? 5000 : 20).then(() => log.push(`-${order}`)),
    );
    const model = playing([calling("slow"), calling("slow", { order: "B" })], says("Done."));
    const { texts } = await ask(start, {
      model,
      tools: { slow: slow.tool },
      toolCallConcurrency: 1,
      timeout: { toolMs: 1000 },
    });
    expect([log, texts.at(-1)]).toEqual([["+A", "-A", "+B"], expect.stringContaining("not known whether slow")]);
  });

  test("gives prepareCall the request's context as its options", async ({ start }) => {
    const model = playing(says("Hello"));
    const onMention = (thread, message, next, { requestContext }) =>
      requestContext.set("plan", "gold") && next(thread, message);
    const prepareCall = ({ options, ...rest }) => ({
      ...rest,
      instructions: `Plan: ${options.plan}.`,
      seed: undefined,
    });
    await ask(
      start,
      { model, seed: 1, topK: 2, callOptionsSchema: z.object({ plan: z.string() }), prepareCall },
      { channels: { handlers: { onMention } } },
    );
    expect(model.calls[0]).toMatchObject({
      seed: undefined,
      topK: 2,
      prompt: [{ content: expect.stringMatching(/^Plan: gold/) }, {}],
    });
  });

  test("calls its callbacks and its telemetry as the SDK's own loop does", async ({ start }) => {
    const names = [
      "onStart",
      "onStepStart",
      "onLanguageModelCallStart",
      "onLanguageModelCallEnd",
      "onToolExecutionStart",
      "onToolExecutionEnd",
      "onStepEnd",
      "onEnd",
    ];
    const gist = ({
      stepNumber,
      text,
      finishReason,
      usage,
      toolOutput,
      toolResults,
      steps,
      functionId,
      runtimeContext,
      stoppedBy,
    }) =>
      JSON.stringify({
        stepNumber,
        text,
        finishReason,
        functionId,
        runtimeContext,
        stoppedBy,
        tokens: usage?.totalTokens,
        output: toolOutput?.output,
        results: toolResults?.map(({ output }) => output),
        steps: steps?.length,
      });
    function watched() {
      const [own, told] = [[], []];
      const listeners = (log) =>
        Object.fromEntries(names.map((name) => [name, (event) => void log.push(`${name} ${gist(event)}`)]));
      const telemetry = { functionId: "desk", integrations: listeners(told), includeRuntimeContext: { team: true } };
      const tools = { refund: recorded({}, () => ({ at: new Date(0) })).tool };
      const settings = {
        model: playing(calling("refund"), says("Done.")),
        tools,
        telemetry,
        runtimeContext: { team: "ops", key: "secret" },
      };
      return { own, told, settings: { ...settings, ...listeners(own) } };
    }
    const [theirs, ours] = [watched(), watched()];
    await new ToolLoopAgent({ ...theirs.settings, model: strict(theirs.settings.model) })
      .stream({ prompt: "Hi" })
      .then((result) => result.consumeStream());
    await ask(start, ours.settings);
    expect(ours.own).toHaveLength(12);
    expect([ours.own, ours.told]).toEqual([theirs.own, theirs.told]);
  });

  test("keeps words from telemetry that records none, and survives a callback that throws", async ({ start }) => {
    const told = [];
    const hear = (event) => told.push(JSON.stringify(event));
    const integrations = Object.fromEntries(
      [
        "onStart",
        "onStepStart",
        "onLanguageModelCallStart",
        "onLanguageModelCallEnd",
        "onToolExecutionEnd",
        "onStepEnd",
        "onEnd",
      ].map((name) => [name, hear]),
    );
    const model = playing(calling("refund", { order: "SECRET" }), says("SECRET"));
    const settings = {
      model,
      instructions: "SECRET",
      headers: { key: "SECRET" },
      tools: { refund: recorded().tool },
      onStepFinish: () => Promise.reject(new Error("no")),
    };
    const { texts } = await ask(start, {
      ...settings,
      telemetry: { integrations, recordInputs: false, recordOutputs: false },
    });
    expect([texts, told.length, told.join().includes("SECRET")]).toEqual([["SECRET"], 11, false]);
  });

  test("tells onError of a failure, and onAbort of a stop", async ({ start }) => {
    const heard = [];
    const callbacks = {
      onError: ({ error }) => heard.push(error.message),
      onAbort: () => heard.push("abort"),
      onStepError: () => heard.push("step"),
    };
    const model = modelOf("m", (_, index) => (index ? new Promise(() => {}) : Promise.reject(new Error("down"))));
    const { world, sent } = await ask(start, { model, maxRetries: 0, ...callbacks });
    await world.send(world.slack.reply(sent, "Again"));
    await until(() => model.calls.length === 2);
    await world.ask(world.slack.reply(sent, "stop"));
    expect(heard).toEqual(["step", "down", "abort"]);
  });

  test.for([
    [
      { experimental_toolCallers: { refund: ["code"] } },
      /agents\.a\.experimental_toolCallers: cannot be honoured, because/,
    ],
    [{ include: { requestBody: true } }, /agents\.a\.include\.requestBody: cannot be honoured, because/],
    [{ futureSetting: 1 }, /agents\.a\.futureSetting is not a supported option/],
    [{ toolApproval: { refund: "ask" } }, /agents\.a\.toolApproval/],
    [
      { tools: { refund: recorded({ suspendSchema: z.object({}) }).tool } },
      /agents\.a\.tools\.refund\.suspendSchema cannot be honoured/,
    ],
  ])("refuses %o by name", ([settings, message]) => {
    expect(() => define(make({ model: "openai/gpt", ...settings }))).toThrow(message);
  });
});

/** The SDK's own loop wants each block of text opened first. */
const strict = (model) => ({
  ...model,
  async doStream(call) {
    const parts = await Array.fromAsync((await model.doStream(call)).stream);
    return {
      stream: ReadableStream.from(
        parts.flatMap((part) => (part.delta ? [{ type: "text-start", id: "0" }, part] : part)),
      ),
    };
  },
});

test("another framework's agent is refused with the way to use it", () => {
  expect(() => define({ stream() {}, generate() {} })).toThrow(/agents\.a: only a ToolLoopAgent.*thread\.post/);
});

test("a tool from a function is left out if its guard would be ignored", async ({ start }) => {
  const model = playing(says("Hello"));
  const world = await start({ agent: { model, tools: () => ({ refund: recorded({ confirm: true }).tool }) } });
  await world.ask(world.slack.dm("Hi"));
  expect(model.calls[0].tools.map(({ name }) => name)).toEqual(BUILT_IN);
  expect(world.logs.find(({ level }) => level === "error")).toMatchObject({ guards: ["refund.confirm"] });
});

test("a function of the context picks the model, which needs a price under a budget in money", async ({ start }) => {
  const model = ({ thread }) => `openai-compatible/${thread.isDM ? "small" : "large"}`;
  const world = await start({ agent: { model }, env: { USER_USD_PER_DAY: "1", MODEL_PRICES: "small=1/1" } });
  await world.ask(world.slack.dm("Hi"));
  expect(await world.ask(world.slack.mention("Hi"))).toEqual([expect.stringMatching(/^Sorry/)]);
  expect(world.model.calls.map(({ body }) => body.model)).toEqual(["small"]);
});
