import { expect, onTestFinished, vi } from "vitest";
import { readEnvironment } from "../../lib/config/environment.ts";
import { loadModel, transcriberLoader } from "../../lib/model/load.ts";
import { createModelWatch } from "../../lib/model/watch.ts";
import { CHAT, GATEWAY } from "../support/provider-streams.ts";
import { test } from "../support/world.ts";

async function healthOf(instance) {
  const response = await instance.app.fetch(new Request("http://127.0.0.1:1/api/health"));
  return { status: response.status, ...(await response.json()) };
}

test.for([
  [{ status: 404, errorMessage: "model: MARK" }, "may be retired"],
  [{ status: 401, errorMessage: "MARK" }, "API key is not accepted"],
  [{ status: 400, errorMessage: "Your credit balance is too low, MARK" }, "no credit left"],
])("%j is a warning on every instance, until the model answers on any", async ([failure, cause], { start }) => {
  const world = await start();
  const [first, second, third] = [world.instance, await world.start(), await world.start()];
  world.model.script = failure;
  await world.ask(world.slack.dm("Hi"), { to: first });

  const health = await healthOf(second);
  expect(health).toEqual({ status: 200, ok: true, warnings: [expect.stringContaining(cause)] });
  expect(health.warnings[0]).toContain("openai-compatible/fake");
  expect(health.warnings[0]).not.toContain("MARK");

  world.model.script = {};
  expect(await healthOf(third)).toEqual({ status: 200, ok: true });
  expect(await healthOf(second)).toEqual({ status: 200, ok: true });
});

test("a refused model shows although its fallback answers", async ({ start }) => {
  const world = await start({ env: { FALLBACK_MODELS: "openai-compatible/spare" } });
  world.model.script = ({ body }) => (body.model === "fake" ? { status: 404 } : {});
  await world.ask(world.slack.dm("Hi"));
  expect(await world.statuses()).toEqual(["answered"]);
  expect((await healthOf(world.instance)).warnings).toEqual([expect.stringContaining("openai-compatible/fake")]);
});

test.for([
  ["a single refusal", (_, index) => (index ? {} : { status: 401 })],
  ["a refused prompt", { status: 400 }],
  ["an outage", { status: 503 }],
])("%s is no warning", async ([, script], { start }) => {
  const world = await start({ env: { MAX_WAIT_MS: "0" } });
  world.model.script = script;
  await world.ask(world.slack.dm("Hi"));
  expect(await healthOf(world.instance)).toEqual({ status: 200, ok: true });
});

const streamOf = (events) => new Response(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
const call = { prompt: [{ role: "user", content: [{ type: "text", text: "Hi" }] }] };
const LOCAL = readEnvironment({ OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1/v1" });

function memory() {
  const values = new Map();
  return {
    read: vi.fn(async (key) => values.get(key)),
    write: vi.fn(async (key, value) => void values.set(key, value)),
  };
}

test("a call that goes well costs no request, and health asks no model", async () => {
  const coordinator = memory();
  const watch = createModelWatch(coordinator, console);
  const fetch = vi.fn(async () => streamOf(CHAT));
  await (await loadModel("openai-compatible/a", LOCAL, fetch, "MODEL", watch)).doStream(call);
  expect(coordinator.read).not.toHaveBeenCalled();
  expect(await watch.warnings()).toEqual([]);
  expect([fetch.mock.calls.length, coordinator.write.mock.calls.length]).toEqual([1, 0]);
});

test("without Redis an instance tells what it saw, asks again at most every 10 s, and clears at an answer", async () => {
  const down = () => Promise.reject(new Error("Down"));
  const watch = createModelWatch({ read: down, write: down }, console);
  const fetch = vi.fn(async () => new Response("", { status: 402 }));
  const model = await loadModel("openai-compatible/a", LOCAL, fetch, "MODEL", watch);
  await expect(model.doStream(call)).rejects.toMatchObject({ statusCode: 402 });
  for (let polls = 0; polls < 3; polls++) expect(await watch.warnings()).toHaveLength(1);
  expect(fetch).toHaveBeenCalledTimes(2);
  fetch.mockImplementation(async () => streamOf(CHAT));
  await model.doStream(call);
  expect(await watch.warnings()).toEqual([]);
});

test("a retired transcription model shows, and not after a deploy that names another", async () => {
  const coordinator = memory();
  const fetch = async () => Response.json({ error: { message: "Gone", code: "model_not_found" } }, { status: 404 });
  const [before, after] = [createModelWatch(coordinator, console), createModelWatch(coordinator, console)];
  const model = await transcriberLoader("MODEL", "openai-compatible/old", LOCAL, fetch, before)();
  await expect(model.doGenerate({ audio: Uint8Array.of(1), mediaType: "audio/wav" })).rejects.toThrow("Gone");
  transcriberLoader("MODEL", "openai-compatible/new", LOCAL, fetch, after);
  expect(await before.warnings()).toEqual([expect.stringMatching(/openai-compatible\/old.*retired/)]);
  expect(await after.warnings()).toEqual([]);
});

test("on Vercel with no key, health says what the Gateway needs before anyone writes, and pays for one answer", async () => {
  const claims = Buffer.from(JSON.stringify({ exp: Date.now() / 1000 + 3600 })).toString("base64url");
  vi.stubEnv("VERCEL_OIDC_TOKEN", `e30.${claims}.signature`);
  onTestFinished(() => vi.unstubAllEnvs());
  const environment = readEnvironment({ VERCEL: "1", AI_GATEWAY_BASE_URL: "http://127.0.0.1:1" });
  const error = { message: "AI Gateway requires a valid credit card on file.", type: "customer_verification_required" };
  const fetch = vi.fn(async () => Response.json({ error }, { status: 403 }));
  const coordinator = memory();
  async function coldHealth() {
    const watch = createModelWatch(coordinator, console);
    await loadModel("anthropic/claude", environment, fetch, "MODEL", watch);
    return watch.warnings();
  }
  expect(await coldHealth()).toEqual([expect.stringMatching(/AI Gateway needs a credit card.*own provider/)]);
  fetch.mockImplementation(async () => streamOf(GATEWAY));
  expect([await coldHealth(), await coldHealth(), fetch.mock.calls.length]).toEqual([[], [], 2]);
});
