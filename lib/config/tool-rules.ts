import type { AgentOptions, ToolRule } from "./options.ts";

export const matches = (pattern: string, name: string) =>
  new RegExp(`^${pattern.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(name);

/** What an agent's rules say of a tool. Nothing, if they remove it. */
export function rulesFor({ toolRules = {} }: Pick<AgentOptions, "toolRules">, name: string): ToolRule | undefined {
  let isOn = true;
  const rule: ToolRule = {};
  for (const [pattern, given] of Object.entries(toolRules)) {
    if (!matches(pattern, name)) continue;
    isOn = typeof given === "boolean" ? given : isOn || pattern === name;
    Object.assign(rule, given);
  }
  return isOn ? rule : undefined;
}
