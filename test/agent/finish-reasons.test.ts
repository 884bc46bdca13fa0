import { createAnthropic } from "@ai-sdk/anthropic";
import { describe, expect } from "vitest";
import { ends, modelOf, says, usedOf } from "../policy/support.ts";
import { test } from "../support/world.ts";

const ENDED_EARLY = "provider ended this answer early";
const SEARCH = { type: "server_tool_use", id: "srvtoolu_1", name: "web_search", input: {} };

const endsWith = (unified, raw) => ({ ...ends(1000, 100), finishReason: { unified, raw } });
const PAUSE = endsWith("stop", "pause_turn");

function anthropicResponse(text, stop, more = []) {
  const events = [
    { type: "message_start", message: { id: "m", usage: { input_tokens: 1000 } } },
    { type: "content_block_start", index: 0, content_block: { type: "text", text: "" } },
    { type: "content_block_delta", index: 0, delta: { type: "text_delta", text } },
    { type: "content_block_stop", index: 0 },
    ...more,
    { type: "message_delta", delta: stop, usage: { output_tokens: 100 } },
    { type: "message_stop" },
  ];
  return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
}

describe.concurrent("a paused response", () => {
  test("goes back to Anthropic as it is, with its container, and the answer goes on", async ({ start }) => {
    const requests = [];
    const container = { id: "container_1", expires_at: "2100-01-01T00:00:00Z" };
    const searching = [
      { type: "content_block_start", index: 1, content_block: SEARCH },
      { type: "content_block_delta", index: 1, delta: { type: "input_json_delta", partial_json: '{"query":"tides"}' } },
      { type: "content_block_stop", index: 1 },
    ];
    const fetch = async (_url, { body }) =>
      requests.push(JSON.parse(body)) === 1
        ? anthropicResponse("Looking. ", { stop_reason: "pause_turn", container }, searching)
        : anthropicResponse("High tide is at six.", { stop_reason: "end_turn" });
    const anthropic = createAnthropic({ apiKey: "key", fetch });
    const tools = { web_search: anthropic.tools.webSearch_20250305() };
    const world = await start({ agent: { model: anthropic("claude"), tools } });

    const [answer, card] = await world.ask(world.discord.dm("When?"));
    expect([answer, card]).toEqual(["Looking. High tide is at six.", expect.stringContaining("web_search")]);
    const [first, second] = requests;
    const content = [
      { type: "text", text: "Looking. " },
      { ...SEARCH, input: { query: "tides" } },
    ];
    expect(second).toEqual({
      ...first,
      container: "container_1",
      messages: [...first.messages, { role: "assistant", content }],
    });
    expect(await usedOf(world, "user/tokens")).toBe(2200);
  });

  test("keeps its words when what follows has to be tried again", async ({ start }) => {
    const replies = [[PAUSE], [says("One. "), PAUSE], [says("Broken")], [says("Two."), ends(1000, 100)]];
    const world = await start({ agent: { model: modelOf("m", (_, index) => replies[index]) } });
    expect(await world.ask(world.slack.dm("Hi"))).toEqual(["One. Two."]);
  });

  test("that never ends says so", async ({ start }) => {
    const model = modelOf("m", (_, index) => [says(`${index} `), PAUSE]);
    const world = await start({ agent: { model } });
    expect(await world.ask(world.discord.dm("Hi"))).toEqual([
      expect.stringMatching(`^0 1 2 3 4 5\\s+.*${ENDED_EARLY}`),
    ]);
  });
});

test.concurrent.for([
  ["other", "OTHER", true],
  ["other", "LANGUAGE", true],
  ["other", "compaction", true],
  ["other", "insufficient_system_resource", true],
  ["other", "error", true],
  ["tool-calls", "tool_calls", true],
  ["other", "eos", false],
  ["stop", "stop_sequence", false],
])("an answer that ends in %s (%s) is marked as cut: %s", async ([unified, raw, isCut], { start }) => {
  const world = await start({ agent: { model: modelOf("m", () => [says("So far"), endsWith(unified, raw)]) } });
  const [text] = await world.ask(world.discord.dm("Hi"));
  expect([text.startsWith("So far"), text.includes(ENDED_EARLY)]).toEqual([true, isCut]);
});
