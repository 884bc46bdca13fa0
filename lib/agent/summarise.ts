import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { ToolSet } from "ai";
import { type Agents, defaultOf, fixedModelOf, hasFixedInstructions } from "../config/agents.ts";
import type { Settings } from "../config/settings.ts";
import type { Host, Log } from "../contract/host.ts";
import type { Policy } from "../policy/index.ts";
import { withCacheMarks } from "../prompt/cache.ts";
import { summaryDue } from "../prompt/history.ts";
import { MAX_SUMMARY_CHARS, sharedSummaryPrompt, summaryPrompt } from "../prompt/summary.ts";
import { ALL_TURNS } from "../store/pauses.ts";
import type { Claim, Ending } from "../store/records.ts";
import type { Summaries } from "../store/summaries.ts";
import { clip } from "../support/text.ts";
import { offerOf } from "./calls/toolbox.ts";
import type { Models } from "./load.ts";
import type { Readied } from "./ready.ts";
import type { ModelRequest } from "./step/model-call.ts";
import { callsIn } from "./step/response.ts";
import { generateStep } from "./step/step.ts";
import type { Queue } from "./step/tries.ts";

type Backlog = NonNullable<Awaited<ReturnType<Summaries["unsummarised"]>>>;

export interface SummaryParts {
  settings: Pick<Settings, "hasSummaries" | "history" | "userName">;
  agents: Agents;
  models: Pick<Models, "summary">;
  policy: Pick<Policy, "paying">;
  summaries: Summaries;
  capacity: { queueFor(claim: Claim): Omit<Queue, "patienceMs" | "hasWaited"> };
}

interface SummaryCall {
  model: LanguageModelV4;
  request: ModelRequest;
  toolTokens?: number;
}

const hasProviderTool = (tools: ToolSet) => Object.values(tools).some(({ type }) => type === "provider");

/** A call that begins as the turn's own did, so that the provider reads most of it from its cache. */
function sharedCall(claim: Claim, answered: Readied, backlog: Backlog): SummaryCall | undefined {
  const { agent, model, prompt, toolbox } = answered;
  // Instructions that were made for one person may say what the others must not learn.
  const isPlain = hasFixedInstructions(agent);
  // Any edit or deletion since the prompt was made has raised the version.
  if (!isPlain || backlog.version !== claim.conversation.summaryVersion) return undefined;
  const shared = sharedSummaryPrompt(prompt, backlog.entries[0]?.turnId ?? 0, backlog.upTo);
  const { activeTools, toolOrder, providerOptions, reasoning, headers, toolsContext } = agent;
  const { tools, tokens } = offerOf(toolbox, {
    steps: [],
    hasStubs: false,
    messages: prompt.messages,
    activeTools,
    isPaused: () => false,
  });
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

async function summarise(
  parts: SummaryParts,
  claim: Claim,
  upTo: number,
  answered: Readied | undefined,
  host: Host,
  log: Log,
) {
  const { settings, models, policy, summaries } = parts;
  const agent = defaultOf(parts.agents);
  const model = models.summary ?? fixedModelOf(agent) ?? answered?.model;
  const backlog = model && (await summaries.unsummarised(claim.conversation.id, upTo));
  if (!backlog) return;

  async function ask({ model, request, toolTokens }: SummaryCall): Promise<string> {
    const step = await policy.paying(
      claim.messages[0].standing?.payer ?? {},
      (meter) =>
        generateStep({
          ...{ model, toolTokens, meter, log, signal: host.signal, onText() {}, onFailedTry() {} },
          // It can wait for the next turn's end.
          queue: { ...parts.capacity.queueFor(claim), patienceMs: 0, hasWaited: () => false },
          requestFor: () => request,
          limits: () => ({ silenceMs: agent.timeoutMs }),
        }),
      claim.settings,
      claim.turn.reference,
    );
    const isWhole = (!step.cutBy || step.cutBy === "length") && step.text.trim() && !callsIn(step.content).length;
    if (!isWhole) throw new Error("The model gave no whole summary");
    return step.text.trim();
  }
  function askAlone(): Promise<string> {
    const { system, messages } = summaryPrompt(backlog as Backlog, settings.userName, agent.maxPromptTokens / 2);
    return ask({ model: model as LanguageModelV4, request: { instructions: system, messages } });
  }

  const shared = answered && !models.summary && sharedCall(claim, answered, backlog);
  const text = await (shared ? ask(shared).catch(askAlone) : askAlone());
  await summaries.save(claim.conversation.id, backlog.version, clip(text, MAX_SUMMARY_CHARS), backlog.upTo);
}

/**
 * Runs after the turn has ended, holding nothing. If it fails, the next turn's end tries again. `answered` is the agent
 * that the turn ran, if it ran one.
 */
export function summariseIfDue(
  parts: SummaryParts,
  claim: Claim,
  ending: Ending,
  answered: Readied | undefined,
  host: Host,
  log: Log,
): void {
  const { history, messages, conversation, pauses } = claim;
  // A model call needs someone who pays for it, and a bot that is not paused.
  const mayCall = ending.status !== "refused" && !pauses.includes(ALL_TURNS) && messages[0].standing?.payer;
  if (!parts.settings.hasSummaries || !mayCall || ending.changes?.forgets) return;
  const added = (ending.hideQuestion ? 0 : messages.length) + (ending.answer ? 1 : 0) + (ending.context?.length ?? 0);
  const maxTokens = (answered?.agent ?? defaultOf(parts.agents)).maxPromptTokens;
  const upTo = summaryDue(history, conversation.summaryUpTo ?? 0, parts.settings.history, { added, maxTokens });
  if (upTo === undefined) return;
  const summarising = summarise(parts, claim, upTo, answered, host, log);
  host.waitUntil(summarising.catch((error: unknown) => log.warn("The summary was not brought up to date", { error })));
}
