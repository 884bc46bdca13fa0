import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { ToolSet } from "ai";
import { fixedModelOf } from "./load.ts";
import type { ModelRequest } from "./step/model-call.ts";
import { callsIn } from "./step/response.ts";
import { generateStep } from "./step/step.ts";
import { offerOf } from "./calls/toolbox.ts";
import type { Bot } from "../config/bot.ts";
import type { Host, Log } from "../contract/host.ts";
import { paying } from "../policy/paying.ts";
import { withCacheMarks } from "../prompt/cache.ts";
import { summaryDue } from "../prompt/history.ts";
import { MAX_SUMMARY_CHARS, sharedSummaryPrompt, summaryPrompt } from "../prompt/summary.ts";
import { ALL_TURNS } from "../store/pauses.ts";
import type { Claim, Ending } from "../store/records.ts";
import { clip } from "../support/text.ts";
import type { Readied } from "./ready.ts";

type Material = NonNullable<Awaited<ReturnType<Bot["summaries"]["unsummarised"]>>>;

interface SummaryCall {
  model: LanguageModelV4;
  request: ModelRequest;
  toolTokens?: number;
}

const hasProviderTool = (tools: ToolSet) => Object.values(tools).some(({ type }) => type === "provider");

/** A call that begins as the turn's own did, so that the provider reads most of it from its cache. */
function sharedCall(claim: Claim, answered: Readied, material: Material): SummaryCall | undefined {
  const { agent, model, prompt, toolbox } = answered;
  // Instructions that were made for one person may say what the others must not learn.
  const isPlain = typeof agent.instructions !== "function" && !agent.prepareCall && !agent.prepareStep;
  // Any edit or deletion since the prompt was made has raised the version.
  if (!isPlain || material.version !== claim.conversation.summaryVersion) return undefined;
  const shared = sharedSummaryPrompt(prompt, material.entries[0]?.turnId ?? 0, material.upTo);
  const { activeTools, toolOrder, providerOptions, reasoning, headers, toolsContext } = agent;
  const { tools, tokens } = offerOf(toolbox, { steps: [], hasStubs: false, activeTools, isPaused: () => false });
  // The provider would run its own tools unasked.
  if (!shared || hasProviderTool(tools)) return undefined;
  const { system, messages } = shared;
  const request = { instructions: withCacheMarks(system, system.length), messages, tools };
  return {
    model,
    toolTokens: tokens,
    request: { ...request, toolOrder, providerOptions, reasoning, headers, toolsContext },
  };
}

async function summarise(bot: Bot, claim: Claim, upTo: number, answered: Readied | undefined, host: Host, log: Log) {
  const { defaultAgent: agent, summaries } = bot;
  const model = bot.summaryModel ?? fixedModelOf(agent) ?? answered?.model;
  const material = model && (await summaries.unsummarised(claim.conversation.id, upTo));
  if (!material) return;

  async function ask({ model, request, toolTokens }: SummaryCall): Promise<string> {
    const step = await paying(bot, claim.messages[0].standing?.payer ?? {}, (meter) =>
      generateStep({
        ...{ model, toolTokens, meter, log, signal: host.signal, onText() {}, onFailedTry() {} },
        requestFor: () => request,
        limits: () => ({ silenceMs: agent.timeoutMs }),
      }),
    );
    const isWhole = (!step.cutBy || step.cutBy === "length") && step.text.trim() && !callsIn(step.content).length;
    if (!isWhole) throw new Error("The model gave no whole summary");
    return step.text.trim();
  }
  function askAlone(): Promise<string> {
    const { system, messages } = summaryPrompt(material as Material, bot.userName, agent.maxPromptTokens / 2);
    return ask({ model: model as LanguageModelV4, request: { instructions: system, messages } });
  }

  const shared = answered && !bot.summaryModel && sharedCall(claim, answered, material);
  const text = await (shared ? ask(shared).catch(askAlone) : askAlone());
  await summaries.save(claim.conversation.id, material.version, clip(text, MAX_SUMMARY_CHARS), material.upTo);
}

/**
 * Runs after the turn has ended, holding nothing. If it fails, the next turn's end tries again. `answered` is the agent
 * that the turn ran, if it ran one.
 */
export function summariseIfDue(
  bot: Bot,
  claim: Claim,
  ending: Ending,
  answered: Readied | undefined,
  host: Host,
  log: Log,
): void {
  const { history, messages, conversation, pauses } = claim;
  // A model call needs someone who pays for it, and a bot that is not paused.
  const mayCall = ending.status !== "refused" && !pauses.includes(ALL_TURNS) && messages[0].standing?.payer;
  if (!bot.hasSummaries || !mayCall || ending.changes?.forgets) return;
  const added = (ending.hideQuestion ? 0 : messages.length) + (ending.answer ? 1 : 0) + (ending.context?.length ?? 0);
  const maxTokens = (answered?.agent ?? bot.defaultAgent).maxPromptTokens;
  const upTo = summaryDue(history, conversation.summaryUpTo ?? 0, bot.historyLimits, { added, maxTokens });
  if (upTo === undefined) return;
  const summarising = summarise(bot, claim, upTo, answered, host, log);
  host.waitUntil(summarising.catch((error: unknown) => log.warn("The summary was not brought up to date", { error })));
}
