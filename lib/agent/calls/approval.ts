import type { ToolApprovalStatus, ToolSet, TypedToolCall } from "ai";
import type { Agent } from "../../config/agents.ts";
import type { Call } from "../../store/run.ts";
import { within } from "../../support/time.ts";
import type { Callbacks } from "../sdk/callbacks.ts";
import type { Invocation } from "./execute.ts";
import type { Entry } from "./toolbox.ts";

export const MAX_APPROVAL_CHARS = 40_000;
export const MAX_APPROVAL_DEPTH = 50;

const isDeeper = (value: unknown, levels: number): boolean =>
  typeof value === "object" &&
  value !== null &&
  (levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1)));

/** A card must show the whole input, and nobody reads it over dozens of messages. */
export const isTooMuchToJudge = (input: unknown): boolean =>
  isDeeper(input, MAX_APPROVAL_DEPTH) || JSON.stringify(input ?? null).length > MAX_APPROVAL_CHARS;

/** `confirm` asks the requester, whoever decides other approvals. */
export type Verdict = { type: "run" | "ask" | "confirm" } | { type: "denied"; reason?: string | undefined };

/** How a tool of Mastra's asks for an approval. */
type MastraGuard = boolean | ((input: unknown, ctx: { requestContext: object }) => boolean | Promise<boolean>);

export interface Judged {
  call: Call;
  input: unknown;
  entry: Entry;
  invocation: Invocation;
}

async function agentsWord({ toolApproval }: Agent, callbacks: Callbacks, { call, input, invocation }: Judged) {
  const { toolName, toolCallId } = call;
  const { messages } = invocation;
  const { runtimeContext, toolsContext } = callbacks.contexts;
  const toolCall = { type: "tool-call", toolCallId, toolName, input } as TypedToolCall<ToolSet>;
  let status: ToolApprovalStatus;
  if (typeof toolApproval === "function") {
    status = await toolApproval({ toolCall, tools: callbacks.tools, toolsContext, runtimeContext, messages });
  } else if (toolApproval && Object.hasOwn(toolApproval, toolName)) {
    const own = toolApproval[toolName];
    const options = { toolCallId, messages, runtimeContext, toolContext: toolsContext[toolName] };
    status = typeof own === "function" ? await own(input, options as never) : own;
  }
  return typeof status === "string" ? { type: status, reason: undefined } : status;
}

/** Nothing, if the tool declares no guard. */
async function toolsWord({ entry: { tool }, input, invocation }: Judged): Promise<boolean | undefined> {
  const { requireApproval, needsApprovalFn } = tool as { requireApproval?: MastraGuard; needsApprovalFn?: MastraGuard };
  const requestContext = Object.fromEntries(invocation.context.requestContext);
  const words = [
    typeof tool.needsApproval === "function" ? await tool.needsApproval(input, invocation) : tool.needsApproval,
    ...(await Promise.all(
      // Mastra writes false where its author wrote nothing.
      [requireApproval, needsApprovalFn].map((guard) =>
        typeof guard === "function" ? guard(input, { requestContext }) : guard || undefined,
      ),
    )),
  ];
  return words.every((word) => word === undefined) ? undefined : words.some(Boolean);
}

async function judge(agent: Agent, callbacks: Callbacks, judged: Judged): Promise<Verdict> {
  const { tool, rule, role, source } = judged.entry;
  const isPlumbing = source === "built-in" && (role === "search" || role === "reopen");
  const status = isPlumbing ? undefined : await agentsWord(agent, callbacks, judged);
  if (status?.type === "denied") return { type: "denied", reason: status.reason };
  if (status && status.type !== "approved" && status.type !== "not-applicable") return { type: "ask" };
  // Only an explicit approval lifts a tool's own guard, and nothing lifts a rule's.
  const isAsked =
    rule.needsApproval ??
    (status?.type === "approved" ? undefined : await toolsWord(judged)) ??
    Boolean(rule.approvers && !rule.readOnly);
  if (!isAsked) return { type: "run" };
  const isUpToRequester = tool.metadata?.requesterConfirms === true && !rule.needsApproval && !rule.approvers;
  return { type: isUpToRequester ? "confirm" : "ask" };
}

/** Whether a call may run, needs a person's approval or is denied. A check that fails must not let it through. */
export const verdictOn = (agent: Agent, callbacks: Callbacks, judged: Judged): Promise<Verdict> =>
  within(judged.entry.rule.timeoutMs, "The approval check", judge(agent, callbacks, judged)).catch(() => ({
    type: "ask",
  }));
