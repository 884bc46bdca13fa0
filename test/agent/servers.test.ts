import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, streamText } from "ai";
import * as fc from "fast-check";
import { describe, expect, vi } from "vitest";
import { readEnvironment } from "../../lib/config/environment.ts";
import { loadModel, transcriberLoader } from "../../lib/model/load.ts";
import { ANTHROPIC, CHAT, GATEWAY, GOOGLE, OPENAI } from "../support/provider-streams.ts";
import { test } from "../support/world.ts";

const baseURL = "http://127.0.0.1:1/v1";
const environment = readEnvironment({
  ANTHROPIC_API_KEY: "key",
  OPENAI_API_KEY: "key",
  GOOGLE_GENERATIVE_AI_API_KEY: "key",
  AI_GATEWAY_API_KEY: "key",
  OPENAI_COMPATIBLE_BASE_URL: baseURL,
});
const COMPATIBLE = "openai-compatible/any";

const streamOf = (events) => new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
const refusal = (message, status = 400) => Response.json({ error: { message } }, { status });
const text = (words) => ({ type: "text", text: words });
const user = (words) => ({ role: "user", content: [text(words)] });
const assistant = (...content) => ({ role: "assistant", content });
const thought = { type: "reasoning", text: "I should look." };
const toolCall = (toolCallId = "c1") => ({ type: "tool-call", toolCallId, toolName: "look", input: {} });
const result = (output = { type: "text", value: "Found" }, toolCallId = "c1") => ({
  role: "tool",
  content: [{ type: "tool-result", toolCallId, toolName: "look", output }],
});
const PIXELS = "iVBORw0KGgoAAAANSUhEUg==";
const screenshot = {
  type: "content",
  value: [text("The page"), { type: "file", mediaType: "image/png", data: { type: "data", data: PIXELS } }],
};

/** A model whose server answers each request with what `judge` returns, or else with `events`. */
async function served(model, judge = () => {}, events = CHAT, watch = undefined) {
  const bodies = [];
  const headers = [];
  const fetch = async (_, init) => {
    headers.push(new Headers(init.headers));
    bodies.push(JSON.parse(init.body));
    return judge(bodies.at(-1)) ?? streamOf(events);
  };
  const given = typeof model === "function" ? model(fetch) : model;
  const loaded = await loadModel(given, environment, fetch, "MODEL", watch);
  const parts = async (prompt, more) => Array.fromAsync((await loaded.doStream({ prompt, ...more })).stream);
  const ask = async (prompt, more) =>
    (await parts(prompt, more)).map((part) => (part.type === "text-delta" ? part.delta : "")).join("");
  return { loaded, bodies, headers, parts, ask };
}

const ownObject = (fetch) => createOpenAICompatible({ name: "mine", baseURL, fetch })("any");

describe("OpenAI stores nothing", () => {
  test.for([
    ["by name", "openai/gpt-6-sol"],
    ["as an object", (fetch) => createOpenAI({ apiKey: "key", fetch })("gpt-6-sol")],
  ])("%s, and its reasoning goes back encrypted", async ([, model]) => {
    const { ask, bodies } = await served(model, undefined, OPENAI);
    const providerOptions = { openai: { itemId: "rs_1", reasoningEncryptedContent: "sealed" } };
    await ask([user("Hi"), assistant({ ...thought, providerOptions }, toolCall()), result()]);
    expect(bodies).toMatchObject([{ store: false, include: ["reasoning.encrypted_content"] }]);
    expect(bodies[0].input[1]).toMatchObject({ type: "reasoning", encrypted_content: "sealed" });
  });

  test("through the Gateway, beside the caller's other options", async () => {
    const { ask, bodies } = await served("gateway/openai/gpt-6-sol", undefined, GATEWAY);
    await ask([user("Hi")], { providerOptions: { openai: { user: "u" }, gateway: { order: ["openai"] } } });
    expect(bodies[0].providerOptions).toEqual({ openai: { user: "u", store: false }, gateway: { order: ["openai"] } });
  });

  test.for([
    [{ store: true }, true],
    [{ conversation: "conv_1" }, undefined],
  ])("unless the caller says %j", async ([openai, store]) => {
    const { ask, bodies } = await served("openai/gpt-6-sol", undefined, OPENAI);
    await ask([user("Hi")], { providerOptions: { openai } });
    expect(bodies[0].store).toBe(store);
  });
});

test("a name of Anthropic's is spelt the Gateway's way there, and keeps its own for prices", async () => {
  const { ask, headers, loaded } = await served("gateway/anthropic/claude-sonnet-5-5", undefined, GATEWAY);
  await ask([user("Hi")]);
  expect(headers[0].get("ai-language-model-id")).toBe("anthropic/claude-sonnet-5.5");
  expect(loaded.modelId).toBe("anthropic/claude-sonnet-5-5");
});

test("a transcription server with no key is not sent OpenAI's", async ({ onTestFinished }) => {
  vi.stubEnv("OPENAI_API_KEY", "not-for-others");
  onTestFinished(() => vi.unstubAllEnvs());
  const fetch = vi.fn(async () => Response.json({ text: "Hello" }));
  const model = await transcriberLoader("MODEL", "openai-compatible/whisper-1", environment, fetch)();
  expect((await model.doGenerate({ audio: Uint8Array.of(1), mediaType: "audio/wav" })).text).toBe("Hello");
  const [[, { headers, body }]] = fetch.mock.calls;
  expect([new Headers(headers).has("authorization"), body.get("response_format")]).toEqual([false, "json"]);
});

describe.each([
  ["a name", COMPATIBLE],
  ["an object", ownObject],
])("reasoning after a tool call, for %s", (_, model) => {
  const prompt = [user("Note"), user("Hi"), assistant(thought, toolCall()), result()];
  const hasReasoning = ({ messages }) => messages.some((message) => "reasoning_content" in message);

  test.for([
    ["Groq", () => refusal("'messages.2' : for 'role:assistant' property 'reasoning_content' is unsupported"), 2],
    ["Cerebras", () => Response.json({ message: "property 'reasoning_content' is unsupported" }, { status: 400 }), 2],
    ["a server that gives no reason", () => new Response("", { status: 422 }), 3],
  ])("is left out for %s, and from the start in later calls", async ([, refuse, requests]) => {
    const { ask, bodies } = await served(model, (body) => (hasReasoning(body) ? refuse() : undefined));
    expect([await ask(prompt), bodies.length]).toEqual(["Hello", requests]);
    expect([await ask(prompt), bodies.length]).toEqual(["Hello", requests + 1]);
    expect(bodies.at(-1).messages.map(({ role }) => role)).toEqual(["user", "user", "assistant", "tool"]);
  });

  test("goes back to a server that needs it, also for a step that had none", async () => {
    const { ask, bodies } = await served(model, ({ messages }) =>
      messages.some((message) => message.tool_calls && !message.reasoning_content)
        ? refusal("The `reasoning_content` in the thinking mode must be passed back to the API.")
        : undefined,
    );
    expect([await ask(prompt), bodies.length]).toEqual(["Hello", 1]);
    expect(await ask([...prompt, assistant(toolCall("c2")), result(undefined, "c2")])).toBe("Hello");
    expect(bodies.at(-1).messages[2].reasoning_content).toBe(thought.text);
  });

  test("comes back when the server that refused it starts to need it", async () => {
    let needsIt = false;
    const { ask, bodies } = await served(model, (body) =>
      hasReasoning(body) === needsIt
        ? undefined
        : refusal(needsIt ? "Missing `reasoning_content` field" : "reasoning_content is unsupported"),
    );
    await ask(prompt);
    needsIt = true;
    expect([await ask(prompt), bodies.at(-1).messages[2].reasoning_content]).toEqual(["Hello", thought.text]);
  });
});

describe("a server that wants roles to alternate", () => {
  const isRepeated = ({ messages }) =>
    messages.some(({ role }, index) => role !== "tool" && role === messages[index - 1]?.role);
  const ALTERNATE = "Conversation roles must alternate user/assistant/user/assistant/...";

  test.for([
    ["with a 400", () => refusal(ALTERNATE)],
    ["with a 500", () => refusal(ALTERNATE, 500)],
    ["in its stream", () => streamOf([{ error: { message: ALTERNATE } }])],
    ["in words of its own", () => refusal("Bad sequence")],
  ])("and says so %s gets every word", async ([, refuse]) => {
    const { ask, bodies } = await served(COMPATIBLE, (body) => (isRepeated(body) ? refuse() : undefined));
    const system = (content) => ({ role: "system", content });
    const prompt = [system("S1"), system("S2"), assistant(text("A1")), assistant(text("A2")), user("U1")];
    prompt.push(system("S3"), user("U2"));
    expect([await ask(prompt), await ask(prompt), bodies.length]).toEqual(["Hello", "Hello", 3]);
    expect(bodies.at(-1).messages.map(({ role, content }) => [role, content])).toEqual([
      ["system", "S1\n\nS2"],
      ["user", "…"],
      ["assistant", "A1\n\nA2"],
      ["user", "U1\n\nS3\n\nU2"],
    ]);
  });

  test("and has no system role gets the instructions in the first message", async () => {
    const { ask, bodies } = await served(COMPATIBLE, ({ messages }) =>
      messages[0].role === "system" ? refusal("System role not supported") : undefined,
    );
    await ask([{ role: "system", content: "Be brief." }, user("Hi")]);
    expect(bodies.at(-1).messages).toEqual([{ role: "user", content: "Be brief.\n\nHi" }]);
  });

  test("keeps the thread's earlier messages", async ({ start }) => {
    const world = await start();
    world.model.script = ({ body }) => (isRepeated(body) ? { status: 400, errorMessage: ALTERNATE } : {});
    await world.ask(world.slack.reply(world.slack.say("The heron is late"), "Why?", { mention: true }));
    expect(await world.statuses()).toEqual(["answered"]);
    expect(world.lastPrompt()).toMatch(/heron.*Why\?/s);
  });
});

test.for([
  ["about something else", refusal("No."), 2],
  ["of a prompt that is too long", refusal("This model's maximum context length is 8192 tokens"), 1],
  ["of the key", refusal("No.", 401), 1],
])("a refusal %s is passed on, and changes no later call", async ([, response, requests]) => {
  const { ask, bodies } = await served(COMPATIBLE, ({ messages }) =>
    messages[0].content.includes("bad") ? response.clone() : undefined,
  );
  await expect(ask([user("bad"), user("B")])).rejects.toMatchObject({ statusCode: response.status });
  expect(bodies).toHaveLength(requests);
  await ask([user("A"), user("B")]);
  expect(bodies.at(-1).messages).toHaveLength(2);
});

test("an error in a stream that nothing mends stays in the stream", async () => {
  const { parts } = await served(COMPATIBLE, undefined, [{ error: { message: "Overloaded" } }]);
  expect(await parts([user("Hi")])).toContainEqual({ type: "error", error: { message: "Overloaded" } });
});

describe("an image in a tool's result", () => {
  const prompt = [user("Hi"), assistant(toolCall(), toolCall("c2")), result(screenshot), result(undefined, "c2")];

  test.for([
    ["a compatible server", COMPATIBLE],
    ["OpenAI's Chat Completions", (fetch) => createOpenAI({ apiKey: "key", fetch }).chat("gpt-6-sol")],
  ])("follows all the results as a user's message on %s", async ([, model]) => {
    const { ask, bodies } = await served(model);
    await ask(prompt);
    expect(bodies[0].messages.slice(2)).toMatchObject([
      { role: "tool", content: "The page\n[A file, which follows the results.]" },
      { role: "tool", content: "Found" },
      { role: "user", content: [{ type: "text" }, { image_url: { url: `data:image/png;base64,${PIXELS}` } }] },
    ]);
  });

  test.for([
    ["anthropic/claude-sonnet-5-5", ANTHROPIC, `"type":"base64","media_type":"image/png","data":"${PIXELS}"`],
    ["openai/gpt-6-sol", OPENAI, `"type":"input_image","image_url":"data:image/png;base64,${PIXELS}"`],
    ["google/gemini-3.8-flash", GOOGLE, `"inlineData":{"mimeType":"image/png","data":"${PIXELS}"`],
  ])("stays in the result for %s", async ([name, events, image]) => {
    const { ask, bodies } = await served(name, undefined, events);
    await ask(prompt);
    expect(JSON.stringify(bodies)).toContain(image);
    expect(JSON.stringify(bodies)).not.toContain("follows the results");
  });

  test("comes after a turn of the assistant's, where no user may follow a tool", async () => {
    const { ask, bodies } = await served(COMPATIBLE, ({ messages }) =>
      messages.at(-2).role === "tool" ? refusal("Unexpected role 'user' after role 'tool'") : undefined,
    );
    expect(await ask(prompt)).toBe("Hello");
    expect(JSON.stringify(bodies.at(-1))).toContain(PIXELS);
  });

  test("becomes a note for a model that cannot see", async () => {
    const { ask, bodies } = await served(COMPATIBLE, (body) =>
      JSON.stringify(body).includes(PIXELS) ? refusal("No endpoints found that support image input", 404) : undefined,
    );
    expect(await ask(prompt)).toBe("Hello");
    expect(bodies.at(-1).messages[2].content).toBe("The page\n[A file, which this model cannot be shown.]");
  });
});

test.for([
  ["anthropic/claude", ANTHROPIC, "tools.1.custom.input_schema: JSON schema is invalid"],
  ["openai/gpt", OPENAI, "Invalid schema for function 'odd': 'x' is not a 'regex'."],
  ["google/gemini", GOOGLE, "* GenerateContentRequest.tools[0].function_declarations[1].parameters: too deep"],
])("a tool whose schema %s refuses is left out until it changes, and named once", async ([name, events, message]) => {
  const leftOut = vi.fn();
  const watch = { add: () => ({ during: (call) => call, leftOut }) };
  const judge = (body) => (JSON.stringify(body).includes("unheard of") ? refusal(message) : undefined);
  const { ask, bodies } = await served(name, judge, events, watch);
  const toolsWith = (description) => ({
    tools: [
      { type: "function", name: "plain", inputSchema: { type: "object" } },
      { type: "function", name: "odd", inputSchema: { type: "object", description } },
    ],
  });
  for (const description of ["unheard of", "unheard of", "mended"])
    expect(await ask([user("Hi")], toolsWith(description))).toBe("Hello");
  const names = bodies.map((body) =>
    JSON.stringify(body.tools)
      .match(/plain|odd/g)
      .join(),
  );
  expect(names).toEqual(["plain,odd", "plain", "plain", "plain,odd"]);
  expect(leftOut.mock.calls).toEqual([["odd"]]);
});

describe("<think>", () => {
  const REPLIES = [
    [
      "<think>Is 1 < 2? </t Yes.</think>\n\nIt is. Use </think> last.",
      "Is 1 < 2? </t Yes.",
      "It is. Use </think> last.",
    ],
    ["\n <think></think>Hi", "", "Hi"],
    ["<think>Cut off </thi", "Cut off </thi", ""],
    ["Models write <think>this</think> first.", "", "Models write <think>this</think> first."],
    ["<thinker> is a tag", "", "<thinker> is a tag"],
    [" <thin", "", " <thin"],
  ];

  test.for(REPLIES)("%j is read alike however it is split", async ([reply, reasoning, answer]) => {
    const cuts = fc.uniqueArray(fc.integer({ min: 1, max: reply.length - 1 }), { maxLength: reply.length });
    const everywhere = Array.from({ length: reply.length - 1 }, (_, index) => index + 1);
    const isRead = async (places) => {
      const starts = [0, ...places.toSorted((a, b) => a - b)];
      const chunks = starts.map((at, index) => ({
        choices: [{ delta: { content: reply.slice(at, starts[index + 1]) } }],
      }));
      const { loaded } = await served(COMPATIBLE, undefined, [...chunks, { choices: [{ finish_reason: "stop" }] }]);
      // It checks that every delta lies between its start and its end.
      const onError = vi.fn();
      const read = streamText({ model: loaded, prompt: "Hi", onError });
      expect([(await read.reasoningText) ?? "", await read.text]).toEqual([reasoning, answer]);
      expect(onError).not.toHaveBeenCalled();
    };
    await fc.assert(fc.asyncProperty(cuts, isRead), { seed: 1, numRuns: 25, examples: [[[]], [everywhere]] });
  });

  test.for(REPLIES)("%j is read alike when it comes whole", async ([content, reasoning, answer]) => {
    const reply = () => Response.json({ choices: [{ message: { content }, finish_reason: "stop" }] });
    const read = await generateText({ model: (await served(ownObject, reply)).loaded, prompt: "Hi" });
    expect([read.reasoningText ?? "", read.text]).toEqual([reasoning, answer]);
  });

  test("is not posted", async ({ start }) => {
    const world = await start();
    world.model.script = { text: "<think>They want a number.</think>\n\n42", chunkChars: 3 };
    expect(await world.ask(world.discord.mention("How many?"))).toEqual(["42"]);
  });
});
