import type { JSONSchema7 } from "@ai-sdk/provider";
import { asSchema, getToolTimeoutMs, jsonSchema, type ModelMessage, type Schema, type Tool, type ToolSet } from "ai";
import { unknownGuard } from "../../config/agent-settings.ts";
import type { Agent } from "../../config/agents.ts";
import type { ToolRule } from "../../config/options.ts";
import { matches, rulesFor } from "../../config/tool-rules.ts";
import { READ_ATTACHMENT } from "../../files/reach.ts";
import { pointsToMore } from "../../prompt/file-tag.ts";
import { READ_RESULT } from "../../prompt/results.ts";
import type { ToolStep } from "../../store/run.ts";
import { estimateTokens } from "../../support/text.ts";
import { ASK_USER, delegation, READ_RESULT_TOOL } from "./built-in-tools.ts";

/** Beyond both, tools are found by search. Below either, the step that a search takes would cost more than it saves. */
const MANY_TOOLS = 10;
const MANY_TOKENS = 8000;
const SEARCH_TOOLS = "search_tools";
/** The mark that the AI SDK puts on `toolSearch()`, by which each of its copies knows one. */
const TOOL_SEARCH = Symbol.for("vercel.ai.toolSearch");

export interface Entry {
  tool: Tool;
  rule: ToolRule & { timeoutMs: number };
  source: "own" | "mcp" | "built-in";
  /** What the loop does itself in place of running it. */
  role?: "ask" | "delegate" | "search" | "reopen";
  /** The agent that it delegates to. */
  agent?: string;
  schema: Schema;
  tokens: number;
  /** It is offered only once a search has found it. */
  isDeferred?: boolean;
}

/** The tools that one agent may use for one person in one place. */
export interface Toolbox {
  entries: Map<string, Entry>;
  /** The keys of `toolRules` and `toolApproval` that match no tool, and so guard nothing. */
  idleRules: string[];
  /** The tools that are left out, each with the guard of its own that cannot be honoured. */
  unguarded: string[];
}

export interface ToolboxInput {
  agent: Agent;
  /** Those that work in this place. */
  agents: Map<string, Agent>;
  own: ToolSet;
  mcp: ToolSet;
  /** The bot's own tools for memory, which alone do not bring `ask_user` with them. */
  builtIn: ToolSet;
  channelIds: string[];
  /** Whether the requester is one of these people, or has one of these roles. */
  isAmong(ids: string[]): Promise<boolean>;
}

const toolTimeoutMs = (agent: Agent, toolName: string): number =>
  getToolTimeoutMs(agent.timeout, toolName) ?? agent.timeoutMs;

/** Every prompt pays for the built-in tools, and these keywords tell a model nothing that it needs. */
const lean = (schema: JSONSchema7): JSONSchema7 =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    ["$schema", "additionalProperties", "minLength", "minimum"].includes(key) || value === Number.MAX_SAFE_INTEGER
      ? undefined
      : value,
  );

// Turning a schema into JSON Schema is too slow to repeat before each model request.
const schemas = new WeakMap<object, Pick<Entry, "schema" | "tokens">>();

/** The schema checks an input but leaves it as the model wrote it, as only that is sure to survive a checkpoint. */
export async function describe(tool: Tool, isBuiltIn: boolean): Promise<Pick<Entry, "schema" | "tokens">> {
  let known = schemas.get(tool.inputSchema ?? tool);
  if (!known) {
    const own = asSchema(tool.inputSchema);
    const json = tool.type === "provider" ? {} : isBuiltIn ? lean(await own.jsonSchema) : await own.jsonSchema;
    const validate: Schema["validate"] = async (value) => {
      const result = await own.validate?.(value);
      return result?.success === false ? result : { success: true, value };
    };
    known = { schema: jsonSchema(json, { validate }), tokens: estimateTokens(JSON.stringify(json)) };
    schemas.set(tool.inputSchema ?? tool, known);
  }
  return {
    ...known,
    tokens: known.tokens + (typeof tool.description === "string" ? tool.description.length >> 2 : 0) + 15,
  };
}

/** The tools of MCP servers give way first. */
function deferMany(entries: Entry[]): void {
  if (entries.some(({ tool }) => tool.type === "provider" && tool.id.includes("tool_search"))) return;
  const mayWait = entries.filter(
    ({ tool, role, source }) =>
      source !== "built-in" && !role && tool.type !== "provider" && tool.deferLoading === undefined,
  );
  for (const source of ["mcp", "own"]) {
    const sent = mayWait.filter(({ isDeferred }) => !isDeferred);
    if (sent.length <= MANY_TOOLS || sent.reduce((sum, { tokens }) => sum + tokens, 0) <= MANY_TOKENS) return;
    for (const entry of sent) entry.isDeferred = entry.source === source;
  }
}

export async function packToolbox(input: ToolboxInput): Promise<Toolbox> {
  const { agent, agents, own, mcp, builtIn, channelIds, isAmong } = input;
  const entries = new Map<string, Entry>();
  const names = ["ask_user", READ_ATTACHMENT];
  const unguarded: string[] = [];

  async function add(name: string, tool: Tool, source: Entry["source"], rule: ToolRule, more?: Partial<Entry>) {
    const readOnly = tool.metadata?.readOnly === true || tool.replay === "safe" || TOOL_SEARCH in tool;
    entries.set(name, {
      ...{ tool, source, isDeferred: tool.deferLoading, role: TOOL_SEARCH in tool ? "search" : undefined },
      rule: { readOnly, timeoutMs: toolTimeoutMs(agent, name), ...rule },
      ...(await describe(tool, source === "built-in")),
      ...more,
    });
  }
  async function offer(name: string, tool: Tool, source: Entry["source"], more?: Partial<Entry>) {
    names.push(name);
    const rule = rulesFor(agent, name);
    if (!rule || (rule.channels && !rule.channels.some((id) => channelIds.includes(id)))) return;
    const guard = source === "own" && unknownGuard(tool, rule);
    if (guard) unguarded.push(`${name}.${guard}`);
    else if (!rule.roles || (await isAmong(rule.roles))) await add(name, tool, source, rule, more);
  }

  for (const [name, tool] of Object.entries(mcp)) if (!Object.hasOwn(own, name)) await offer(name, tool, "mcp");
  for (const [name, tool] of Object.entries(own)) await offer(name, tool, "own");
  for (const key of agent.agents ?? []) {
    const name = `ask_${key}`;
    if (agents.has(key)) await offer(name, delegation(agents.get(key)), "built-in", { role: "delegate", agent: key });
    else names.push(name);
  }
  if (agent.askUser ?? entries.size > 0) await offer("ask_user", ASK_USER, "built-in", { role: "ask" });
  for (const [name, tool] of Object.entries(builtIn))
    if (!Object.hasOwn(own, name) && !Object.hasOwn(mcp, name)) await offer(name, tool, "built-in");

  // These two only lead to what the rules have allowed already, so no rule removes them.
  deferMany([...entries.values()]);
  const deferred = [...entries].filter(([, { isDeferred }]) => isDeferred).map(([name]) => name);
  if (deferred.length && ![...entries.values()].some(({ role }) => role === "search")) {
    const name = entries.has(SEARCH_TOOLS) ? `${SEARCH_TOOLS}_here` : SEARCH_TOOLS;
    await add(name, (await import("./tool-search.ts")).searchFor(deferred), "built-in", {});
  }
  if (!entries.has(READ_RESULT)) await add(READ_RESULT, READ_RESULT_TOOL, "built-in", {}, { role: "reopen" });
  const idleRules = Object.keys({ ...agent.toolRules, ...agent.toolApproval }).filter(
    (rule) => !names.some((name) => matches(rule, name)),
  );
  return { entries, idleRules, unguarded };
}

/** The tools that the steps so far have called, or found by a search. */
function discovered({ entries }: Toolbox, steps: ToolStep[]): Set<string> {
  const names = steps
    .flatMap(({ calls }) => calls)
    .flatMap(({ toolName, output }) => {
      const isSearch = entries.get(toolName)?.role === "search" && output?.type === "json";
      const { tools = [] } = (isSearch ? output.value : {}) as { tools?: { name: string }[] };
      return [toolName, ...tools.map(({ name }) => name)];
    });
  return new Set(names);
}

export interface Offer {
  /** For the model call, which runs none of them. */
  tools: ToolSet;
  tokens: number;
}

export interface Occasion {
  steps: ToolStep[];
  /** The prompt holds only the start of some result. */
  hasStubs: boolean;
  /** The prompt's own. */
  messages: ModelMessage[];
  activeTools?: readonly string[] | undefined;
  /** The tool that `toolChoice` names. */
  chosen?: string | undefined;
  isPaused(name: string): boolean;
}

/** The tools that one step is offered. */
export function offerOf(
  toolbox: Toolbox,
  { steps, hasStubs, messages, activeTools, chosen, isPaused }: Occasion,
): Offer {
  const found = discovered(toolbox, steps);
  const offered = [...toolbox.entries].filter(([name, { tool, role, source, isDeferred }]) => {
    if (role === "reopen") return hasStubs;
    if (name === READ_ATTACHMENT && source === "built-in" && !pointsToMore(messages)) return false;
    if (isPaused(name) || (activeTools && !activeTools.includes(name))) return false;
    // An agent that picks its tools by name needs no search, unless it asks for one.
    return !isDeferred || found.has(name) || name === chosen || (activeTools && !tool.deferLoading);
  });
  return {
    tools: Object.fromEntries(
      offered.map(([name, { tool, schema }]) => [name, { ...tool, inputSchema: schema } as Tool]),
    ),
    tokens: offered.reduce((sum, [, { tokens }]) => sum + tokens, 0),
  };
}
