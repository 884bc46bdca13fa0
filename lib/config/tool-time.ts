import { ConfigError } from "../contract/errors.ts";
import { agentEntries } from "./entries.ts";
import type { AgentOptions, BotOptions } from "./options.ts";

function toolTimeouts({ toolRules = {}, timeout }: AgentOptions): [setting: string, ms: number | undefined][] {
  const { toolMs, tools = {} } = typeof timeout === "object" ? timeout : {};
  return [
    ...Object.entries(toolRules).map(([name, rule]): [string, number | undefined] => [
      `toolRules.${name}.timeoutMs`,
      typeof rule === "object" ? rule.timeoutMs : undefined,
    ]),
    ["timeout.toolMs", toolMs],
    ...Object.entries(tools).map(([name, ms]): [string, number | undefined] => [`timeout.tools.${name}`, ms]),
  ];
}

/** A tool call cannot be handed over, so it must end within one invocation. */
export function assertToolsFit(options: BotOptions, limitMs: number): void {
  for (const [key, agent] of agentEntries(options)) {
    const [setting, ms] = toolTimeouts(agent).find(([, each = 0]) => each > limitMs) ?? [];
    if (setting)
      throw new ConfigError(
        `agents.${key}.${setting} is ${ms} ms, but the host ends a function after ${limitMs} ms. Lower it, or raise the function's maxDuration.`,
      );
  }
}
