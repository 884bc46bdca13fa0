import type { LanguageModelStreamPart } from "ai";
import { hasFailed, type ProviderCall, type ToolStep } from "../../store/run.ts";
import { clip } from "../../support/text.ts";
import { MAX_TRACE_CHARS, TOLD } from "../calls/calls.ts";
import { MAX_RESULT_CHARS } from "../calls/tool-output.ts";
import type { Frame, RunContext } from "../context.ts";

// The calls that a provider runs by itself, such as a web search.

const MAX_SHOWN_INPUT_CHARS = 500;
/** Further ones run unseen. */
const MAX_SHOWN_CALLS = 100;

/** Only its start is shown, and it is stored with every checkpoint. */
function shownInput(input: unknown): unknown {
  const json = JSON.stringify(input) ?? "{}";
  return json.length <= MAX_SHOWN_INPUT_CHARS ? JSON.parse(json) : clip(json, MAX_SHOWN_INPUT_CHARS);
}

/** Shows the provider's calls as they begin and end, and records them for the trace. */
export class ProviderCalls {
  readonly #turn: Pick<RunContext, "run" | "onCall" | "recordCall">;
  readonly #frame: Frame | undefined;
  readonly #begun = new Map<string, { at: number; input?: unknown }>();
  readonly #recording: Promise<void>[] = [];

  constructor(turn: Pick<RunContext, "run" | "onCall" | "recordCall">, frame?: Frame) {
    this.#frame = frame;
    this.#turn = turn;
  }

  hear(part: LanguageModelStreamPart): void {
    if (part.type === "tool-approval-request") this.#handOver(part.toolCall.toolCallId);
    if (!("providerExecuted" in part && part.providerExecuted)) return;
    if (part.type === "tool-input-start") this.#begin(part.id, part.toolName);
    // A call that comes whole may be one that needs an approval, which the next part would say.
    if (part.type === "tool-call")
      this.#begin(part.toolCallId, part.toolName, part.input, Boolean(part.dynamic && !part.invalid));
    if (part.type === "tool-error") this.#end(part, { error: part.error });
    if (part.type === "tool-result" && !part.preliminary) this.#end(part, { result: part.output });
  }

  /** No result will come for those that began in the step that is under way. */
  abandon(): void {
    for (const call of this.#all) {
      if (call.output || !this.#begun.has(call.toolCallId)) continue;
      call.output = { type: "error-text", value: "The response broke off." };
      this.#turn.onCall(call, { kind: "error", error: new Error(call.output.value), durationMs: 0 });
    }
  }

  async recorded(): Promise<void> {
    await Promise.all(this.#recording.splice(0));
  }

  get #all(): ProviderCall[] {
    return this.#turn.run.providerCalls ?? [];
  }

  #find = (toolCallId: string) => this.#all.findLast((call) => call.toolCallId === toolCallId && !call.output);

  #begin(toolCallId: string, toolName: string, input?: unknown, isQuiet = false): ProviderCall | undefined {
    const { run } = this.#turn;
    let call = this.#find(toolCallId);
    if (!call) {
      if (this.#all.length >= MAX_SHOWN_CALLS) return undefined;
      // A sub-agent works within the last step of the run.
      const step = run.steps.length - (this.#frame && this.#frame.steps !== run.steps ? 1 : 0);
      const displayName = this.#frame?.toolbox.entries.get(toolName)?.tool.title ?? toolName;
      call = { id: `${run.id}-p${this.#all.length}`, toolCallId, toolName, displayName, input: {}, step };
      run.providerCalls = [...this.#all, call];
    }
    const begun = this.#begun.get(toolCallId) ?? { at: performance.now() };
    this.#begun.set(toolCallId, input === undefined ? begun : { ...begun, input });
    if (input !== undefined) call.input = shownInput(input);
    if (!isQuiet) this.#turn.onCall(call, { kind: "running" });
    return call;
  }

  /** From here on it is a call of the step, with a card of its own. */
  #handOver(toolCallId: string): void {
    const call = this.#find(toolCallId);
    this.#turn.run.providerCalls = this.#all.filter((each) => each !== call);
  }

  #end(
    { toolCallId, toolName }: { toolCallId: string; toolName: string },
    ending: { result: unknown } | { error: unknown },
  ) {
    const call = this.#find(toolCallId) ?? this.#begin(toolCallId, toolName, undefined, true);
    if (!call) return;
    const { at = performance.now(), input = call.input } = this.#begun.get(toolCallId) ?? {};
    const durationMs = Math.round(performance.now() - at);
    const raw = clip(JSON.stringify("error" in ending ? ending.error : ending.result) ?? "", MAX_TRACE_CHARS);
    // The whole result is in the step's content already.
    const type = "error" in ending ? "error-text" : "text";
    call.output = { type, value: clip(raw, MAX_SHOWN_INPUT_CHARS) };
    this.#turn.onCall(
      call,
      "error" in ending ? { kind: "error", ...ending, durationMs } : { kind: "result", ...ending, durationMs },
    );
    const output = { type, value: clip(raw, MAX_RESULT_CHARS) };
    this.#recording.push(this.#turn.recordCall({ id: call.id, toolName, input, output, raw, durationMs }));
  }
}

const approvedIn = (step: ToolStep | undefined) =>
  step?.calls.filter((call) => call.approvalId && !hasFailed(call)) ?? [];

/** A request that approves a provider's call has its side effect, so it is recorded first and never sent twice. */
export async function beforeSendingApprovals(step: ToolStep | undefined, turn: RunContext): Promise<void> {
  const approved = approvedIn(step);
  for (const call of approved) {
    if (call.isApprovalSent)
      Object.assign(call, { isUnknown: true, output: { type: "error-text", value: TOLD.unknown } });
    call.isApprovalSent = true;
  }
  if (approved.length) await turn.checkpoint();
}

/** The provider turned the request down, so nothing ran. */
export function approvalsNotSent(step: ToolStep | undefined): void {
  for (const call of approvedIn(step)) call.isApprovalSent = false;
}
