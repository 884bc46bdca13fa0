import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { fakeServer, listenOnLoopback } from "../support/serve-fakes.ts";
import { LOOPBACK_ONLY, scratchFolder } from "../support/server-process.ts";

/** `top` goes before the bot, `options` and `channels` into it. */
export const config = ({ top = "", options = "", channels = "" } = {}) => `
  import { defineBot } from "threadline";
  import { discord } from "threadline/discord";
  import { slack } from "threadline/slack";
  import { web } from "threadline/web";
  ${top}
  export default defineBot({ channels: { adapters: { slack: slack(), discord: discord(), web: web() }, ${channels} }, ${options} });`;

export const envFile = (env) => Object.entries(env).reduce((text, [name, value]) => `${text}${name}=${value}\n`, "");

/** A scratch folder, in which the command runs as a process that has only the variables it is given. */
export async function createProject(files = { "bot.config.ts": config() }) {
  const folder = await scratchFolder();
  const children = [];
  onTestFinished(async () => {
    await Promise.all(children.map((child) => child.stop()));
    rmSync(folder, { recursive: true, force: true });
  });

  function write(file, content) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), content);
  }

  function start(args, env = {}, wrap = (words) => words) {
    const [program, ...rest] = wrap([process.execPath, ...LOOPBACK_ONLY, resolve("cli/bin.js"), ...args]);
    const child = spawn(program, rest, { cwd: folder, env });
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (it) => (output[name] += it));
    const done = once(child, "close").then(([code]) => ({ code, ...output }));
    const started = { output, done, stdin: child.stdin, stop: (signal) => void child.kill(signal) || done };
    children.push(started);
    return started;
  }

  for (const [file, content] of Object.entries(files)) write(file, content);
  return {
    folder,
    write,
    read: (file) => readFileSync(join(folder, file), "utf8"),
    start,
    /** Runs it on a terminal, which util-linux's `script` provides. */
    onTerminal: (args, env) =>
      start(args, { PATH: process.env.PATH, ...env }, (words) => [
        "script",
        "-qec",
        `stty cols 200 rows 50; ${words.map((word) => `'${word}'`).join(" ")}`,
        "/dev/null",
      ]),
    run: (args, env) => start(args, env).done,
    /** Fails unless all of stdout is one JSON value. */
    async json(args, env) {
      const { stdout, ...rest } = await start([...args, "--json"], env).done;
      return { ...rest, data: JSON.parse(stdout) };
    },
  };
}

export async function serveOnLoopback(fetch) {
  // The server's own kind of request can be copied only where it has replaced the global one.
  const whole = async (request) => {
    const { url, method, headers } = request;
    return new Request(url, { method, headers, body: (await request.text()) || undefined });
  };
  const server = fakeServer(async (request, bindings) => fetch(await whole(request), bindings));
  onTestFinished(() => server.close().closeAllConnections());
  return listenOnLoopback(server);
}
