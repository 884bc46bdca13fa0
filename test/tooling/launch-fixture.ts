import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import manifest from "../../package.json" with { type: "json" };

const PACKAGES = {
  "node_modules/runtime": { version: "1.0.0", integrity: "sha512-a" },
  "node_modules/tool": { version: "1.0.0", integrity: "sha512-b", dev: true },
  "node_modules/other-platform": { version: "1.0.0", optional: true },
};

const NPM = `#!${process.execPath}
const fs = require("node:fs");
const args = process.argv.slice(2);
fs.appendFileSync("calls", "npm " + args.join(" ") + "\\n");
fs.rmSync("node_modules", { recursive: true, force: true });
if (process.env.NPM_EXIT) process.exit(Number(process.env.NPM_EXIT));
const dev = args.includes("--include=dev") || process.env.NODE_ENV !== "production";
const wanted = Object.entries(JSON.parse(fs.readFileSync("package-lock.json")).packages);
const packages = wanted.filter(([, entry]) => !entry.optional && (dev || !entry.dev));
for (const [folder] of packages) fs.mkdirSync(folder, { recursive: true });
const record = JSON.stringify({ packages: Object.fromEntries(packages) });
setTimeout(() => fs.writeFileSync("node_modules/.package-lock.json", record), 200);`;

const MICROMAMBA = `#!${process.execPath}
const fs = require("node:fs");
if (process.argv[2] === "--version") process.exit();
fs.appendFileSync("calls", "micromamba " + process.argv.at(-1) + "\\n");
const bin = process.argv[process.argv.indexOf("--prefix") + 1] + "/bin";
fs.mkdirSync(bin, { recursive: true });
fs.symlinkSync(process.execPath, bin + "/node");
if (process.env.INTERRUPT) process.kill(process.ppid, "SIGKILL");
setTimeout(() => {}, 200);`;

const BUILD = `import { appendFileSync, cpSync } from "node:fs";
appendFileSync("calls", "build\\n");
cpSync("server.js", "dist/server.js");`;

/** Takes 600 ms to shut down, long enough for a repeated signal to show. */
export const PATIENT_SERVER = `import { appendFileSync } from "node:fs";
const alive = setTimeout(() => {}, 20_000);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {
  appendFileSync("calls", signal + "\\n");
  setTimeout(() => clearTimeout(alive), 600);
});
process.on("exit", () => appendFileSync("calls", "clean exit\\n"));
console.log("ready");`;

/** A project with the real launcher, in which npm, micromamba, the build and the server only record their calls. */
export function createProject(server = "console.log(process.env.NODE_ENV, ...process.argv.slice(2));") {
  const root = mkdtempSync(join(tmpdir(), "threadline launch "));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const write = (file, text) => {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text, { mode: 0o755 });
  };
  const lock = (changes) => write("package-lock.json", JSON.stringify({ packages: { ...PACKAGES, ...changes } }));

  for (const part of ["scripts/launch.js", "scripts/launch", "scripts/build-if-stale.ts"])
    cpSync(part, join(root, part), { recursive: true });
  lock({});
  write("package.json", '{ "type": "module" }');
  write("bin/package.json", '{ "type": "commonjs" }');
  write("bin/npm", NPM);
  write("bin/micromamba", MICROMAMBA);
  write("scripts/build.ts", BUILD);
  write("bot.config.ts", "");
  write("server.js", server);
  write("cli/bin.js", "console.log(...process.argv.slice(2));");
  write("calls", "");
  // The launcher puts its own Node's folder first on PATH, and the real npm must not be found there.
  write(
    "pretend.cjs",
    `process.execPath = __dirname + "/bin/node";
     Object.defineProperty(process.versions, "node", { value: process.env.NODE_VERSION ?? process.versions.node });`,
  );
  write("bin/node", `#!/bin/sh\nexec "${process.execPath}" "$@"`);

  function start([command, ...rest], env) {
    const child = spawn(command, rest, {
      cwd: root,
      env: { PATH: join(root, "bin"), HOME: root, ...env },
      detached: true,
    });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) {
      child[name].on("data", (chunk) => {
        output[name] += chunk;
      });
    }
    onTestFinished(() => {
      child.kill("SIGKILL");
    });
    // "close" waits for every process that inherited the pipes, so it also shows that none is left.
    return { child, output, done: once(child, "close").then(([code]) => ({ code, ...output })) };
  }

  const launch = (args, env = {}, wrapper = []) =>
    start([...wrapper, process.execPath, "-r", "./pretend.cjs", "scripts/launch.js", ...args], env);

  return {
    /** Runs a line of package.json's scripts, as npm would. */
    script: (name) => start(["/bin/sh", "-c", manifest.scripts[name]], {}),
    write,
    lock,
    launch,
    run: (args, env = {}) => launch(args, env).done,
    remove: (file) => rmSync(join(root, file), { recursive: true }),
    calls: () => readFileSync(join(root, "calls"), "utf8").split("\n").filter(Boolean),
  };
}
