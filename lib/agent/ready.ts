import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { Instructions, LanguageModel, Tool, ToolSet } from "ai";
import type { Agent } from "../config/agents.ts";
import { pathsIn } from "../config/knowledge.ts";
import type { Context } from "../config/options.ts";
import type { Settings } from "../config/settings.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import type { Author } from "../contract/message.ts";
import { buildPrompt, type Conversation, type Prompt, type PromptSource } from "../prompt/build.ts";
import { type Setting, systemMessages } from "../prompt/system.ts";
import { unlessAborted, within } from "../support/time.ts";
import { USUAL_SCHEMAS } from "../tools/index.ts";
import type { Mcp } from "../tools/mcp/contract.ts";
import { describe, packToolbox, type Toolbox, type ToolboxInput } from "./calls/toolbox.ts";
import type { Frame } from "./context.ts";
import type { Models } from "./load.ts";

/** The turn for which an agent is readied. */
export interface Readying extends Pick<ToolboxInput, "agents" | "channelIds" | "isAmong"> {
  settings: Pick<Settings, "sharedName" | "threadContext" | "mergeStrategy" | "knowledge">;
  context: Context;
  place: Setting["place"];
  added?: Setting["added"];
  /** The bot's own tools. Those in `own` count as the agent's. `documents` are the paths that it may search. */
  tools(documents: Set<string>): Pick<ToolboxInput, "own" | "builtIn">;
  mcpTools(servers: string[]): ReturnType<Mcp["tools"]> | undefined;
  loadModel: Models["load"];
  named(author: Author): Author;
  /** The keys of the agents whose idle rules the log has named. */
  warned: Set<string>;
  signal: AbortSignal;
  log: Log;
}

/** Runs a function of the configuration, which must not hold the turn for ever. */
async function configured<T>(
  { context, signal }: Readying,
  agent: Agent,
  what: string,
  value: T | ((ctx: Context) => T | Promise<T>),
) {
  if (typeof value !== "function") return value as T;
  const result = (async () => (value as (ctx: Context) => T | Promise<T>)(context))();
  return unlessAborted(within(agent.timeoutMs, what, result), signal);
}

/** Describes the usual tools, which would otherwise delay the first turn. */
export async function warmTools(): Promise<void> {
  for (const inputSchema of USUAL_SCHEMAS) await describe({ inputSchema } as Tool, true);
}

async function documentsOf(readying: Readying, agent: Agent): Promise<Set<string>> {
  if (agent.knowledge instanceof Set) return agent.knowledge;
  const names = await configured<string[]>(readying, agent, "knowledge", agent.knowledge);
  if (!Array.isArray(names))
    throw new ConfigError(`agents.${agent.key}.knowledge must give a list of files and folders.`);
  return pathsIn(readying.settings.knowledge, names);
}

async function toolboxOf(readying: Readying, agent: Agent, tools: ToolSet | undefined, mcp: ToolSet = {}) {
  const { agents, channelIds, isAmong, warned, log } = readying;
  const { own, builtIn } = readying.tools(await documentsOf(readying, agent));
  const toolbox = await packToolbox({ agent, agents, mcp, own: { ...own, ...tools }, builtIn, channelIds, isAmong });
  const { idleRules: rules, unguarded: guards } = toolbox;
  if (guards.length)
    log.error("Tools are left out, as these guards of theirs cannot be honoured", { agent: agent.key, guards });
  if (rules.length && !warned.has(agent.key)) {
    warned.add(agent.key);
    log.warn("These toolRules or toolApproval entries match no tool", { agent: agent.key, rules });
  }
  return toolbox;
}

/** Whoever may no longer use a tool here no longer gets what it returned. */
const withResultsOf = ({ entries }: Toolbox, conversation: Conversation): Conversation => ({
  ...conversation,
  history: conversation.history.map((entry) =>
    entry.results ? { ...entry, results: entry.results.filter(({ toolName }) => entries.has(toolName)) } : entry,
  ),
});

export interface Readied extends Pick<Frame, "agent" | "model" | "setting" | "prompt" | "toolbox"> {
  /** The prompt again, from what its source holds now. */
  rebuild(): Prompt;
}

/** Readies an agent for this turn: its model, its tools and its prompt. `picked` is a model that the caller asked for. */
export async function readyAgent(
  readying: Readying,
  usual: Agent,
  source: PromptSource,
  { notes = [], picked }: { notes?: string[]; picked?: LanguageModelV4 | undefined } = {},
): Promise<Readied> {
  const { settings, context, named } = readying;
  const setting = {
    botName: settings.sharedName ?? usual.name,
    place: settings.threadContext.addSystemMessage ? readying.place : undefined,
    added: readying.added,
  };
  const needsInstructions = !source.stored() || usual.prepareCall;
  let [tools, model, instructions, remote] = await Promise.all([
    configured(readying, usual, "tools", usual.tools),
    picked ?? configured<LanguageModel>(readying, usual, "model", usual.model),
    needsInstructions ? configured<Instructions>(readying, usual, "instructions", usual.instructions) : "",
    readying.mcpTools(usual.mcpServers),
    source.gather(),
  ]);
  const unavailable = (remote?.unavailable ?? []).map(
    (name) => `The tools of "${name}" are unavailable now. Say so if they are needed.`,
  );
  let toolbox = await toolboxOf(readying, usual, tools, remote?.tools);
  const build = (): Prompt =>
    source.stored() ??
    buildPrompt({
      ...withResultsOf(toolbox, source.conversation() as Conversation),
      system: systemMessages(instructions, setting),
      notes: [...unavailable, ...notes],
      maxTokens: usual.maxPromptTokens,
      mergeStrategy: settings.mergeStrategy,
      botName: setting.botName,
      named,
    });

  let agent = usual;
  let prompt = build();
  let rebuild = build;
  if (usual.prepareCall) {
    const { prepareCall } = await import("./sdk/prepare-call.ts");
    const preparing = () => prepareCall(usual, { tools, model, instructions }, prompt.messages, context);
    const prepared = await configured(readying, usual, "prepareCall", preparing);
    const { messages } = prepared;
    agent = prepared.agent;
    ({ tools, instructions } = prepared.resolved as { tools: typeof tools; instructions: Instructions });
    model = picked ?? (prepared.resolved.model as LanguageModel);
    // A stored prompt has been through it already.
    const isRewritten = messages !== prompt.messages && !source.stored();
    if (isRewritten) rebuild = () => ({ ...build(), messages, repeated: [] });
    toolbox = await toolboxOf(readying, agent, tools, remote?.tools);
    prompt = rebuild();
  }
  const isLoaded = picked || model === usual.model;
  return {
    ...{ agent, setting, prompt, rebuild, toolbox },
    model: isLoaded ? (model as LanguageModelV4) : await readying.loadModel(model, `agents.${usual.key}.model`),
  };
}
