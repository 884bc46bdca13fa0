import type { LanguageModelV4ToolResultOutput } from "@ai-sdk/provider";
import type { ModelMessage } from "ai";
import { UnknownOutcome } from "../contract/errors.ts";
import { clip } from "../support/text.ts";
import { unlessAborted, within } from "../support/time.ts";
import { cutForModel, execute, type Invocation, toOutput, validInput } from "./execute.ts";
// biome-ignore lint/suspicious/noImportCycles: a call may run another agent, whose calls come back here.
import { type Frame, runAgent, transcript, type Workbench } from "./run.ts";
import { allCalls, type Call, outputText, type Request, toolsInDoubt, toolsThatRan, toolsUnreported } from "./state.ts";
import type { Entry } from "./toolbox.ts";

const MAX_TRACE_CHARS = 1_000_000;

const TOLD = {
  unknown: "This call was started, but whether it took effect is not known. Do not repeat it unless asked to.",
  noApprover: "Not run: it needs approval, and nobody who may give it is in this conversation. Say so.",
  denied: "Not run: a person denied it. Do not try it again unless asked to.",
  paused: "Not run: the people who run this bot have paused this tool. Say so.",
  expired: "Nobody responded in time, so nothing was done.",
};

/** A call that was kept from running. Its message is for the model. */
class NotRun extends Error {}

interface Settled {
  result: unknown;
  output: LanguageModelV4ToolResultOutput;
}

const said = (value: string): Settled => ({ result: value, output: { type: "text", value } });

async function wantsApproval({ tool, rule }: Entry, input: unknown, invocation: Invocation): Promise<boolean> {
  const wanted = rule.needsApproval ?? tool.needsApproval ?? Boolean(rule.approvers && !rule.readOnly);
  if (typeof wanted !== "function") return wanted;
  // A check that fails must not let the call through.
  return within(rule.timeoutMs, "needsApproval", (async () => wanted(input, invocation))()).catch(() => true);
}

/** A schema may make values that JSON cannot hold. The model's own words are then the best there is to show. */
function asJson(input: unknown, call: Call): unknown {
  try {
    return JSON.parse(JSON.stringify(input));
  } catch {
    return call.input;
  }
}

/** A provider's error may hold a secret, which the parent agent could repeat, so it is left out. */
function delegateFailure(delegate: NonNullable<Call["delegate"]>): string {
  const begun = [...toolsThatRan(delegate), ...toolsInDoubt(delegate)];
  const warning = begun.length ? ` It had already called ${begun.join(", ")}. Do not have that repeated.` : "";
  return `The agent could not answer.${warning}`;
}

/** A tool that gave up waiting does not know what became of its request. */
const hidesOutcome = (error: unknown) =>
  error instanceof UnknownOutcome || (error instanceof Error && ["TimeoutError", "AbortError"].includes(error.name));

/** Opens the call's request if it has none. Returns it once it is settled in the call's favour. */
async function consent(
  call: Call,
  kind: Request["kind"],
  entry: Entry,
  bench: Workbench,
  details?: Pick<Request, "isRepeat" | "input">,
) {
  if (!call.request) {
    const request = await bench.openRequest(kind, entry.rule.approvers);
    if (!request) throw new NotRun(TOLD.noApprover);
    call.request = { ...request, ...details };
    // Stored before it is shown, so that no crash leaves a card whose call the model might word differently.
    await bench.checkpoint();
  }
  const { status } = call.request;
  // Also after a crash that came between storing it and showing it.
  if (status === "open" && !call.display) bench.onCall(call, { kind: "request" });
  if (status === "open") return undefined;
  if (status === "approved" || status === "answered") return call.request;
  throw new NotRun(status === "denied" ? TOLD.denied : TOLD.expired);
}

async function recorded<Result>(call: Call, bench: Workbench, work: () => Promise<Result>): Promise<Result> {
  const recordEnd = bench.record("tool", call.toolName);
  try {
    const result = await work();
    recordEnd();
    return result;
  } catch (error) {
    recordEnd({ error });
    throw error;
  }
}

/** Returns nothing while the call waits for a person. */
async function perform(call: Call, entry: Entry | undefined, messages: ModelMessage[], bench: Workbench) {
  if (call.started) throw new UnknownOutcome("The process ended while the tool ran");
  if (!entry) throw new NotRun(`There is no tool called ${call.toolName}.`);
  // An open request keeps its card until it is settled.
  if (bench.isPaused(call.toolName) && call.request?.status !== "open") throw new NotRun(TOLD.paused);
  const { tool, rule } = entry;
  const input = await validInput(call, tool, messages);
  if (entry.asksUser) {
    const request = await consent(call, "question", entry, bench);
    return request && said(`The person answered: ${request.answer}`);
  }

  const attach: Invocation["context"]["attach"] = (artifact) => bench.attach(call, artifact);
  const invocation = {
    toolCallId: call.toolCallId,
    messages,
    context: { ...bench.context, idempotencyKey: call.id, attach },
  };
  const isRepeat =
    toolsUnreported(bench.run).includes(call.toolName) ||
    allCalls(bench.run.steps).some((other) => other.isUnknown && other.toolName === call.toolName);
  const needsApproval =
    call.request || isRepeat || (await unlessAborted(wantsApproval(entry, input, invocation), bench.signal));
  if (needsApproval && !(await consent(call, "approval", entry, bench, { isRepeat, input: asJson(input, call) })))
    return undefined;

  if (entry.agent) {
    bench.onCall(call, { kind: "running" });
    const frame = await bench.frameFor(entry.agent, (input as { task: string }).task, call);
    const closing = await recorded(call, bench, () => runAgent(frame, bench));
    return (
      closing &&
      said(
        closing.cutBy
          ? `${closing.text}\n[This answer is incomplete.]`
          : closing.text || (call.delegate?.steps.at(-1)?.text ?? ""),
      )
    );
  }
  if (!tool.execute) throw new NotRun(`${call.toolName} cannot be run.`);
  if (!rule.readOnly) {
    call.started = true;
    await bench.checkpoint().catch((error: unknown) => {
      call.started = false;
      throw error;
    });
  }
  bench.onCall(call, { kind: "running" });
  const result = await recorded(call, bench, () => execute(tool, input, invocation, rule.timeoutMs, bench.signal));
  // The tool has done its work, so a result that cannot be read must not look like a failure.
  const output = await toOutput(call, tool, input, result).catch(
    () => said("It ran, but its result cannot be read.").output,
  );
  return { result, output };
}

async function settle(call: Call, frame: Frame, messages: ModelMessage[], bench: Workbench): Promise<void> {
  const began = performance.now();
  const elapsed = () => Math.round(performance.now() - began);
  let whole: LanguageModelV4ToolResultOutput;
  try {
    const settled = await perform(call, frame.toolbox?.entries.get(call.toolName), messages, bench);
    if (!settled) return;
    whole = settled.output;
    call.output = cutForModel(whole);
    bench.onCall(call, { kind: "result", result: settled.result, durationMs: elapsed() });
  } catch (error) {
    bench.signal.throwIfAborted();
    if (error instanceof NotRun) call.isRefused = true;
    else bench.log.warn("A tool failed", { tool: call.toolName, error });
    call.isUnknown = call.started && hidesOutcome(error);
    const message = call.delegate
      ? delegateFailure(call.delegate)
      : error instanceof Error
        ? error.message
        : String(error);
    whole = { type: "error-text", value: call.isUnknown ? TOLD.unknown : message };
    call.output = cutForModel(whole);
    bench.onCall(call, { kind: "error", error, durationMs: elapsed() });
  }
  const { id, toolName, input, output } = call;
  const raw = clip(outputText(whole), MAX_TRACE_CHARS);
  await Promise.all([
    bench.checkpoint(),
    bench.recordCall({ id, toolName, input, output, raw, durationMs: elapsed() }),
  ]);
}

/** Runs the calls of one step side by side. Afterwards each has its output, or waits for a person. */
export async function settleCalls(calls: Call[], frame: Frame, bench: Workbench): Promise<void> {
  const messages = [...frame.prompt.slice(1), ...transcript(frame.steps.slice(0, -1))] as ModelMessage[];
  // Waiting for all keeps a call from changing the run after its turn has let go of it.
  const outcomes = await Promise.allSettled(calls.map((call) => settle(call, frame, messages, bench)));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
