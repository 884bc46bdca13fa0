import type { Log } from "../../contract/host.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
/** Enough for a process that has nothing else to do to end by itself. */
const SETTLE_MS = 1000;

/**
 * Stops a server on SIGTERM or SIGINT, in a program that is somebody else's. Returns what stops the listening.
 * Listening takes away the signal's usual effect, so it is sent again afterwards, unless the program listens too.
 */
export function stopOnSignals(stop: () => Promise<void>, log: Log): () => void {
  async function onSignal(signal: NodeJS.Signals) {
    const isAlone = process.listenerCount(signal) === 1;
    await stop().catch((error: unknown) => log.error("The server did not stop cleanly", { error }));
    if (isAlone) setTimeout(() => process.kill(process.pid, signal), SETTLE_MS).unref();
  }
  // First, so that a listener that the program added with `once` is still there to be counted.
  for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  return () => {
    for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}

/** For a server that is the whole program. Returns what stops it and ends the process, as SIGTERM and SIGINT do. */
export function ownProcess(stop: () => Promise<void>, log: Log): () => Promise<void> {
  const exit = () => stop().then(() => process.exit(0));
  for (const signal of SIGNALS) process.on(signal, exit);
  // A stray rejection in a handler or a tool must not cut off every other reply in the process.
  process.on("unhandledRejection", (error) => log.error("A promise was rejected and nobody was waiting", { error }));
  return exit;
}
