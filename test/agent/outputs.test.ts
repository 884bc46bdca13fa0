import { createOpenAI } from "@ai-sdk/openai";
import { describe, expect } from "vitest";
import { png } from "../media/support.ts";
import { ends, modelOf, says } from "../policy/support.ts";
import { claude, events, text, toolUse } from "../support/anthropic.ts";
import { AS_APPROVER, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, until } from "../support/world.ts";
import { test } from "../web/support.ts";

const PICTURE = png(200);
const base64 = Buffer.from(PICTURE).toString("base64");
const GENERATED = { type: "file", mediaType: "image/png", data: { type: "data", data: base64 } };
const providerCall = (toolName, more = {}) => ({
  type: "tool-call",
  toolCallId: "p",
  toolName,
  input: "{}",
  providerExecuted: true,
  ...more,
});
const providerResult = (toolName, result) => ({ type: "tool-result", toolCallId: "p", toolName, result });
const page = (url, title) => ({ type: "source", sourceType: "url", id: url, url, title });
const uploads = (platform, sent) => platform.botMessages(sent).flatMap(({ files }) => files);

const found = (name) => ({
  type: "web_search_result",
  url: `https://${name}.example/a`,
  title: name,
  encrypted_content: "e",
});
const cited = (name) => ({ ...found(name), type: "web_search_result_location", cited_text: "…", encrypted_index: "i" });
const SEARCHED = events([
  text("I will search."),
  [
    { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} },
    { type: "input_json_delta", partial_json: '{"query":"tides"}' },
  ],
  [{ type: "web_search_tool_result", tool_use_id: "srvtoolu_1", content: ["harbour", "unused", "almanac"].map(found) }],
  text("High tide is "),
  text("at six", [cited("harbour"), cited("almanac")]),
  text("."),
]);
const searching = () => {
  const { model, tools } = claude(() => SEARCHED);
  return { model, tools: { web_search: tools.webSearch_20250305() } };
};

describe.concurrent.each(PLATFORMS)("on %s", (name) => {
  test("an answer links the pages that it cites, and shows the search as progress", async ({ start }) => {
    const world = await start({ agent: searching() });
    const sent = world[name].mention("When?");
    const shown = (await world.ask(sent)).join("\n");
    expect(shown).toContain("I will search.\n\nHigh tide is at six.");
    expect(shown.match(/https:[\w./]+/g)).toEqual(["https://harbour.example/a", "https://almanac.example/a"]);
    const tasks = world[name].botMessages(sent).flatMap(({ tasks = [] }) => tasks);
    if (name === "slack") expect(tasks).toMatchObject([{ title: "web_search", status: "complete" }]);
    else expect(shown).toMatch(/web_search[\s\S]*Done/);
  });

  test.for([
    ["a file", [GENERATED]],
    [
      "an image tool's result",
      [providerCall("image_generation"), providerResult("image_generation", { result: base64 })],
    ],
  ])("%s with no words is one call and one upload", async ([, parts], { start }) => {
    const model = modelOf("m", (_, index) => [...(index ? [says("Yes.")] : parts), ends(1, 1)]);
    const world = await start({ agent: { model } });
    const sent = world[name].dm("Draw it");
    await world.ask(sent);
    expect(uploads(world[name], sent)).toMatchObject([{ name: "image-1.png", data: new Uint8Array(PICTURE) }]);
    expect([model.calls.length, await world.statuses()]).toEqual([1, ["answered"]]);
    await world.ask(world[name].dm("Did you?"));
    expect(JSON.stringify(model.calls[1].prompt)).toContain("I sent image-1.png");
  });

  test("a call that the provider asks about runs only after Approve, and is never approved twice", async ({
    start,
  }) => {
    const asks = [
      providerCall("mcp.deploy", { dynamic: true }),
      { type: "tool-approval-request", approvalId: "a1", toolCallId: "p" },
    ];
    const replies = [[...asks, ends(1, 1)], [says("Deploy")], [says("It may have run."), ends(1, 1)]];
    const model = modelOf("m", (_, index) => replies[index]);
    const world = await start({ agent: { model } });
    const sent = world[name].mention("Deploy");
    await world.ask(sent);
    expect(model.calls).toHaveLength(1);
    await world.ask(world[name].click(openCards(world[name], sent)[0], "Approve", AS_APPROVER[name]));
    const [, approving, again] = model.calls.map(({ prompt }) => prompt.at(-1).content);
    expect(approving).toEqual([{ type: "tool-approval-response", approvalId: "a1", approved: true }]);
    expect(again).toMatchObject([{ output: { value: expect.stringContaining("is not known") } }]);
    expect(world.texts(sent).join()).toContain("It is not known whether mcp.deploy took effect");
  });
});

test("web chat and the trace have every source, the provider's call and the files", async ({ open }) => {
  const world = await open({ agent: searching() });
  const { reply, statistics } = await world.admin.call("POST", "/api/chat", { message: "When?" });
  const sources = reply.parts.filter(({ type }) => type === "source");
  expect(sources.map(({ title, isCited }) => [title, isCited])).toEqual([
    ["harbour", true],
    ["unused", false],
    ["almanac", true],
  ]);
  const [step] = reply.parts.find(({ type }) => type === "chain").steps;
  expect(step).toMatchObject({ toolName: "web_search", status: "done" });
  expect(await world.instance.bot.toolCall(step.id)).toMatchObject({ input: { query: "tides" } });
  expect(statistics).toMatchObject({ inputTokens: 1000, cachedTokens: 900 });

  const drawing = await open({ agent: { model: modelOf("m", () => [GENERATED, ends(1, 1)]) } });
  const drawn = await drawing.admin.call("POST", "/api/chat", { message: "Draw" });
  expect(drawn.reply).toMatchObject({
    status: "completed",
    artifacts: [{ name: "image-1.png", mimeType: "image/png" }],
  });
});

test("a page's title and address stay text", async ({ start }) => {
  const sources = [
    page("https://a.example/x_(y)", "](https://evil.example) <!channel> @everyone `x`\n# Big"),
    page("javascript:alert(1)", "Run"),
  ];
  const world = await start({ agent: { model: modelOf("m", () => [...sources, says("See."), ends(1, 1)]) } });
  expect(await world.ask(world.discord.dm("Hi"))).toEqual([
    "See.\n\nSources:\n1. [(https evil.example) !channel ＠everyone x # Big](https://a.example/x_%28y%29)",
  ]);
});

describe("a file in OpenAI's container", () => {
  const citation = { type: "container_file_citation", fileId: "cfile_1", containerId: "cntr_1" };
  const source = {
    type: "source",
    sourceType: "document",
    id: "s",
    mediaType: "text/plain",
    title: "sums.csv",
    filename: "sums.csv",
    providerMetadata: { openai: citation },
  };
  const agent = () => ({
    model: modelOf("m", () => [says("[Get it](sandbox:/mnt/data/sums.csv)"), source, source, ends(1, 1)]),
  });

  test("is uploaded once, and its dead link is removed", async ({ start }) => {
    const world = await start({
      agent: agent(),
      env: { OPENAI_API_KEY: "key", OPENAI_BASE_URL: "http://127.0.0.1:1/model/v1" },
    });
    world.model.fetch = async ({ url }) =>
      new Response(url.endsWith("/containers/cntr_1/files/cfile_1/content") ? "1,2" : null);
    const sent = world.discord.dm("Sum");
    expect((await world.ask(sent))[0]).toBe("Get it");
    expect(uploads(world.discord, sent).map(({ name, data }) => [name, Buffer.from(data).toString()])).toEqual([
      ["sums.csv", "1,2"],
    ]);
  });

  test("that cannot be fetched is named as missing", async ({ start }) => {
    const world = await start({ agent: agent() });
    expect(await world.ask(world.discord.dm("Sum"))).toEqual([
      expect.stringMatching(/^Get it\n\nA file that the model made could not be attached/),
    ]);
  });
});

test("OpenAI's commentary and its answer are two paragraphs", async ({ start }) => {
  const message = (id, delta) => [
    { type: "text-start", id, providerMetadata: { openai: { itemId: id } } },
    { type: "text-delta", id, delta },
  ];
  const world = await start({
    agent: { model: modelOf("m", () => [...message("a", "Checking."), ...message("b", "Yes."), ends(1, 1)]) },
  });
  expect(await world.ask(world.slack.dm("Hi"))).toEqual(["Checking.\n\nYes."]);
});

test("Anthropic's code goes on in its container after it has called one of our tools, also across an approval", async ({
  start,
}) => {
  const caller = { type: "code_execution_20250825", tool_id: "srvtoolu_1" };
  const running = [
    { type: "server_tool_use", id: "srvtoolu_1", name: "code_execution", input: {} },
    { type: "input_json_delta", partial_json: '{"code":"refund()"}' },
  ];
  const ran = [
    {
      type: "code_execution_tool_result",
      tool_use_id: "srvtoolu_1",
      content: { type: "code_execution_result", stdout: "ok", stderr: "", return_code: 0, content: [] },
    },
  ];
  const container = { id: "container_1", expires_at: "2100-01-01T00:00:00Z" };
  const { model, tools, requests } = claude((_, index) =>
    index
      ? events([ran, text("Refunded.")])
      : events([running, toolUse("refund", { order: "A" }, { caller })], { container }),
  );
  const refund = recorded({ needsApproval: true });
  const world = await start({
    agent: { model, tools: { code_execution: tools.codeExecution_20250825(), refund: refund.tool } },
  });
  const sent = world.slack.mention("Refund A");
  await world.ask(sent);
  await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
  expect(requests.map((request) => request.container)).toEqual([undefined, "container_1"]);
  expect(requests[1].messages.at(-1).content).toEqual([
    { type: "tool_result", tool_use_id: expect.any(String), content: "refunded A" },
  ]);
  expect(world.texts(sent).at(-1)).toBe("Refunded.");
});

test.for([
  ["always", true],
  ["never", false],
])("with OpenAI's MCP tool and requireApproval %s, store is %s", async ([requireApproval, store], { start }) => {
  const bodies = [];
  const openai = createOpenAI({
    apiKey: "key",
    fetch: async (_url, { body }) => bodies.push(JSON.parse(body)) && new Response(null, { status: 401 }),
  });
  const tools = { mcp: openai.tools.mcp({ serverLabel: "s", serverUrl: "https://mcp.example", requireApproval }) };
  const world = await start({ agent: { model: openai("gpt"), tools } });
  await world.send(world.slack.dm("Hi"));
  expect((await until(() => bodies[0])).store).toBe(store);
});
