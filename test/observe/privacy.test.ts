import { SpanKind, SpanStatusCode } from "@opentelemetry/api";
import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { createLog } from "../../lib/support/log.ts";
import { calls, recorded } from "../support/tools.ts";
import { PLATFORMS, test } from "../support/world.ts";
import { collectSpans } from "./spans.ts";
import { ADMIN_TOKEN, FORBIDDEN, operated } from "./support.ts";

test("a turn is a span, with its model, tool and platform calls under it", async ({ start }) => {
  const spans = collectSpans();
  const world = await start({ agent: { tools: { refund: recorded().tool } } });
  world.model.script = (_, index) => [{ status: 500 }, calls("refund", { order: "A" })][index] ?? {};
  await world.ask(world.slack.mention("Hi"));

  const { reference } = world.logs.find(({ status }) => status === "answered");
  const turn = spans().find(({ attributes }) => attributes["threadline.reference"] === reference);
  expect(turn).toMatchObject({
    name: "turn",
    attributes: { "threadline.status": "answered", "threadline.attempt": 1 },
  });
  const steps = spans().filter(({ parentSpanContext }) => parentSpanContext?.spanId === turn.spanContext().spanId);
  const chat = { "gen_ai.operation.name": "chat", "gen_ai.request.model": "fake" };
  expect(steps.filter(({ name }) => !name.startsWith("deliver"))).toMatchObject([
    {
      name: "chat fake",
      status: { code: SpanStatusCode.ERROR },
      attributes: { "error.type": expect.stringContaining("500") },
    },
    { name: "chat fake", kind: SpanKind.CLIENT, attributes: { ...chat, "gen_ai.usage.input_tokens": 10 } },
    {
      name: "execute_tool refund",
      attributes: { "gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "refund" },
    },
    { attributes: { "gen_ai.provider.name": "openai-compatible", "gen_ai.usage.output_tokens": 2 } },
  ]);
  expect(steps.map(({ name }) => name)).toContain("deliver post");
});

test.for(PLATFORMS)("%s: no log line, span, event or reason holds words or secrets", async (name, { start }) => {
  const spans = collectSpans();
  const thrown = {
    error: (order) => new Error(`No order ${order}\n    at MARK-frame`, { cause: new Error(order) }),
    string: (order) => `No order ${order}`,
    object: (order) => ({ order }),
  };
  const refund = recorded({}, ({ order }) => {
    const make = thrown[order.slice(5)];
    if (make) throw make(order);
    return "MARK-output";
  });
  const env = { MAX_WAIT_MS: "0" };
  const world = await operated(start, {
    env,
    agent: { instructions: "MARK-instructions", tools: { refund: refund.tool } },
  });
  const platform = world[name];
  const secrets = Object.entries({ ...platform.env, ...world.model.env, ADMIN_TOKEN })
    .filter(([variable, value]) => value && /TOKEN|SECRET|API_KEY/.test(variable))
    .map(([, value]) => value);
  const inputs = [...[...Object.keys(thrown), "input"].map((what) => `MARK-${what}`), ["MARK-invalid"]].map(
    (order) => ({ order }),
  );
  const { toolCalls } = calls("refund", ...inputs);
  const steps = [
    { text: "MARK-thought", toolCalls: [...toolCalls, { name: "MARK-tool", input: {} }] },
    { text: "MARK-answer" },
  ];
  world.model.script = (_, index) => steps[index];
  await world.ask(platform.mention("MARK-question"));

  for (const status of [400, 401, 500]) {
    world.model.script = ({ prompt }) => ({ status, errorMessage: `Invalid prompt: ${secrets} ${prompt.slice(-200)}` });
    await world.ask(platform[status === 400 ? "mention" : "dm"]("MARK-private 私の秘密"));
  }
  world.model.script = { text: "MARK-unseen" };
  platform.disturb(() => FORBIDDEN[name]);
  await world.ask(platform.mention("MARK-last"));

  expect(await world.statuses()).toEqual(["answered", "failed", "failed", "failed", "undeliverable"]);
  expect(world.logs.filter(({ message }) => message === "A tool failed")).toHaveLength(4);
  expect(JSON.stringify(world.logs)).toContain("Invalid prompt: [secret]");
  const written = {
    logs: world.logs,
    spans: spans().map(({ name, attributes, events, status }) => ({ name, attributes, events, status })),
    turns: await world.rows(
      sql`select events, reason from threadline.turns where conversation_id like ${`${world.id}/%`}`,
    ),
  };
  for (const [where, entries] of Object.entries(written)) {
    const lines = entries.map((entry) => JSON.stringify(entry));
    expect(lines.length, where).toBeGreaterThan(4);
    expect(
      lines.filter((line) => ["MARK", "秘密", ...secrets].some((marker) => line.includes(marker))),
      where,
    ).toEqual([]);
  }
});

test.for([
  ["with a quote in it", 'se"cret\\value', 'It said se"cret\\value'],
  ["where the message is cut", "hidden-long-value", `${"x ".repeat(496)}hidden-long-value`],
  ["of a workspace", "unrelated", "Sent xoxb-1234-hiddenhidden"],
  ["in a header", "unrelated", "authorization: Bearer hiddenhiddenhidden"],
  ["in an address", "unrelated", "postgres://me:hidden@db.example/x"],
])("a secret %s is blanked", ([, value, message]) => {
  const lines = [];
  createLog("info", { MY_SECRET: value }, (line) => lines.push(line)).error("Failed", { error: new Error(message) });
  expect(JSON.parse(lines[0]).error.message).toContain("[secre");
  expect(lines[0]).not.toMatch(/hidden|value/);
});
