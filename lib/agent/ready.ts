import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { Instructions, LanguageModel, ToolSet } from "ai";
import { handOff } from "./calls/built-in-tools.ts";
import type { Frame } from "./context.ts";
import { describe, packToolbox } from "./calls/toolbox.ts";
import type { Agent, Bot } from "../config/bot.ts";
import type { Context } from "../config/options.ts";
import { memoryTools } from "../tools/index.ts";
import { buildPrompt, type Conversation, type Prompt } from "../prompt/build.ts";
import { type Setting, systemMessages } from "../prompt/system.ts";
import { scheduleTool } from "../tools/schedule.ts";
import { wellFormed } from "../support/text.ts";
import { unlessAborted, within } from "../support/time.ts";
import { knownName } from "../turn/names.ts";
import { isAmong } from "../turn/people.ts";
import type { Turn } from "../turn/claim.ts";

const warnedOf = new WeakSet<Agent>();

/** Where a prompt comes from: the conversation as it is now, or a run that has waited. */
export interface PromptSource {
  /** Reads what the prompt needs, beside the look-up of tools. */
  gather(): Promise<void>;
  conversation(): Conversation | undefined;
  /** The prompt of a run that has waited. */
  stored(): Prompt | undefined;
}

export function agentOf({ bot }: Turn, key: string): Agent {
  const agent = bot.agents.get(key);
  if (!agent) throw new Error(`The agent "${key}" is no longer configured.`);
  return agent;
}

/** Runs a function of the configuration, which must not hold the turn for ever. */
async function configured<T>(
  turn: Turn,
  agent: Agent,
  what: string,
  value: T | ((ctx: Context) => T | Promise<T>),
  context: Context,
) {
  if (typeof value !== "function") return value as T;
  const result = (async () => (value as (ctx: Context) => T | Promise<T>)(context))();
  return unlessAborted(within(agent.timeoutMs, what, result), turn.workSignal);
}

/** Describes the built-in tools, which would otherwise delay the first turn. */
export async function warmTools({ hasMemoryTools: memory }: Bot): Promise<void> {
  if (!memory) return;
  const tools = { ...memoryTools({ memory, reading: true, knowledge: false }), schedule: scheduleTool };
  for (const tool of Object.values(tools)) await describe(tool, true);
}

async function toolboxOf(turn: Turn, agent: Agent, context: Context, own: ToolSet | undefined, mcp: ToolSet = {}) {
  const { bot, channel, claim, question, delivery, log } = turn;
  const { handOff: ping } = channel;
  const notify = async (reason: string) => {
    if (!delivery.isFinal("hand-off")) delivery.set("hand-off", { text: wellFormed(reason), plain: true, ping }, true);
    await delivery.settled();
  };
  const has = {
    memory: bot.hasMemoryTools,
    reading: Boolean(channel.adapter.history?.read),
    knowledge: Object.keys(bot.options.knowledge ?? {}).length > 0,
  };
  const toolbox = await packToolbox({
    agent,
    agents: bot.agents,
    mcp,
    own: { ...(ping && { hand_off: handOff(notify) }), ...own },
    builtIn: { ...memoryTools(has), ...bot.schedules.toolsFor(turn), ...channel.adapter.actions?.tools?.(question) },
    channelIds: [claim.conversation.channelId, question.channelId],
    isAmong: (ids) => isAmong(turn, context.requester, ids),
  });
  const { idleRules: rules, unguarded: guards } = toolbox;
  if (guards.length)
    log.error("Tools are left out, as these guards of theirs cannot be honoured", { agent: agent.key, guards });
  if (rules.length && !warnedOf.has(agentOf(turn, agent.key))) {
    warnedOf.add(agentOf(turn, agent.key));
    log.warn("These toolRules match no tool", { agent: agent.key, rules });
  }
  return toolbox;
}

function settingOf({ bot, channel, claim, question }: Turn, agent: Agent): Setting {
  const place = { platform: channel.platform, channelId: claim.conversation.channelId, isDM: question.isDM };
  return {
    botName: bot.options.channels.userName ?? agent.name,
    place: bot.threadContext.addSystemMessage ? place : undefined,
  };
}

export interface Readied extends Pick<Frame, "agent" | "model" | "setting" | "prompt" | "toolbox"> {
  /** The prompt again, from what its source holds now. */
  rebuild(): Prompt;
}

/** Readies an agent for this turn: its model, its tools and its prompt. `picked` is a model that the caller asked for. */
export async function readyAgent(
  turn: Turn,
  usual: Agent,
  context: Context,
  source: PromptSource,
  { notes = [], picked }: { notes?: string[]; picked?: LanguageModelV4 | undefined } = {},
): Promise<Readied> {
  const { bot, channel } = turn;
  const setting = settingOf(turn, usual);
  const person = `${channel.name}/${context.requester.userId}`;
  const needsInstructions = !source.stored() || usual.prepareCall;
  let [tools, model, instructions, remote] = await Promise.all([
    configured(turn, usual, "tools", usual.tools, context),
    picked ?? configured<LanguageModel>(turn, usual, "model", usual.model, context),
    needsInstructions ? configured<Instructions>(turn, usual, "instructions", usual.instructions, context) : "",
    bot.mcp?.tools({ names: usual.mcpServers, context, person, waitUntil: turn.waitUntil }),
    source.gather(),
  ]);
  const unavailable = (remote?.unavailable ?? []).map(
    (name) => `The tools of "${name}" are unavailable now. Say so if they are needed.`,
  );
  const build = (): Prompt =>
    source.stored() ??
    buildPrompt({
      ...(source.conversation() as Conversation),
      system: systemMessages(instructions, setting),
      notes: [...unavailable, ...notes],
      maxTokens: usual.maxPromptTokens,
      mergeStrategy: bot.options.media?.mergeStrategy,
      botName: setting.botName,
      nameOf: (userId) => knownName(turn, userId),
    });

  let agent = usual;
  let prompt = build();
  let rebuild = build;
  if (usual.prepareCall) {
    const { prepareCall } = await import("./sdk/prepare-call.ts");
    const preparing = () => prepareCall(usual, { tools, model, instructions }, prompt.messages, context);
    const prepared = await configured(turn, usual, "prepareCall", preparing, context);
    const { messages } = prepared;
    agent = prepared.agent;
    ({ tools, instructions } = prepared.resolved as { tools: typeof tools; instructions: Instructions });
    model = picked ?? (prepared.resolved.model as LanguageModel);
    // A stored prompt has been through it already.
    const isRewritten = messages !== prompt.messages && !source.stored();
    if (isRewritten) rebuild = () => ({ ...build(), messages, repeated: [] });
    prompt = rebuild();
  }
  const isLoaded = model === picked || model === usual.model;
  return {
    ...{ agent, setting, prompt, rebuild },
    model: isLoaded ? (model as LanguageModelV4) : await bot.loadModel(model, `agents.${usual.key}.model`),
    toolbox: await toolboxOf(turn, agent, context, tools, remote?.tools),
  };
}
