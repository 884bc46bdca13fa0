// One Ctrl-C can arrive several times: from the terminal, which signals the whole process group, and again from
// npm. A server takes a second signal as "stop now". So each child gets a process group of its own, and hears
// only what the launcher relays. Windows has no such groups: there the console tells each process once.
import { spawn } from "node:child_process";
import { constants } from "node:os";

/** An expected way for the launcher to end: at most one sentence, and no stack trace. */
export class Failure extends Error {
  /** @param {string} message Empty when a child process has already said what went wrong. */
  constructor(message, exitCode = 1) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** @param {unknown} error */
export function reportFailure(error) {
  if (!(error instanceof Failure)) console.error(error);
  else if (error.message) console.error(error.message);
  process.exitCode = error instanceof Failure ? error.exitCode : 1;
}

const POSIX = process.platform !== "win32";
/** A signal that follows another this closely is an echo of it, not a second request. */
const ECHO_MS = 1000;

/** @type {import("node:child_process").ChildProcess | undefined} */
let child;
/** @type {{ signal: NodeJS.Signals, at: number } | undefined} */
let stop;

/** @param {NodeJS.Signals} signal */
const exitCodeFor = (signal) => 128 + constants.signals[signal];

/** @param {NodeJS.Signals} signal */
function requestStop(signal) {
  if (!child) process.exit(exitCodeFor(signal));
  if (stop && Date.now() - stop.at < ECHO_MS) return;
  stop = { signal, at: Date.now() };
  if (POSIX) child.kill(signal);
}

/** Call once, before the first `run`. */
export function relaySignals() {
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, requestStop);
  if (!POSIX) return;

  process.on("SIGTSTP", () => {
    child?.kill("SIGSTOP");
    process.kill(process.pid, "SIGSTOP");
  });
  process.on("SIGCONT", () => child?.kill("SIGCONT"));

  // npm sends its SIGTERM to the shell that runs the script, and Debian's dies without passing it on.
  if (!process.env.npm_lifecycle_script?.includes("launch.js")) return;
  const parent = process.ppid;
  setInterval(() => !stop && process.ppid !== parent && requestStop("SIGTERM"), 200).unref();
}

/**
 * Kills a process group when the returned pipe closes, which also happens when the launcher is killed outright.
 * @param {number} group
 */
function tether(group) {
  const script = 'read -r _; kill -s KILL -- "-$0"';
  const keeper = spawn("/bin/sh", ["-c", script, String(group)], {
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  // An image without a shell can still run the task.
  keeper.on("error", () => {});
  return keeper.stdin;
}

/**
 * Runs a program to its end. Rejects with a Failure that carries its exit code unless that is 0.
 * @param {string} command
 * @param {string[]} args
 * @param {{ shell?: boolean, stdio?: import("node:child_process").StdioOptions }} [options]
 * @returns {Promise<void>}
 */
export function run(command, args, { shell, stdio = "inherit" } = {}) {
  return new Promise((resolve, reject) => {
    // A step may end cleanly on a signal; the next one must not start then.
    if (stop) throw new Failure("", exitCodeFor(stop.signal));
    child = spawn(command, args, { shell, stdio, detached: POSIX });
    const pipe = POSIX && child.pid ? tether(child.pid) : undefined;
    child.on("error", (error) => reject(new Failure(`Could not run ${command}: ${error.message}.`)));
    child.on("exit", (code, signal) => {
      child = undefined;
      pipe?.destroy();
      if (code === 0) resolve();
      else reject(new Failure("", signal ? exitCodeFor(signal) : Number(code)));
    });
  });
}
