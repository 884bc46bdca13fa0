import { afterEach, describe, expect, test, vi } from "vitest";
import { UnknownOutcome } from "../../lib/contract/errors.ts";
import { createFakeMcp } from "../../testing/mcp/index.ts";
import { deploy, ORIGIN, routeTo } from "./support.ts";

afterEach(() => vi.useRealTimers());

async function setUp(options = {}, headers = {}) {
  const fake = createFakeMcp({ origin: ORIGIN, ...options });
  const routes = { [ORIGIN]: fake.fetch };
  const world = await deploy({ servers: { shop: { url: fake.env.MCP_URL, headers } }, fetch: routeTo(routes) });
  const instance = world.start();
  const turn = await instance.turn();
  await instance.settle();
  fake.requests.length = 0;
  return { fake, routes, instance, ...world, ...turn };
}

const withTool = (run, options = {}) => setUp({ tools: [{ name: "act", run }], ...options });

describe.each([
  ["stateless", ["tools/call", "tools/call"]],
  ["modern", ["tools/call", "tools/call"]],
  ["stateful", ["initialize", "notifications/initialized", "tools/call", "tools/call"]],
])("a %s server", (kind, requests) => {
  test("runs calls with their key, in as few requests as it allows", async () => {
    const { fake, call } = await setUp({ kind });
    expect(await call("shop_look_up_order", { order: "7" })).toBe("Order 7 has shipped.");
    expect(await call("shop_refund_order", { order: "7" })).toBe("Order 7 is refunded.");
    expect(fake.requests).toEqual(requests);
    expect(fake.calls[1]).toMatchObject({ name: "refund_order", input: { order: "7" }, idempotencyKey: "key-1" });
  });
});

test("only a tool marked read-only needs no approval", async () => {
  const { tools } = await setUp({
    tools: [
      { name: "read", title: "Read it", annotations: { readOnlyHint: true } },
      { name: "write", annotations: { title: "Write it", destructiveHint: false } },
      { name: "bare" },
    ],
  });
  expect(tools).toMatchObject({
    shop_read: { title: "Read it", needsApproval: false, metadata: { readOnly: true } },
    shop_write: { title: "Write it", needsApproval: true, metadata: { readOnly: false } },
    shop_bare: { needsApproval: true },
  });
});

test("input is checked against the schema, and a tool with a broken one is not offered", async () => {
  const inputSchema = {
    type: "object",
    properties: { count: { $ref: "#/$defs/count" } },
    required: ["count"],
    $defs: { count: { type: "integer", minimum: 1 } },
  };
  const broken = { type: "object", properties: { count: { $ref: "#/missing" } } };
  const { tools } = await setUp({
    tools: [
      { name: "good", inputSchema },
      { name: "broken", inputSchema: broken },
    ],
  });
  const { validate } = tools.shop_good.inputSchema;
  expect(validate({ count: 2 })).toEqual({ success: true, value: { count: 2 } });
  expect(validate({ count: 0 }).error.message).toContain("#/count: 0 is less than 1");
  expect(validate({}).error.message).toContain('required property "count"');
  expect(validate([]).success).toBe(false);
  expect(Object.keys(tools)).toEqual(["shop_good"]);
});

test("a modern server gets the arguments that it wants in headers", async () => {
  const inputSchema = { type: "object", properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const { fake, call } = await setUp({ kind: "modern", tools: [{ name: "act", inputSchema }] });
  await call("shop_act", { region: "north" });
  expect(Object.fromEntries(fake.calls[0].headers)).toMatchObject({ "mcp-name": "act", "mcp-param-region": "north" });
});

describe("sessions", () => {
  test("belong to one person in one conversation, and are ended when idle", async () => {
    const { fake, instance } = await withTool(() => "ok", { kind: "stateful" });
    for (const who of [["U1"], ["U2"], ["U1"], ["U1", "T2"]]) await (await instance.turn(...who)).call("shop_act");
    const [first, second, again, elsewhere] = fake.calls.map((each) => each.session);
    expect(again).toBe(first);
    expect(fake.sessions).toEqual(new Set([first, second, elsewhere]));
    expect(fake.sessions.size).toBe(3);

    vi.setSystemTime(Date.now() + 31 * 60_000);
    await instance.turn();
    await instance.turn();
    await instance.settle();
    expect(fake.sessions.size).toBe(0);
  });

  test("are replaced when they expire, and the call runs once", async () => {
    const { fake, call } = await withTool(() => "ok", { kind: "stateful" });
    await call("shop_act");
    fake.sessions.clear();
    expect(await call("shop_act")).toBe("ok");
    expect(fake.calls).toHaveLength(2);
  });

  test("are told of a call that was stopped", async () => {
    const stop = new AbortController();
    const { fake, call } = await withTool(() => new Promise(() => stop.abort()), { kind: "stateful" });
    await expect(call("shop_act", {}, stop.signal)).rejects.toThrow(UnknownOutcome);
    expect(fake.requests.at(-1)).toBe("notifications/cancelled");
  });
});

describe("failures", () => {
  const events = (body) => new Response(body, { headers: { "content-type": "text/event-stream" } });

  test.each([
    ["a 502", () => new Response("Bad gateway", { status: 502 })],
    ["a 408", () => new Response(null, { status: 408 })],
    ["a 202", () => new Response(null, { status: 202 })],
    ["a page that is not JSON", () => new Response("<html>")],
    ["a stream that ends early", () => events(": working\n\n")],
    ["a stream that breaks", () => events(new ReadableStream({ pull: (stream) => stream.error(new Error("reset")) }))],
    [
      "an endless response",
      () => new Response(new ReadableStream({ pull: (s) => s.enqueue(new Uint8Array(2 ** 20)) })),
    ],
  ])("%s leaves the outcome unknown, and the call is not sent again", async (_, run) => {
    const { fake, call } = await withTool(run);
    await expect(call("shop_act")).rejects.toThrow(UnknownOutcome);
    expect(fake.requests).toEqual(["tools/call"]);
  });

  test("a lost response leaves the outcome unknown", async () => {
    const { fake, routes, call } = await withTool(() => "ok");
    routes[ORIGIN] = (request) => fake.fetch(request).then(() => Promise.reject(new TypeError("fetch failed")));
    await expect(call("shop_act")).rejects.toThrow(UnknownOutcome);
    expect(fake.calls).toHaveLength(1);
  });

  test("a refusal is an ordinary error", async () => {
    const { fake, routes, call } = await withTool(() => Promise.reject(new Error("No such order")));
    const failure = () => call("shop_act").catch(String);
    expect(await failure()).toBe("Error: No such order");
    fake.tools = [];
    expect(await failure()).toBe("Error: Unknown tool: act");
    routes[ORIGIN] = () => new Response(null, { status: 429 });
    expect(await failure()).toBe("Error: shop did not run the call. HTTP 429");
    delete routes[ORIGIN];
    expect(await failure()).toBe("Error: shop did not run the call. No connection (ECONNREFUSED)");
  });

  test("a credential that the server quotes is blanked", async () => {
    const run = (_, { headers }) => Promise.reject(new Error(`Bad: ${headers.get("authorization")}`));
    const { call } = await setUp({ tools: [{ name: "act", run }] }, { Authorization: "Bearer very-secret-token" });
    await expect(call("shop_act")).rejects.toThrow("Bad: Bearer [secret]");
  });
});

describe("results", () => {
  const text = (value) => ({ type: "text", text: value });
  const data = btoa("abc");

  test.each([
    [{ content: [text("a"), { type: "resource", resource: { uri: "x:1", text: "b" } }] }, "a\nb"],
    [{ content: [] }, "The tool returned nothing."],
    [{ content: [text('{ "n": 1 }')], structuredContent: { n: 1 } }, { n: 1 }],
    [{ structuredContent: { n: 1 } }, { n: 1 }],
    [
      { content: [text("One row")], structuredContent: { n: 1 } },
      { text: "One row", data: { n: 1 } },
    ],
    [{ content: [{ type: "resource_link", name: "Log", uri: "x:log" }] }, "[Link: Log, x:log]"],
    [{ content: [{ type: "hologram" }] }, "[Content of type hologram was left out.]"],
  ])("%j reaches the model as %j", async (result, expected) => {
    const { call } = await withTool(() => result);
    expect(await call("shop_act")).toEqual(expected);
  });

  test("files are attached, with a note in their place", async () => {
    const content = [
      { type: "image", data, mimeType: "image/png" },
      { type: "audio", data, mimeType: "audio/mpeg" },
      { type: "resource", resource: { uri: "file:///a/report.pdf", blob: data, mimeType: "application/pdf" } },
    ];
    const { call, instance, context } = await withTool(() => ({ content }));
    expect((await call("shop_act")).split("\n")).toEqual([
      "[image-1.png (image/png) is attached to the reply. You cannot see it.]",
      "[audio-2.mp3 (audio/mpeg) is attached to the reply.]",
      "[report.pdf (application/pdf) is attached to the reply.]",
    ]);
    expect(instance.files[2]).toEqual({
      name: "report.pdf",
      mimeType: "application/pdf",
      data: Uint8Array.of(97, 98, 99),
    });

    context.attach = () => Promise.reject(new Error("Too large"));
    expect(await call("shop_act")).toContain("[image-1.png (image/png) could not be attached: Too large]");
  });
});
