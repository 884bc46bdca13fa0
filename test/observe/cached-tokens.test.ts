import { expect } from "vitest";
import { tellStory } from "../../cli/operator/tell-story.ts";
import { ends, modelOf, says } from "../policy/support.ts";
import { recorded } from "../support/tools.ts";
import { test } from "../support/world.ts";
import { collectSpans } from "./spans.ts";
import { operated } from "./support.ts";

test("a turn's record, spans and log line say how many tokens came from the cache", async ({ start }) => {
  const spans = collectSpans();
  const call = { type: "tool-call", toolCallId: "c1", toolName: "refund", input: '{"order":"A"}' };
  const steps = [
    [call, ends(2000, 5, "tool-calls", { cacheRead: 300, cacheWrite: 1700 })],
    [{ type: "text-start", id: "0" }, says("Done"), ends(2100, 5, "stop", { cacheRead: 2000 })],
  ];
  const model = modelOf("caching", (_call, index) => steps[index]);
  const world = await operated(start, { agent: { model, tools: { refund: recorded().tool } } });
  const sent = world.slack.mention("Please refund");
  await world.ask(sent);

  const story = await world.why(world.slack.linkTo(sent));
  const totals = { inputTokens: 4100, cachedTokens: 2300 };
  expect(story.turns).toMatchObject([totals]);
  expect(story.turns[0].events.flatMap(({ cachedTokens }) => cachedTokens ?? [])).toEqual([300, 2000]);
  expect(tellStory(story)).toMatch(/4,100 tokens in \(2,300 cached\), 10 out.*2,000 tokens in \(300 cached\), 5 out/s);
  expect(world.logs.find(({ status }) => status === "answered")).toMatchObject(totals);
  const counts = spans().flatMap(({ attributes }) => attributes["gen_ai.usage.cache_read.input_tokens"] ?? []);
  expect(counts).toEqual([300, 2000]);
});
