import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { SourceMap } from "node:module";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { found, loadTrimmed } from "../../scripts/trim/source.ts";
import { ANTHROPIC, CHAT, GATEWAY, GOOGLE, OPENAI } from "../support/provider-streams.ts";
import { ownImports } from "./trim-own-imports.ts";
import { probes as whole } from "./trim-probe.ts";

// Under node_modules, which the test runner imports as it is.
const folder = join(process.cwd(), "node_modules/.cache", `trim-${crypto.randomUUID()}`);
afterAll(() => rm(folder, { recursive: true }));
await mkdir(folder, { recursive: true });
await writeFile(join(folder, "package.json"), '{ "type": "module" }');

async function bundled(name) {
  const { warnings } = await bundleWorker(`test/cloudflare/${name}.ts`, join(folder, name), "");
  expect(warnings).toEqual([]);
  return import(join(folder, name, "worker.js"));
}

const { probes: trimmed } = await bundled("trim-probe");

async function bothGive(probe, ...args) {
  const outcome = await trimmed[probe](...args);
  expect(outcome).toEqual(await whole[probe](...args));
  return outcome.result;
}

test.for([
  ["anthropic/claude-sonnet-4-5", ANTHROPIC],
  ["openai/gpt-5", OPENAI],
  ["google/gemini-2.5-pro", GOOGLE],
  ["openai-compatible/llama", CHAT],
  ["gateway/xai/grok", GATEWAY],
])("trimmed, %s sends and reads what the whole package does", async ([name, events]) => {
  expect(await bothGive("askModel", name, events)).toContain("Hello");
});

test("trimmed, Google still transcribes", async () => {
  const answer = { status: "completed", steps: [{ type: "model_output", content: [{ type: "text", text: "Hello" }] }] };
  expect(await bothGive("transcribe", "google/gemini-3.5-transcribe", answer)).toBe("Hello");
});

test("trimmed, Neon's driver writes parameters and reads types as the whole one does", async () => {
  const types = { flag: 16, bytes: 17, json: 3802, list: 1009, moment: 1184 };
  const fields = Object.entries(types).map(([name, dataTypeID]) => ({ name, dataTypeID }));
  const rows = [["t", "\\x01ff", '{"a":1}', "{a,b}", "2026-01-02 03:04:05+00"]];
  expect(await bothGive("query", { fields, rows })).toEqual([
    { flag: true, bytes: Buffer.of(1, 255), json: { a: 1 }, list: ["a", "b"], moment: "2026-01-02 03:04:05+00" },
  ]);
});

test("trimmed, the Redis client has the commands that the bot calls, and few others", async () => {
  expect(await bothGive("coordinate", { result: "me" })).toBe(true);
  const store = await Promise.all(["coordinator.ts", "upstash.ts"].map((file) => readFile(`lib/store/redis/${file}`)));
  const called = store
    .join()
    .match(/(?<=redis\.)\w+(?=[(<])/g)
    .filter((name) => name in whole.client);
  expect(called).toContain("publish");
  expect(called.filter((name) => !(name in trimmed.client))).toEqual([]);
  expect("geoadd" in trimmed.client).toBe(false);
});

test("the schema of the database's functions has the same name without their text", async () => {
  expect(await trimmed.functionSchema()).toBe(await whole.functionSchema());
});

test("what a bot's own code imports is kept whole", async () => {
  const { anthropic, Pool, createMCPClient, olderSchema, redis } = (await bundled("trim-own-imports")).ownImports;
  expect(Object.keys(anthropic)).toEqual(Object.keys(ownImports.anthropic));
  expect(new Pool({ max: 3 }).options.max).toBe(3);
  expect(await redis.hincrbyfloat("key", "field", 1.5)).toBe("2.5");
  expect(await olderSchema()).toMatchObject({ properties: { id: { type: "string" } } });
  const fetch = () => Promise.reject(new Error("The package's own transport asked"));
  const connecting = createMCPClient({ transport: { type: "http", url: "http://127.0.0.1:1", fetch } });
  await expect(connecting).rejects.toThrow("own transport asked");
});

test("a package that has changed its shape is bundled whole, with a warning", async () => {
  const { contents, warnings } = await loadTrimmed(join(folder, "package.json"), () => found(undefined, "its factory"));
  expect(contents).toBe('{ "type": "module" }');
  expect(warnings).toEqual([{ text: expect.stringContaining("is bundled whole, as its factory was not found") }]);
});

test("the source map leads back to the bot's own files", async () => {
  const [script, map] = await Promise.all(
    ["worker.js", "worker.js.map"].map((file) => readFile(join(folder, "trim-probe", file), "utf8")),
  );
  const linesBefore = script.slice(0, script.indexOf(".lead(")).split("\n");
  const entry = new SourceMap(JSON.parse(map)).findEntry(linesBefore.length - 1, linesBefore.at(-1).length);
  expect(entry.originalSource).toMatch(/trim-probe\.ts$/);
  const original = await readFile("test/cloudflare/trim-probe.ts", "utf8");
  expect(original.split("\n")[entry.originalLine]).toContain(".lead(");
});
