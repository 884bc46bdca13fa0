import { existsSync, globSync, readFileSync } from "node:fs";
import { appendFile, cp, mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { publint } from "publint";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { lazily } from "../../lib/support/cache.ts";
import manifest from "../../package.json" with { type: "json" };
import { serveFakes } from "../support/serve-fakes.ts";
import { run, scratchFolder, spawnServer } from "../support/server-process.ts";
import { until } from "../support/world.ts";
import { webClient } from "../web/client.ts";

const COMPILER_OPTIONS = { module: "nodenext", target: "es2024", strict: true, skipLibCheck: true, types: ["node"] };
const asInDevelopment = (name) => `${name}@${manifest.devDependencies[name]}`;
const TOOLS = ["typescript", "@types/node"].map(asInDevelopment);
const FOR_EXAMPLES = [asInDevelopment("@chat-adapter/telegram"), "@opentelemetry/sdk-node@0.302"];
/** What the panel's script defines on a page that embeds it. */
const PAGE_GLOBALS = `declare const Threadline: typeof import("./embed/index.js").Threadline;`;

/** Programs that follow the released docs must keep working. */
const RELEASED_EXAMPLES = "test/upgrade/released/examples.md";

const QUIET_WRANGLER = { WRANGLER_SEND_METRICS: "false", WRANGLER_HIDE_BANNER: "true" };

/** It uses exports that Threadline does not. */
const OWN_CODE = `
  import { cosineSimilarity } from "ai";
  import { z } from "zod";
  const { error } = z.string().safeParse(1, { error: z.locales.de().localeError });
  console.error(error?.issues[0]?.message, cosineSimilarity([1, 0], [2, 0]));`;

let [scratch, source, tarball] = [];

const examplesIn = async (page) =>
  [...(await readFile(page, "utf8")).matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code]) => code);

async function sh(cwd, command, ...args) {
  const env = { ...process.env, NODE_ENV: "", DATABASE_URL: "", npm_config_prefer_offline: "true", ...QUIET_WRANGLER };
  return (await run(command, args, { cwd, env }).catch((error) => expect.fail(`${error.message}\n${error.stdout}`)))
    .stdout;
}

async function install(name, ...specifiers) {
  const project = join(scratch, name);
  await mkdir(project);
  await writeFile(join(project, "package.json"), JSON.stringify({ type: "module", private: true }));
  await writeFile(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions: COMPILER_OPTIONS }));
  await sh(project, "npm", "install", "--prefer-offline", ...specifiers, ...TOOLS);
  return project;
}

const compile = (project, ...flags) => sh(project, process.execPath, "node_modules/typescript/bin/tsc", ...flags);

beforeAll(async () => {
  scratch = await scratchFolder();
  source = join(scratch, "source");
  // A repository of the working tree, so that changes are tested before they are committed.
  for (const file of (await sh(".", "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")).split(
    "\0",
  )) {
    if (file) await cp(file, join(source, file)).catch((error) => expect(error.code).toBe("ENOENT"));
  }
  await sh(source, "git", "init", "--quiet");
  await sh(source, "git", "add", ".");
  await sh(
    source,
    "git",
    "-c",
    "user.name=Test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "-m",
    "Copy",
  );
  // Like a fresh clone, it has no node_modules.
  await sh(source, "npm", "pack", "--pack-destination", scratch);
  tarball = join(scratch, `${manifest.name}-${manifest.version}.tgz`);
});

afterAll(() => rm(scratch, { recursive: true }));

test("publint finds nothing", async () => {
  const { messages } = await publint({
    pack: { tarball: new Uint8Array(await readFile(tarball)).buffer },
    level: "warning",
  });
  expect(messages).toEqual([]);
});

test("the package brings no ai and no zod of its own", async () => {
  const root = join(await installed(), "node_modules/threadline");
  const { dependencies, peerDependencies } = JSON.parse(await readFile(join(root, "package.json"), "utf8"));
  expect([dependencies.ai, dependencies.zod]).toEqual([undefined, undefined]);
  expect(peerDependencies).toEqual({ ai: expect.stringMatching(/^\^/), zod: expect.stringMatching(/^\^/) });
  // The pages run in a browser. All other code is compiled file by file, and imports the two.
  const files = await readdir(join(root, "build"), { recursive: true });
  const scripts = files.filter((file) => file.endsWith(".js") && !file.startsWith("lib/hosts/node/pages/"));
  expect(scripts).toContain("lib/index.js");
  expect(
    scripts.filter((file) => !existsSync(join(source, file.replace(/js$/, "ts"))) && !existsSync(join(source, file))),
  ).toEqual([]);
});

test.for([
  ["tarball", () => tarball],
  ["git", () => `git+${pathToFileURL(source)}`],
])("installed from a %s, the README's example compiles and answers a mention", async ([name, specifier]) => {
  const project = await install(name, specifier());
  await writeFile(join(project, "main.ts"), (await examplesIn("README.md"))[0]);
  await compile(project);

  const fakes = await serveFakes();
  const server = spawnServer("main.js", { ...fakes.env, EMBEDDED_STORES: "true" }, project);
  onTestFinished(() => server.signal("SIGKILL").then(fakes.close));
  fakes.model.script = { text: "From the package." };
  const mention = fakes.slack.mention("Hi");
  await fakes.send(await server.ready, mention);
  await until(() => fakes.slack.botMessages(mention)[0]?.text === "From the package.");
  expect(fakes.model.calls[0].prompt).toContain("Help with our product.");
  expect(await server.signal("SIGTERM")).toBe(0);

  const made = await sh(project, "npx", "--no", "--", "threadline", "init", "inner", "--no-install", "--json");
  expect(JSON.parse(made).dependency).toMatch(name === "git" ? /^git\+file:.*#[\da-f]{40}$/ : /^file:vendor\//);
});

test("every entry point has types, and every example in today's docs and in the released ones compiles", async () => {
  const project = await install("docs", tarball, ...FOR_EXAMPLES);
  const entries = Object.keys(manifest.exports).filter((entry) => !entry.endsWith(".json"));
  const imports = entries.map((entry, index) => `export * as entry${index} from "threadline${entry.slice(1)}";`);
  await writeFile(join(project, "entries.ts"), imports.join("\n"));
  // The platforms' type packages are needed only in development.
  expect(await compile(project, "--listFilesOnly")).not.toMatch(/@slack\/|discord-api-types/);
  await cp("bot.config.ts", join(project, "bot.config.ts"));
  await cp("web/embed", join(project, "embed"), { recursive: true });
  await appendFile(join(project, "embed/index.ts"), "export { Threadline };");
  await writeFile(join(project, "page.d.ts"), PAGE_GLOBALS);
  for (const page of ["README.md", ...globSync("docs/**/*.md"), RELEASED_EXAMPLES]) {
    for (const [index, code] of (await examplesIn(page)).entries()) {
      await writeFile(
        join(project, `${page.replaceAll("/", "-")}.${index}.ts`),
        code.replace(/"[./]+bot\.config[.\w]*"/, '"./bot.config.js"'),
      );
    }
  }
  expect(await compile(project, "--noEmit", "--allowImportingTsExtensions")).toBe("");
});

const installed = lazily(() => install("installed", tarball));

const ONE_OF_EACH = ["node_modules/ai", "node_modules/zod"];

async function init(host) {
  const folder = join(scratch, `on-${host}`);
  await sh(await installed(), "npx", "--no", "--", "threadline", "init", folder, "--host", host);
  const copies = JSON.parse(await sh(folder, "npm", "query", ":is(#ai, #zod).prod"));
  expect(copies.map(({ location }) => location).sort()).toEqual(ONE_OF_EACH);

  await writeFile(join(folder, "own.ts"), OWN_CODE);
  await appendFile(join(folder, "bot.config.ts"), 'import "./own.ts";');
  return folder;
}

/** The copies of `ai` and `zod` in a bundle, by its source maps. */
async function copiesIn(folder, outdir) {
  const maps = (await readdir(join(folder, outdir))).filter((name) => name.endsWith(".js.map"));
  const sources = maps.flatMap((name) => JSON.parse(readFileSync(join(folder, outdir, name), "utf8")).sources);
  return [
    ...new Set(sources.flatMap((path) => /node_modules\/(.*\/node_modules\/)?(ai|zod)(?=\/)/.exec(path)?.[0] ?? [])),
  ].sort();
}

async function askInChat(url, headers, workspace) {
  const chat = webClient((path, options) => fetch(url + path, options), headers, workspace);
  await chat.call("GET", `${chat.workspace}/channels`);
  await chat.say("Hi");
  await until(async () => (await chat.entries()).at(-1).status === "completed");
  expect((await fetch(`${url}/chat`)).status).toBe(200);
  expect((await fetch(`${url}/threadline/chat.js`)).status).toBe(200);
  return (await chat.entries()).at(-1).text;
}

test("init and dev give a first answer, and the same project builds and serves on Node", async () => {
  const folder = await init("node");
  const dev = spawnServer(["node_modules/.bin/threadline", "dev", "--json"], {}, folder);
  onTestFinished(() => dev.signal("SIGTERM"));
  expect(await askInChat(await dev.ready, {}, "local")).toContain("demo model");
  expect((await fetch(`${await dev.ready}/threadline/playground.js`)).status).toBe(200);
  expect(await dev.signal("SIGTERM")).toBe(0);

  await mkdir(join(folder, "knowledge"));
  await writeFile(join(folder, "knowledge/returns.md"), "# Returns\n\nWithin 30 days.");
  await sh(folder, "npm", "run", "build");
  const fakes = await serveFakes();
  fakes.model.script = { text: "From the build." };
  const server = spawnServer("dist/server.js", { ...fakes.model.env, EMBEDDED_STORES: "true" }, folder);
  onTestFinished(() => server.signal("SIGKILL").then(fakes.close));
  const url = await server.ready;
  const key = (await sh(folder, "npx", "--no", "--", "threadline", "invite", "--key", "Test", "--url", url)).trim();
  expect(await askInChat(url, { authorization: `Bearer ${key}` }, "main")).toBe("From the build.");
  expect(JSON.stringify(fakes.model.calls[0].body.tools)).toContain("search_knowledge");
  expect(server.output()).toContain("Ungültige Eingabe: erwartet string, erhalten Zahl 1");
  expect(await copiesIn(folder, "dist")).toEqual(ONE_OF_EACH);
});

test("a project for Vercel builds its pages, and a function that starts", async () => {
  const folder = await init("vercel");
  const { buildCommand, outputDirectory, functions } = JSON.parse(await readFile(join(folder, "vercel.json"), "utf8"));
  await sh(folder, ...buildCommand.split(" "));
  expect(existsSync(join(folder, outputDirectory, "threadline/chat.js"))).toBe(true);
  const probe = `const { default: bot } = await import("./${Object.keys(functions)[0]}");
    console.log(await (await bot.fetch(new Request("http://localhost/api/health"))).text());`;
  expect(await sh(folder, process.execPath, "--input-type=module", "-e", probe)).toContain("Set DATABASE_URL");
  expect(await copiesIn(folder, "dist/vercel/function")).toEqual(ONE_OF_EACH);
});

test("a project for Cloudflare passes wrangler's dry run, with its pages", async () => {
  const folder = await init("cloudflare");
  expect(await sh(folder, "npm", "run", "build")).toContain("THREADLINE_CONVERSATIONS");
  expect(existsSync(join(folder, ".wrangler/assets/threadline/chat.js"))).toBe(true);
  expect(await copiesIn(folder, ".wrangler/build")).toEqual(ONE_OF_EACH);
});
