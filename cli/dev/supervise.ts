import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { IS_SOURCE, ownFile } from "../../scripts/own-files.ts";
import { placePages } from "../../scripts/place-pages.ts";
import { CommandError } from "../failure.ts";
import { note, print, withProgress } from "../terminal.ts";
import type { VariableArgs } from "../variables.ts";
import { type Addresses, describeAddresses } from "./addresses.ts";
import type { Order, Outcome } from "./child.ts";
import { type Compiled, watchConfig } from "./watch.ts";

/** Longer than the server takes to hand its turns over. */
const STOP_WITHIN_MS = 10_000;

/** In the repository, the server looks for them among its sources. */
async function buildPages(): Promise<void> {
  const folder = ownFile("lib/hosts/node/pages");
  await placePages(folder, { precompress: true });
  await writeFile(join(folder, ".gitignore"), "*\n");
}

/** Each version of the bot gets a process, as modules cannot be unloaded. Closing its channel tells it to stop. */
function startChild(order: Order, onCrash: (error: string) => void) {
  const child: ChildProcess = fork(ownFile("cli/dev/child.ts"), { stdio: ["ignore", 2, 2, "ipc"] });
  const ended = once(child, "exit").then(([code, signal]) => `The bot ended with ${signal ?? `exit code ${code}`}.`);
  const outcome = Promise.race([
    once(child, "message").then(([message]) => message as Outcome),
    ended.then((error): Outcome => ({ error })),
  ]);
  let isStopping = false;
  void Promise.all([outcome, ended]).then(([it, error]) => !isStopping && !("error" in it) && onCrash(error));
  child.send(order);
  return {
    outcome,
    async stop() {
      isStopping = true;
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => child.kill("SIGKILL"), STOP_WITHIN_MS);
      await ended;
      clearTimeout(timer);
    },
  };
}

interface Supervising extends VariableArgs {
  isJson: boolean;
  /** Called after the first start. */
  onReady?(): void;
}

/** Runs the bot until a signal. A first start that fails ends the command, and a later one waits for a save. */
export async function supervise({ isJson, onReady, ...variables }: Supervising): Promise<void> {
  const end = Promise.withResolvers<void>();
  const pages = IS_SOURCE ? buildPages().catch(end.reject) : undefined;
  let running: ReturnType<typeof startChild> | undefined;
  let addresses: Addresses | undefined;
  let latest = 0;

  function fail(error: string): void {
    if (!addresses) end.reject(new CommandError(error));
    else if (isJson) void print(JSON.stringify({ event: "error", error }));
    else void note(`\n${error}\nMend that and save, and the bot reloads.\n`);
  }

  function announce(now: Addresses): void {
    const isSame = JSON.stringify(now) === JSON.stringify(addresses);
    const text = isSame ? "Reloaded." : describeAddresses(now);
    void print(isJson ? JSON.stringify({ event: addresses ? "reloaded" : "ready", ...now }) : text);
    if (!addresses) onReady?.();
    addresses = now;
  }

  async function reload(compiled: Compiled): Promise<void> {
    // What does not compile leaves the last version running.
    if ("error" in compiled) return fail(compiled.error);
    const own = ++latest;
    await running?.stop();
    if (own !== latest) return;
    running = startChild({ ...compiled, variables, isJson, lastUrl: addresses?.url }, fail);
    const [outcome] = await withProgress("Starting", Promise.all([running.outcome, pages]));
    if (own !== latest) return;
    if ("error" in outcome) fail(outcome.error);
    else announce(outcome);
  }

  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => end.resolve());
  // npm sends its SIGTERM to the shell that runs the script, and Debian's dies without passing it on.
  const parent = process.ppid;
  if (process.env.npm_lifecycle_event) setInterval(() => process.ppid !== parent && end.resolve(), 200).unref();

  const stopWatching = await watchConfig(variables.dotenv ?? ".env", (it) => void reload(it).catch(end.reject));
  try {
    await end.promise;
  } finally {
    await stopWatching();
    latest++;
    await running?.stop();
  }
}
