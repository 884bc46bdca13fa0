import type { LanguageModelV4CallOptions } from "@ai-sdk/provider";
import type { Tool, ToolSet } from "ai";
import { prepareTools } from "ai/internal";
import type { Agent } from "../config/bot.ts";
import type { ToolRule } from "../config/options.ts";
import { ASK_USER, delegation } from "./built-in-tools.ts";
import { matches, rulesFor } from "./rules.ts";

type Described = NonNullable<LanguageModelV4CallOptions["tools"]>;

export interface Entry {
  tool: Tool;
  rule: ToolRule & { timeoutMs: number };
  asksUser?: boolean;
  /** The agent that it delegates to. */
  agent?: string;
}

/** The tools that one agent may use for one person in one place. */
export interface Toolbox {
  entries: Map<string, Entry>;
  described: Described;
  /** The patterns in `toolRules` that match no tool, and so guard nothing. */
  idleRules: string[];
}

export interface ToolboxInput {
  agent: Agent;
  agents: Map<string, Agent>;
  tools: ToolSet;
  /** The bot's own tools for memory, which alone do not bring `ask_user` with them. */
  builtIn: ToolSet;
  channelIds: string[];
  /** Whether the requester is one of these people, or has one of these roles. */
  isAmong(ids: string[]): Promise<boolean>;
}

/** Nothing, if the rules remove the tool. */
function ruleFor(agent: Agent, name: string, tool: Tool): Entry["rule"] | undefined {
  const rule = rulesFor(agent, name);
  return rule && { readOnly: tool.metadata?.readOnly === true, timeoutMs: agent.timeoutMs, ...rule };
}

// Turning a schema into JSON Schema is too slow to repeat before each model request.
const descriptions = new WeakMap<Tool, Described[number]>();

export async function describe(tools: [name: string, Tool][]): Promise<Described> {
  const all: Described = [];
  for (const [name, tool] of tools) {
    const known = descriptions.get(tool);
    const described = known?.name === name ? known : (await prepareTools({ tools: { [name]: tool } }))?.[0];
    if (!described) continue;
    descriptions.set(tool, described);
    all.push(described);
  }
  return all;
}

export async function packToolbox({
  agent,
  agents,
  tools,
  builtIn,
  channelIds,
  isAmong,
}: ToolboxInput): Promise<Toolbox> {
  const entries = new Map<string, Entry>();
  const names = ["ask_user"];
  async function offer(name: string, tool: Tool, role?: Partial<Entry>) {
    names.push(name);
    const rule = ruleFor(agent, name, tool);
    if (!rule || (rule.channels && !rule.channels.some((id) => channelIds.includes(id)))) return;
    if (!rule.roles || (await isAmong(rule.roles))) entries.set(name, { tool, rule, ...role });
  }

  for (const [name, tool] of Object.entries(tools)) await offer(name, tool);
  for (const key of agent.agents ?? []) await offer(`ask_${key}`, delegation(agents.get(key)), { agent: key });
  if (agent.askUser ?? entries.size > 0) await offer("ask_user", ASK_USER, { asksUser: true });
  for (const [name, tool] of Object.entries(builtIn)) if (!Object.hasOwn(tools, name)) await offer(name, tool);
  const idleRules = Object.keys(agent.toolRules ?? {}).filter((rule) => !names.some((name) => matches(rule, name)));
  return { entries, idleRules, described: await describe([...entries].map(([name, { tool }]) => [name, tool])) };
}
