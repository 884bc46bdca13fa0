import { readdir, rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { buildServer } from "../../scripts/build-server.ts";
import { bundleServer } from "../../scripts/bundle-server.ts";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { run, scratchFolder, spawnServer } from "../support/server-process.ts";
import { until } from "../support/world.ts";

const EXPECTED =
  "Ungültige Eingabe: erwartet string, erhalten Zahl, true, string, 1, cut, anthropic.web_search_20250305, embedder, 3, 2.5";

// Inside the repository, where the server finds the packages that are not bundled.
const OUT = resolve("node_modules/.cache", `bundles-${crypto.randomUUID()}`);
afterAll(() => rm(OUT, { recursive: true }));

const written = (entryNames, code) => ({
  entryNames,
  stdin: { contents: `import { useRareExports } from "./rare-exports.ts"; ${code}`, resolveDir: import.meta.dirname },
});

test("a bot that uses rare exports of its packages answers from Node's build", async () => {
  const bot = `
    import { defineBot } from "../../lib/index.ts";
    import { serve } from "../../lib/hosts/node/index.ts";
    import { slack } from "../../adapters/slack/index.ts";
    const handlers = { onMention: async (thread) => thread.post(await useRareExports()) };
    await serve(defineBot({ channels: { adapters: { slack: slack() }, handlers } }));`;
  await buildServer(join(OUT, "node"), written("main", bot));
  const [cwd, fakes] = [await scratchFolder(), await serveFakes()];
  const server = spawnServer(join(OUT, "node/server.js"), { ...fakes.env, EMBEDDED_STORES: "true" }, cwd);
  onTestFinished(async () => {
    await server.signal("SIGKILL").then(fakes.close);
    await rm(cwd, { recursive: true });
  });
  const mention = fakes.slack.mention("Hi");
  await fakes.send(await server.ready, mention);
  await until(() => fakes.slack.botMessages(mention)[0]?.text);
  expect(fakes.slack.botMessages(mention)[0].text).toBe(EXPECTED);
}, 90_000);

test("they work in a bundle for Vercel", async () => {
  await bundleServer(join(OUT, "vercel"), written("index", "console.log(await useRareExports());"));
  expect((await run(process.execPath, [join(OUT, "vercel/index.js")])).stdout.trim()).toBe(EXPECTED);
});

test("they work in a Worker", async () => {
  const modulesRoot = join(OUT, "worker");
  await bundleWorker("test/tooling/rare-exports-worker.ts", modulesRoot);
  const scripts = new Set(["worker.js", ...(await readdir(modulesRoot)).filter((name) => name.endsWith(".js"))]);
  const modules = [...scripts].map((name) => ({ type: "ESModule", path: join(modulesRoot, name) }));
  const worker = new Miniflare(
    convertV4MiniflareOptions({ host: "127.0.0.1", cf: false, compatibilityDate: "2026-12-01", modulesRoot, modules }),
  );
  onTestFinished(() => worker.dispose());
  expect(await (await fetch(await worker.ready)).text()).toBe(EXPECTED);
});

test("no reader of files is loaded before a file needs it", async () => {
  const entryPoints = ["lib/index.ts", "lib/hosts/node/index.ts", "lib/hosts/cloudflare/index.ts"];
  const options = { bundle: true, write: false, metafile: true, packages: "external", outdir: OUT, format: "esm" };
  const { inputs } = (await build({ ...options, entryPoints, platform: "node" })).metafile;
  const loaded = new Set(entryPoints);
  for (const file of loaded)
    for (const { path, kind } of inputs[file]?.imports ?? []) if (kind === "import-statement") loaded.add(path);
  const isReader = (path) =>
    /zip\.js|saxen|numfmt|officeparser|unpdf|sharp|heic|jschardet|iconv|files\/(office|convert)/.test(path);
  expect(Object.keys(inputs).some(isReader)).toBe(true);
  expect([...loaded].filter(isReader)).toEqual([]);
});
