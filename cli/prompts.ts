import { CommandError } from "./failure.ts";

type Prompts = typeof import("@clack/prompts");

export const canAsk = (): boolean => Boolean(process.stdin.isTTY && process.stderr.isTTY);

/** Asks on stderr, which leaves stdout to the result. */
export async function ask<T>(question: (prompts: Prompts, where: { output: NodeJS.WriteStream }) => Promise<T>) {
  const prompts = await import("@clack/prompts");
  const answer = await question(prompts, { output: process.stderr });
  if (prompts.isCancel(answer)) throw new CommandError("Cancelled.", "cancelled");
  return answer as Exclude<T, symbol>;
}
