import { type StdioOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import type { Env } from "../../lib/contract/host.ts";
import { secretsBlanker } from "../../lib/support/log.ts";
import { CommandError } from "../failure.ts";
import { indent } from "../terminal.ts";

const IS_WINDOWS = process.platform === "win32";

interface Running {
  env?: Env;
  /** Secrets go here, as other users of a machine can read a process's arguments. */
  input?: string;
}

/** The project's own copy of a program, or else the one on the PATH. */
export function findProgram(name: string, env: Env): string | undefined {
  const folders = [resolve("node_modules/.bin"), ...(env.PATH ?? env.Path ?? "").split(delimiter).filter(Boolean)];
  const files = IS_WINDOWS ? [`${name}.exe`, `${name}.cmd`] : [name];
  return folders.flatMap((folder) => files.map((file) => join(folder, file))).find(existsSync);
}

/** A program that a deploy runs, such as the host's own tool. `name` is what a person would type. */
export function program(name: string, start: string[], shell: Env) {
  async function run(words: string[], stdio: StdioOptions, { env, input }: Running = {}) {
    const [file = "", ...args] = [...start, ...words];
    // Only a shell can start what npm installs on Windows.
    const needsShell = file.endsWith(".cmd");
    const child = spawn(needsShell ? [file, ...args].map((it) => `"${it}"`).join(" ") : file, needsShell ? [] : args, {
      shell: needsShell,
      env: { ...shell, ...env },
      stdio,
    });
    const stop = () => child.kill();
    process.once("exit", stop);
    child.stdin?.on("error", () => {}).end(input);
    const [stdout, stderr, [code]] = await Promise.all([
      child.stdout ? text(child.stdout) : "",
      child.stderr ? text(child.stderr) : "",
      once(child, "close"),
    ]).finally(() => process.off("exit", stop));
    if (code === 0) return stdout;
    const said = secretsBlanker({ ...process.env, ...shell, SECRET: input })(stderr + stdout).trim();
    throw new CommandError(`\`${[name, ...words].join(" ")}\` failed${said ? `:\n\n${indent(said, "  ")}` : "."}`);
  }

  return {
    /** Leaves the terminal to it, so that it can ask questions. Our own stdout is kept for the result. */
    show: (words: string[], running?: Running) => run(words, ["inherit", 2, 2], running),
    /** Shows its progress, and returns its stdout. */
    watch: (words: string[]) => run(words, ["inherit", "pipe", 2]),
    /** Returns its stdout. What else it says is shown only if it fails. */
    read: (words: string[], running?: Running) => run(words, "pipe", running),
  };
}

export type Program = ReturnType<typeof program>;
