import { CommandError, explain } from "../failure.ts";
import { note } from "../terminal.ts";
import type { Step } from "./target.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Runs the steps in order. If one fails or is interrupted, the error says how far they got. */
export async function runSteps(steps: Step[]): Promise<void> {
  let cancel = () => {};
  const cancelled = new Promise<never>((_, reject) => {
    cancel = () => reject(new CommandError("Cancelled.", "cancelled"));
  });
  for (const signal of SIGNALS) process.once(signal, cancel);
  try {
    for (const [at, { name, run }] of steps.entries()) {
      await Promise.race([note(`\n${name}…`).then(run), cancelled]).catch((error: unknown) => {
        const state = (index: number) => (index < at ? "done" : index === at ? "NOT FINISHED" : "not started");
        const lines = steps.map((step, index) => `  ${state(index).padEnd(12)}  ${step.name}`);
        const message = [explain(error), "", ...lines, "", "It is safe to run this again."].join("\n");
        throw error instanceof CommandError ? Object.assign(error, { message }) : new CommandError(message);
      });
    }
  } finally {
    for (const signal of SIGNALS) process.off(signal, cancel);
  }
}
