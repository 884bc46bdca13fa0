// One version of the bot under `threadline dev`.
import { once } from "node:events";
import { enableCompileCache } from "node:module";
import { runConfig } from "../config.ts";
import { explain } from "../failure.ts";
import { noteLogLine } from "../log-line.ts";
import { note } from "../terminal.ts";
import { loadVariables, type VariableArgs } from "../variables.ts";
import type { Addresses } from "./addresses.ts";

export interface Order {
  source: string;
  variables: VariableArgs;
  isJson: boolean;
  /** Open pages reconnect to it, so a port that the system chose is kept. */
  lastUrl: string | undefined;
}

export type Outcome = Addresses | { error: string };

let serving: Promise<{ stop(): Promise<void> }> | undefined;

async function start({ source, variables, isJson, lastUrl }: Order): Promise<Addresses> {
  process.env.NODE_ENV = "development";
  loadVariables(variables);
  if (lastUrl && process.env.PORT?.trim() === "0") process.env.PORT = new URL(lastUrl).port;
  const options = await runConfig(source);
  const { serveForDevelopment } = await import("./serve.ts");
  const starting = serveForDevelopment(options, isJson ? note : noteLogLine);
  serving = starting;
  return (await starting).addresses;
}

enableCompileCache();
// Ending in mid-start could leave the embedded database half made, so a stop waits for the start.
const stop = () => void (serving?.then((it) => it.stop()) ?? Promise.resolve()).finally(() => process.exit());
process.on("disconnect", stop).on("SIGINT", stop).on("SIGHUP", stop);

const [order] = await once(process, "message");
const outcome: Outcome = await start(order).catch((error: unknown) => ({ error: explain(error) }));
process.send?.(outcome, () => "error" in outcome && process.exit(1));
