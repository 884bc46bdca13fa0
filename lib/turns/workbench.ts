import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import type { ToolSet } from "ai";
import { handOff } from "../agent/built-in-tools.ts";
import { buildPrompt, type PromptInput } from "../agent/prompt.ts";
import type { Workbench } from "../agent/run.ts";
import { callsWithRequests, type Run } from "../agent/state.ts";
import type { Toolbox } from "../agent/toolbox.ts";
import type { Agent, Bot } from "../config/bot.ts";
import type { Context } from "../config/options.ts";
import { SCOPE } from "../memory/scope.ts";
import { memoryTools } from "../memory/tools.ts";
import { scheduleTool } from "../schedules/tool.ts";
import { safeFileName, wellFormed } from "../support/text.ts";
import { unlessAborted, within } from "../support/time.ts";
import { knownName } from "./names.ts";
import { canBeSettled, isAmong } from "./people.ts";
import { scopeFor } from "./scope.ts";
import { spendingOf } from "./spending.ts";
import type { Turn } from "./turn.ts";
import type { RunView } from "./view.ts";

/** What Discord takes from a server without boosts. */
const MAX_ARTIFACT_BYTES = 10 * 2 ** 20;

/** Loaded at first use, and kept, as even a repeated import is slow. */
let toolboxModule: typeof import("../agent/toolbox.ts") | undefined;

const warnedOfRules = new WeakSet<Agent>();

export interface Equipment {
  toolbox?: Toolbox;
  /** What the model should know about its tools. */
  notes: string[];
}

/** Runs a function of the configuration, which must not hold the turn for ever. */
async function configured<T>(
  { workSignal }: Turn,
  agent: Agent,
  what: string,
  value: T | ((ctx: Context) => T | Promise<T>),
  context: Context,
) {
  if (typeof value !== "function") return value as T;
  const result = (async () => (value as (ctx: Context) => T | Promise<T>)(context))();
  return unlessAborted(within(agent.timeoutMs, what, result), workSignal);
}

/** Loads and describes the built-in tools, which would otherwise delay the first turn. */
export async function warmTools({ hasMemoryTools: memory }: Bot): Promise<void> {
  if (!memory) return;
  toolboxModule = await import("../agent/toolbox.ts");
  const tools = { ...memoryTools({ memory, reading: true, knowledge: false }), schedule: scheduleTool };
  await toolboxModule.describe(Object.entries(tools));
}

export async function equip(turn: Turn, agent: Agent, context: Context): Promise<Equipment> {
  const { bot, channel, claim, question, delivery } = turn;
  const { handOff: ping } = channel;
  const has = {
    memory: bot.hasMemoryTools,
    reading: Boolean(channel.adapter.read),
    knowledge: Object.keys(bot.options.knowledge ?? {}).length > 0,
  };
  const hasOwn = agent.tools || agent.agents || agent.askUser || agent.mcpServers.length || ping;
  const scheduling = bot.schedules.toolsFor(turn);
  const ofPlatform = channel.adapter.tools?.(question);
  if (!(hasOwn || has.memory || has.knowledge || scheduling || ofPlatform)) return { notes: [] };

  const person = `${channel.name}/${context.requester.userId}`;
  const [module, own, remote] = await Promise.all([
    toolboxModule ?? import("../agent/toolbox.ts"),
    configured<ToolSet | undefined>(turn, agent, "tools", agent.tools, context),
    bot.mcp?.tools({ names: agent.mcpServers, context, person, waitUntil: turn.waitUntil }),
  ]);
  const notify = async (reason: string) => {
    if (!delivery.isFinal("hand-off")) delivery.set("hand-off", { text: wellFormed(reason), plain: true, ping }, true);
    await delivery.settled();
  };
  toolboxModule = module;
  const toolbox = await module.packToolbox({
    agent,
    agents: bot.agents,
    tools: { ...remote?.tools, ...(ping && { hand_off: handOff(notify) }), ...own },
    builtIn: { ...memoryTools(has), ...scheduling, ...ofPlatform },
    channelIds: [claim.conversation.channelId, question.channelId],
    isAmong: (ids) => isAmong(turn, context.requester, ids),
  });
  if (toolbox.idleRules.length && !warnedOfRules.has(agent)) {
    warnedOfRules.add(agent);
    turn.log.warn("These toolRules match no tool", { agent: agent.key, rules: toolbox.idleRules });
  }
  const unavailable = remote?.unavailable ?? [];
  return {
    toolbox,
    notes: unavailable.map((name) => `The tools of "${name}" are unavailable now. Say so if they are needed.`),
  };
}

export async function promptOf(
  turn: Turn,
  agent: Agent,
  context: Context,
  input: Pick<PromptInput, "history" | "current" | "notes" | "summary" | "facts" | "files">,
): Promise<LanguageModelV4Prompt> {
  const { bot, channel, claim, question } = turn;
  const setting = { platform: channel.platform, channelId: claim.conversation.channelId, isDM: question.isDM };
  return buildPrompt({
    ...input,
    summary: bot.summariser && input.summary,
    instructions: await configured<string>(turn, agent, "instructions", agent.instructions, context),
    maxTokens: agent.maxPromptTokens,
    mergeStrategy: bot.options.media?.mergeStrategy,
    botName: bot.options.channels.userName ?? agent.name,
    setting: bot.threadContext.addSystemMessage ? setting : undefined,
    nameOf: (userId) => knownName(turn, userId),
  });
}

export function agentOf({ bot }: Turn, key: string): Agent {
  const agent = bot.agents.get(key);
  if (!agent) throw new Error(`The agent "${key}" is no longer configured.`);
  return agent;
}

export function workbenchOf(turn: Turn, run: Run, context: Context, view: RunView): Workbench {
  const { bot, channel, claim, journal, log } = turn;
  let requests = callsWithRequests(run).reduce(
    (most, { request }) => Math.max(most, Number(request.id.split("-")[1])),
    0,
  );
  const { meter, isPaused, readPauses } = spendingOf(turn);
  return {
    run,
    meter,
    isPaused,
    readPauses,
    fallbacks: bot.policy.fallbacks,
    context: Object.assign({ [SCOPE]: scopeFor(turn, run) }, context),
    log,
    signal: turn.workSignal,
    record: turn.record,
    checkpoint: () => journal.commit(),
    onCall: (call, event) => view.onCall(call, event),
    recordCall: (detail) =>
      bot.records
        .saveCall(claim.conversation.id, detail)
        .catch((error: unknown) => log.warn("A call was not traced", { error })),

    async frameFor(key, task, call) {
      const agent = agentOf(turn, key);
      call.delegate ??= { agent: key, steps: [] };
      const { toolbox, notes } = await equip(turn, agent, context);
      const current = [
        { role: "user" as const, text: task, author: { userId: "agent", name: run.agent, isBot: true } },
      ];
      const prompt = await promptOf(turn, agent, context, { history: [], current, notes });
      return { id: call.id, agent, prompt, toolbox, steps: call.delegate.steps, onText() {}, onRestart() {} };
    },

    async openRequest(kind, named) {
      const id = `${run.id}-${++requests}`;
      const approvers = kind === "approval" ? (named ?? channel.approvers) : undefined;
      if (!(await canBeSettled(turn, run, { kind, approvers }))) return undefined;
      return { id, kind, approvers, status: "open", expiresAt: Date.now() + bot.requestTtlMs };
    },

    async attach(call, { name: given, mimeType, data }) {
      const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
      if (!bytes.length || bytes.length > MAX_ARTIFACT_BYTES)
        throw new RangeError(`${given} must have 1 byte to 10 MiB.`);
      const name = safeFileName(given);
      // Named after its call, so that a read-only tool that runs again does not upload twice.
      const file = { id: `${call.id}/${name}`, name, mimeType };
      await bot.records.saveArtifact(claim.conversation.id, file, bytes);
      const others = call.display?.files?.filter(({ id }) => id !== file.id) ?? [];
      view.display(call, { files: [...others, file] });
    },
  };
}
