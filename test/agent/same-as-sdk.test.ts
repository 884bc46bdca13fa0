import { isStepCount, jsonSchema, streamText, tool } from "ai";
import { expect } from "vitest";
import * as z from "zod";
import { png } from "../media/support.ts";
import { ends, modelOf } from "../policy/support.ts";
import { test } from "../support/world.ts";

const meta = (value) => ({ providerMetadata: { test: { value } } });
const block = (type, id, words, end = {}) => [
  { type: `${type}-start`, id, ...meta(`start ${id}`) },
  ...[...words].map((delta) => ({ type: `${type}-delta`, id, delta })),
  { type: `${type}-end`, id, ...end },
];
const call = (toolName, input, more = {}) => ({ type: "tool-call", toolCallId: toolName, toolName, input, ...more });
const result = (toolName, value, more = {}) => ({
  type: "tool-result",
  toolCallId: toolName,
  toolName,
  result: value,
  ...more,
});
const page = (name) => ({ type: "source", sourceType: "url", id: name, url: `https://${name}.example/`, title: name });
const image = (type, size) => ({
  type,
  mediaType: "image/png",
  data: { type: "data", data: png(size) },
  ...meta(type),
});
const SEARCH = call("search", '{"q":"tides"}', { providerExecuted: true });

const tools = {
  lookUp: tool({
    inputSchema: z.object({ z: z.number(), a: z.number() }),
    execute: () => ({ zebra: 1, a: [new Date(0)] }),
  }),
  nothing: tool({ description: "Returns nothing", inputSchema: z.object({}), execute() {} }),
  broken: tool({ inputSchema: z.object({}), execute: () => Promise.reject("It broke") }),
  shot: tool({
    inputSchema: z.object({}),
    execute: () => Buffer.from(png(60)).toString("base64"),
    toModelOutput: ({ output }) => ({
      type: "content",
      value: [{ type: "file", mediaType: "image/png", data: { type: "data", data: output } }],
    }),
  }),
  search: {
    type: "provider",
    id: "test.search",
    args: { depth: 1 },
    isProviderExecuted: true,
    inputSchema: jsonSchema({}),
  },
};

const PARTS = {
  text: block("text", "0", "Let me look. "),
  "text in cited blocks": [
    ...block("text", "0", "It is "),
    ...block("text", "1", "six. ", { citations: [{ source: page("cited") }] }),
    page("cited"),
  ],
  "empty text with metadata": block("text", "0", ""),
  "signed reasoning": block("reasoning", "0", "Hmm.", meta("signature")),
  "reasoning with no words": block("reasoning", "0", "", meta("encrypted")),
  "blocks that interleave": [block("reasoning", "0", "ab"), block("text", "0", "c ")]
    .flatMap((parts) => parts.map((part, index) => [index, part]))
    .sort(([a], [b]) => a - b)
    .map(([, part]) => part),
  sources: [
    page("one"),
    page("two"),
    { type: "source", sourceType: "document", id: "d", mediaType: "application/pdf", title: "Plan" },
  ],
  "a file": [image("file", 80)],
  "a file of reasoning": [image("reasoning-file", 90)],
  "a custom part": [{ type: "custom", kind: "test.compaction", ...meta("kept") }],
  "a provider's tool": [
    SEARCH,
    result("search", { draft: true }, { preliminary: true }),
    result("search", { hits: 2 }, meta("item")),
  ],
  "a provider's tool that failed": [SEARCH, result("search", { code: "busy" }, { isError: true })],
  "a provider's tool that nobody declared": [
    call("mcp.ping", "{}", { providerExecuted: true, dynamic: true }),
    result("mcp.ping", "pong", { dynamic: true }),
  ],
  "streamed input": [
    { type: "tool-input-start", id: "nothing", toolName: "nothing" },
    { type: "tool-input-delta", id: "nothing", delta: "{}" },
    { type: "tool-input-end", id: "nothing" },
    call("nothing", ""),
  ],
  "a call that fails": [call("broken", "{}")],
  "a call that returns an image": [call("shot", "{}", meta("thought signature"))],
  "parts that say nothing": [
    { type: "stream-start", warnings: [] },
    { type: "response-metadata", id: "r" },
    { type: "ping" },
    { type: "raw", rawValue: 1 },
  ],
};

const scripted = (parts) =>
  modelOf("m", (_, index) =>
    index
      ? [...block("text", "0", "Done."), ends(1, 1)]
      : [...parts, call("lookUp", '{"z":1,"a":2}'), ends(1, 1, "tool-calls")],
  );

/** What a request holds beyond the opening prompt, which is the bot's own, and without its cache marks. */
const following = ({ prompt, tools, toolChoice }) =>
  JSON.stringify(
    { tools, toolChoice, steps: prompt.slice(prompt.findIndex(({ role }) => role === "assistant")) },
    (key, value) => (key === "providerOptions" && value?.anthropic ? undefined : value),
  );

test.concurrent.for([
  ...Object.entries(PARTS),
  [
    "all of them",
    Object.values(PARTS)
      .filter((parts) => !parts[0].toolCallId?.startsWith("search"))
      .flat(),
  ],
])(
  "a stream with %s gives the same text, sources, files and next request as streamText",
  async ([, parts], { start }) => {
    const [theirs, ours] = [scripted(parts), scripted(parts)];
    const sdk = streamText({ model: theirs, tools, prompt: "Hi", stopWhen: isStepCount(2) });
    const steps = await sdk.steps;
    // The requests are compared whole, and streamText has no built-in tools.
    const bot = { memory: { tools: false } };
    const world = await start({
      agent: { model: ours, tools, askUser: false },
      bot,
      adapter: { toolDisplay: "hidden" },
    });
    const sent = world.discord.dm("Hi");
    await world.ask(sent);

    expect(following(ours.calls[1])).toBe(following(theirs.calls[1]));
    const { reference } = world.logs.find(({ status }) => status === "answered");
    const trace = await world.instance.bot.trace(reference);
    const chain = trace.parts.find(({ type }) => type === "chain").steps;
    const closing = trace.parts.find(({ type }) => type === "text").text;
    const words = [...chain.flatMap(({ text }) => text ?? []), closing.split("\n\nSources:")[0]];
    expect(words).toEqual(steps.map(({ text }) => text).filter(Boolean));
    const named = ({ url, title }) => url ?? title;
    expect(trace.parts.filter(({ type }) => type === "source").map(named)).toEqual(
      steps.flatMap(({ sources }) => sources).map(named),
    );
    const uploads = world.discord.botMessages(sent).flatMap(({ files }) => files);
    expect(uploads.map(({ data }) => [...data])).toEqual(
      steps.flatMap(({ files }) => files).map(({ uint8Array }) => [...uint8Array]),
    );
  },
);
