import { expect, test } from "vitest";
import { generateStep } from "../../lib/agent/step/step.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import { Gate } from "../../lib/model/gate.ts";
import { loadModel } from "../../lib/model/load.ts";
import { createRateLimits } from "../../lib/support/rate-limits.ts";
import { ANTHROPIC, CHAT, GATEWAY, GOOGLE, OPENAI } from "../support/provider-streams.ts";

test.for([
  ["anthropic/claude", { ANTHROPIC_API_KEY: "the-key" }, "https://api.anthropic.com/v1/messages", ANTHROPIC],
  ["openai/gpt", { OPENAI_API_KEY: "the-key" }, "https://api.openai.com/v1/responses", OPENAI],
  ["Google/gemini", { GOOGLE_GENERATIVE_AI_API_KEY: "the-key" }, "models/gemini:streamGenerateContent", GOOGLE],
  [
    "openai-compatible/org/llama",
    { OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1/v1", OPENAI_COMPATIBLE_API_KEY: "the-key" },
    "http://127.0.0.1:1/v1/chat/completions",
    CHAT,
  ],
  ["gateway/xai/grok", { AI_GATEWAY_API_KEY: "the-key" }, "https://ai-gateway.vercel.sh/", GATEWAY],
  ["anthropic/claude", { AI_GATEWAY_API_KEY: "the-key" }, "https://ai-gateway.vercel.sh/", GATEWAY],
])("MODEL=%s with %o streams from %s", async ([name, env, address, events]) => {
  const requests = [];
  const fetch = async (url, init) => {
    requests.push({ url: String(url), headers: JSON.stringify([...new Headers(init.headers)]) });
    return new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  };
  const model = await loadModel(name, readEnvironment(env), fetch);
  const request = { instructions: [], messages: [{ role: "user", content: "Hi" }] };
  const meter = { open: async () => ({ admit: () => true, close: () => ({}) }) };
  const options = { signal: new AbortController().signal, log: console, meter, onText() {}, onFailedTry() {} };
  const step = await generateStep({
    ...options,
    model,
    queue: { party: {}, gateOf: (name) => new Gate(name, 1), rateLimits: createRateLimits(), patienceMs: 0 },
    requestFor: () => request,
    limits: () => ({ silenceMs: 5000 }),
  });
  expect(step.text).toBe("Hello");
  expect(requests).toEqual([{ url: expect.stringContaining(address), headers: expect.stringContaining("the-key") }]);
});

test("a model of an older AI SDK is adapted", async () => {
  const older = { specificationVersion: "v3", provider: "old", modelId: "m", doStream() {} };
  expect((await loadModel(older, readEnvironment({}), fetch)).specificationVersion).toBe("v4");
});
