import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import path from "node:path";
import { Failure } from "./failure.js";

/**
 * @typedef {object} Step One run of Node.
 * @property {() => string[]} args Lazy, because a tool's entry point is known only once it is installed.
 * @property {Record<string, string>} [env]
 * @property {boolean} [production] True when the step needs no dev dependency.
 */

/** @type {(file: string) => Step} */
const script = (file) => ({ args: () => [file] });

/**
 * Runs a package's program by its entry point: the shims in node_modules/.bin need a shell on Windows.
 * @type {(name: string, program: string, ...args: string[]) => Step}
 */
const tool = (name, program, ...args) => ({
  args() {
    const folder = path.join("node_modules", name);
    const { bin } = JSON.parse(readFileSync(path.join(folder, "package.json"), "utf8"));
    return [path.join(folder, typeof bin === "string" ? bin : bin[program]), ...args];
  },
});

/** @type {(...projects: string[]) => Step} */
const vitest = (...projects) => ({
  ...tool("vitest", "vitest", "run", ...projects.map((project) => `--project=${project}`)),
  // Vitest would keep an inherited NODE_ENV=production, under which the embedded stores refuse to start.
  env: { NODE_ENV: "test" },
});

/** @type {(command: string) => Step} */
const threadline = (command) => ({ args: () => ["cli/bin.js", command] });

const SERVER = "dist/server.js";
const build = script("scripts/build.ts");
const server = { ...script(SERVER), production: true };

/** The configuration and the knowledge are part of the build. Without the dev dependencies, the build is from elsewhere and trusted. */
function isBuilt() {
  if (!existsSync(SERVER)) return false;
  if (!existsSync("node_modules/react")) return true;
  const hasKnowledge = statSync("knowledge", { throwIfNoEntry: false })?.isDirectory();
  const documents = hasKnowledge ? readdirSync("knowledge", { recursive: true, encoding: "utf8" }) : [];
  const sources = ["bot.config.ts", "knowledge", ...documents.map((name) => path.join("knowledge", name))];
  const builtAt = statSync(SERVER).mtimeMs;
  return sources.every((file) => (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) <= builtAt);
}

/**
 * @param {string} name
 * @returns {Step[]}
 */
export function planTask(name) {
  const tasks = new Map([
    ["dev", [threadline("dev")]],
    ["build", [build]],
    ["start", isBuilt() ? [server] : [build, server]],
    ["db:migrate", [{ ...threadline("migrate"), production: true }]],
    ["db:generate", [tool("drizzle-kit", "drizzle-kit", "generate")]],
    ["test", [vitest("unit")]],
    ["test:stores", [vitest("real-tcp", "real-http")]],
    ["test:browser", [vitest("browser")]],
    ["test:hosts", [vitest("hosts")]],
    ["test:package", [vitest("package")]],
    ["lint", [tool("@biomejs/biome", "biome", "check", "--error-on-warnings")]],
    ["typecheck", [tool("typescript", "tsc")]],
    ["unused", [tool("knip", "knip")]],
    ["bench", [script("bench/index.ts")]],
    ["simulate", [script("test/simulation/main.ts")]],
  ]);
  const steps = tasks.get(name);
  if (!steps) throw new Failure(`Name one of these tasks: ${[...tasks.keys()].join(", ")}.`, 2);
  return steps;
}
