import { readFile, rm } from "node:fs/promises";
import { SourceMap } from "node:module";
import { afterAll, expect, test } from "vitest";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { scratchFolder } from "../support/server-process.ts";

const UNWANTED =
  /node_modules\/(@electric-sql|js-redis-server|pg|@redis|react|react-dom|discord\.js|@discordjs)\/|^(testing|cli)\/|^web\/(?!server\/|(protocol|parts|search-words)\.ts)/;

const folder = await scratchFolder();
afterAll(() => rm(folder, { recursive: true }));
const { metafile, warnings } = await bundleWorker("api/_worker.ts", folder);
const { outputs } = metafile;
const scripts = Object.keys(outputs).filter((path) => path.endsWith(".js"));
const entry = scripts.find((path) => path.endsWith("/worker.js"));

const loadedWith = (path) => [
  path,
  ...(outputs[path]?.imports ?? [])
    .filter(({ kind }) => kind !== "dynamic-import")
    .flatMap((each) => loadedWith(each.path)),
];
const sourcesOf = (paths) => paths.flatMap((path) => Object.keys(outputs[path]?.inputs ?? {}));
const providersIn = (sources) => [
  ...new Set(sources.flatMap((path) => /@ai-sdk\/(?!provider|mcp)([\w-]+)\/dist/.exec(path)?.[1] ?? []).sort()),
];

test("the Worker builds without a warning", () => {
  expect(warnings).toEqual([]);
});

test("every provider is bundled, and only the one that the AI SDK itself imports is loaded at start", () => {
  expect(providersIn(sourcesOf(scripts))).toEqual(["anthropic", "gateway", "google", "openai", "openai-compatible"]);
  expect(sourcesOf(loadedWith(entry))).toContain("lib/http/app.ts");
  expect(providersIn(sourcesOf(loadedWith(entry)))).toEqual(["gateway"]);
});

test("Discord's cards are loaded on first use", () => {
  const cards = "node_modules/@chat-adapter/discord/dist/index.js";
  expect(sourcesOf(scripts)).toContain(cards);
  expect(sourcesOf(loadedWith(entry))).not.toContain(cards);
});

test("embedded stores, TCP drivers, the fakes, React and discord.js stay out", () => {
  expect(sourcesOf(scripts).filter((path) => UNWANTED.test(path))).toEqual([]);
});

test("of Node's modules, the start needs only async_hooks", () => {
  const imports = loadedWith(entry).flatMap((path) => outputs[path]?.imports ?? []);
  expect([...new Set(imports.flatMap((each) => (each.external ? each.path : [])))]).toEqual(["node:async_hooks"]);
});

test("the source map leads back to the bot's own files", async () => {
  const source = "lib/store/redis/upstash.ts";
  const path = scripts.find((each) => source in outputs[each].inputs);
  const [script, map] = await Promise.all([path, `${path}.map`].map((file) => readFile(file, "utf8")));
  const linesBefore = script.slice(0, script.indexOf(".publish(")).split("\n");
  const found = new SourceMap(JSON.parse(map)).findEntry(linesBefore.length - 1, linesBefore.at(-1).length);
  expect(found.originalSource).toContain(source);
  expect((await readFile(source, "utf8")).split("\n")[found.originalLine]).toContain(".publish(");
});
