import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { build as bundle } from "esbuild";
import { lazily } from "../lib/support/cache.ts";
import { buildServer } from "../scripts/build-server.ts";
import { openFakes } from "./fakes.ts";
import type { Usage } from "./probe.ts";

const PRELOADS = { "loopback-only": "testing/loopback-only.ts", probe: "bench/probe.ts" };

const ENTRY = `
  import { serveAsProgram } from "./lib/hosts/node/serve.ts";
  import bot from "./bench/bot.ts";
  await serveAsProgram(bot);`;

/** Builds bot.ts as `npm run build` would. The folder is one from which the drivers can be imported. */
const build = lazily(async () => {
  await mkdir("node_modules/.cache", { recursive: true });
  const folder = mkdtempSync(resolve("node_modules/.cache/threadline-bench-"));
  process.once("exit", () => rmSync(folder, { recursive: true }));
  await buildServer(folder, {
    entryNames: "main",
    stdin: { contents: ENTRY, resolveDir: process.cwd() },
    keepNames: Boolean(process.env.BENCH_PROFILE),
  });
  // As JavaScript, or Node would load its type stripper, whose memory would count as the server's.
  await bundle({
    entryPoints: PRELOADS,
    outdir: folder,
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
  });
  const imports = Object.keys(PRELOADS).flatMap((name) => ["--import", join(folder, `${name}.js`)]);
  return [...imports, join(folder, "server.js")];
});

export type Stage = Awaited<ReturnType<typeof openStage>>;

/** The built server in a process of its own, among the fakes. `BENCH_PROFILE` names a folder for its CPU profile. */
export async function openStage(variables: Record<string, string>, nodeFlags: string[] = []) {
  const [fakes, program, cwd] = await Promise.all([openFakes(), build(), mkdtemp(join(tmpdir(), "threadline-bench-"))]);
  const env = { ...fakes.env, ...variables, FILES_DIR: cwd, HOST: "127.0.0.1", PORT: "0" };
  const { BENCH_PROFILE } = process.env;
  const profiling = BENCH_PROFILE ? ["--cpu-prof", `--cpu-prof-dir=${resolve(BENCH_PROFILE)}`] : [];
  const server = spawn(process.execPath, ["--expose-gc", ...nodeFlags, ...profiling, ...program], {
    cwd,
    env,
    stdio: [0, "pipe", 2, "ipc"],
  });
  const ended = { count: 0, lastReference: "" };
  const complaints = new Set<string>();
  const log = createInterface(server.stdout as NodeJS.ReadableStream);
  log.on("line", (line) => {
    const entry = JSON.parse(line);
    if (entry.port) log.emit("listening", entry.port);
    else if (entry.message === "The turn ended") {
      Object.assign(ended, { count: ended.count + 1, lastReference: entry.reference });
      log.emit("ended");
    } else if (entry.level !== "info" && !complaints.has(entry.message)) {
      complaints.add(entry.message);
      console.error(`The first of its kind: ${line}`);
    }
  });
  const exited = once(server, "exit");
  const whileAlive = <Value>(work: Promise<Value>) =>
    new Promise<Value>((done, fail) => {
      const onExit = () => fail(new Error("The server ended"));
      if (server.exitCode !== null || server.signalCode) onExit();
      server.once("exit", onExit);
      work.then(done, fail).finally(() => server.off("exit", onExit));
    });
  const [port] = await whileAlive(once(log, "listening"));

  return {
    ...fakes,
    env,
    origin: `http://127.0.0.1:${port}`,
    ended,
    /** Resolves when that many more turns have ended. */
    async answered(count: number): Promise<void> {
      const signal = AbortSignal.timeout(300_000);
      for (const goal = ended.count + count; ended.count < goal; ) await whileAlive(once(log, "ended", { signal }));
    },
    /** With "collect", garbage is collected first. */
    async usage(how: "as it is" | "collect" = "as it is"): Promise<Usage> {
      server.send(how);
      return (await whileAlive(once(server, "message")))[0];
    },
    async close() {
      server.kill();
      await exited;
      fakes.close();
      await rm(cwd, { recursive: true });
    },
  };
}
