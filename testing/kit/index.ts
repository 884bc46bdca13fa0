import type { BotOptions } from "../../lib/config/options.ts";
import type { TestBot, TestBotOptions } from "./start.ts";

export type { LogEntry, TestBot, TestBotOptions } from "./start.ts";

/** Runs the result of `defineBot` against a simulated Slack and Discord, with a scripted model. */
export async function testBot(config: BotOptions, options: TestBotOptions = {}): Promise<TestBot> {
  if (!config?.channels?.adapters) throw new TypeError("testBot takes what defineBot returns.");
  // Imported late, so that using only the fakes loads neither the core nor Postgres.
  return (await import("./start.ts")).startTestBot(config, options);
}
