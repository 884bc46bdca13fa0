import { readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { scratchFolder } from "../support/server-process.ts";

const SHIPPED = readFileSync("wrangler.toml", "utf8");
const UNWANTED =
  /node_modules\/(@electric-sql|js-redis-server|pg|@redis|react|react-dom|discord\.js|@discordjs)\/|^(testing|web|cli)\//;

async function bundle(configuration) {
  const folder = await scratchFolder();
  onTestFinished(() => rm(folder, { recursive: true }));
  const { metafile, warnings } = await bundleWorker("api/_worker.ts", folder, configuration);
  // A package that can no longer be trimmed is only a warning to a deploy.
  expect(warnings.map(({ text }) => text)).toEqual([]);
  const { outputs } = metafile;
  const scripts = Object.keys(outputs).filter((path) => path.endsWith(".js"));
  const loadedWith = (path) => [
    path,
    ...(outputs[path]?.imports ?? [])
      .filter(({ kind }) => kind !== "dynamic-import")
      .flatMap((each) => loadedWith(each.path)),
  ];
  const sourcesOf = (paths) => paths.flatMap((path) => Object.keys(outputs[path]?.inputs ?? {}));
  return {
    // As wrangler measures it.
    gzippedKiB: gzipSync(Buffer.concat(scripts.map((path) => readFileSync(path)))).length / 1024,
    sources: sourcesOf(scripts),
    sourcesAtStart: sourcesOf(loadedWith(scripts.find((path) => path.endsWith("/worker.js")))),
    externals: new Set(
      scripts.flatMap((path) => outputs[path].imports.flatMap((each) => (each.external ? each.path : []))),
    ),
  };
}

const providersIn = (sources) => [
  ...new Set(sources.flatMap((path) => /@ai-sdk\/(?!provider|mcp)([\w-]+)\/dist/.exec(path)?.[1] ?? []).sort()),
];

test.for(["anthropic", "gateway", "google", "openai"])(
  "with a model of %s, the Worker is at most 400 KiB gzipped",
  async (name) => {
    const { gzippedKiB, sources } = await bundle(SHIPPED.replace("anthropic/", `${name}/`));
    expect(gzippedKiB).toBeLessThanOrEqual(400);
    expect(providersIn(sources)).toEqual([name, "openai-compatible"].sort());
  },
);

test("with no MODEL in the configuration, every provider is bundled, and none is loaded at start", async () => {
  const { sources, sourcesAtStart } = await bundle(SHIPPED.replace("\nMODEL", "\n# MODEL"));
  expect(providersIn(sources)).toEqual(["anthropic", "gateway", "google", "openai", "openai-compatible"]);
  expect(sourcesAtStart).toContain("lib/http/app.ts");
  expect(providersIn(sourcesAtStart)).toEqual([]);
});

test("the providers of fallback models are bundled too", async () => {
  const { sources } = await bundle(SHIPPED.replace("\nMODEL", '\nFALLBACK_MODELS = "openai/a, google/b"\nMODEL'));
  expect(providersIn(sources)).toEqual(["anthropic", "google", "openai", "openai-compatible"]);
});

test("embedded stores, TCP drivers, the fakes, React and discord.js stay out", async () => {
  const { sources, externals } = await bundle(SHIPPED);
  expect(sources).toContain("node_modules/@chat-adapter/discord/dist/index.js");
  expect(sources).not.toContain("lib/store/sql/accept.ts");
  expect(sources.filter((path) => UNWANTED.test(path))).toEqual([]);
  expect([...externals]).toEqual(["node:async_hooks"]);
});
