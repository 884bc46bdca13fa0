import type { ModelMessage, Tool } from "ai";
import { rulesFor } from "../../config/tool-rules.ts";
import { UnknownOutcome } from "../../contract/errors.ts";
import { mustWait } from "../../policy/hold.ts";
import {
  allCalls,
  type Call,
  type JobRequest,
  outputText,
  type Request,
  type ToolOutput,
  toolsInDoubt,
  toolsThatRan,
  toolsUnreported,
} from "../../store/run.ts";
import { withoutJobTokens } from "../../support/job-address.ts";
import { keyOrderOf } from "../../support/key-order.ts";
import { readJson } from "../../support/parse.ts";
import { clip } from "../../support/text.ts";
import { unlessAborted } from "../../support/time.ts";
import type { Frame, RunContext } from "../context.ts";
import type { Callbacks } from "../sdk/callbacks.ts";
import { asStored } from "../stored-run.ts";
import { isTooMuchToJudge, MAX_APPROVAL_CHARS, MAX_APPROVAL_DEPTH, verdictOn } from "./approval.ts";
import type { ResultPlace } from "./built-in-tools.ts";
import { contextFor, type Invocation, lastResult, validInput, withinTime } from "./execute.ts";
import { CallJob } from "./job.ts";
import { cutForModel, MAX_RESULT_CHARS, toOutput } from "./tool-output.ts";
import type { Entry } from "./toolbox.ts";

export const MAX_TRACE_CHARS = 1_000_000;
/** Leaves room for the line that says where to go on. */
const PAGE_CHARS = MAX_RESULT_CHARS - 100;

/** A model can ask for hundreds in one step, which few services behind a tool would take. */
const CALLS_AT_ONCE = 50;

export const TOLD = {
  unknown: "This call was started, but whether it took effect is not known. Do not repeat it unless asked to.",
  noApprover: "Not run: it needs approval, and nobody who may give it is in this conversation. Say so.",
  tooLarge: `Not run: it needs approval, and a person can be shown at most ${MAX_APPROVAL_CHARS} characters of input, ${MAX_APPROVAL_DEPTH} levels deep. Make it smaller, or say so.`,
  denied: "Not run: a person denied it. Do not try it again unless asked to.",
  forbidden: "Not run: the bot's rules deny this call.",
  paused: "Not run: the people who run this bot have paused this tool. Say so.",
  expired: "Nobody responded in time, so nothing was done.",
  timedOut: "The job timed out: no result came. It may still be running, or may never have begun. Say so.",
};

/** What the calls of one step share. */
export interface Round {
  frame: Frame;
  turn: RunContext;
  callbacks: Callbacks;
  /** What the model was given for that step. */
  messages: ModelMessage[];
  sandbox: Invocation["experimental_sandbox"];
  /** How long the agent's `timeout` leaves. */
  leftMs(): number;
  /** Lets another agent work. Returns its answer, or nothing while it waits for a person. */
  delegate(frame: Frame): Promise<string | undefined>;
}

/** A call that was kept from running. Its message is for the model. */
class NotRun extends Error {}

/** Its message is for the model too. */
class JobTimedOut extends UnknownOutcome {}

interface Settled {
  result: unknown;
  output: ToolOutput;
}

const said = (value: string): Settled => ({ result: value, output: { type: "text", value } });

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
  error instanceof UnknownOutcome ||
  // The copy of one that held a job's address keeps only its name.
  (error instanceof Error && ["UnknownOutcome", "TimeoutError", "AbortError"].includes(error.name));

/** Opens the call's request if it has none. Returns it once it is settled in the call's favour. */
async function consent(
  call: Call,
  kind: Request["kind"],
  approvers: string[] | undefined,
  turn: RunContext,
  details?: Pick<Request, "isRepeat" | "input" | "isConfirmation">,
) {
  if (!call.request) {
    const given = kind === "approval" && turn.corrections.approvalFor(call, details?.isRepeat);
    if (given) return given;
    if (isTooMuchToJudge(details?.input)) throw new NotRun(TOLD.tooLarge);
    const request = await turn.openRequest(kind, approvers);
    if (!request) throw new NotRun(TOLD.noApprover);
    call.request = { ...request, ...details };
    // Stored before it is shown, so that no crash leaves a card whose call the model might word differently.
    await turn.checkpoint();
    if (turn.corrections.holds(call)) return void Object.assign(call, { request: undefined });
  }
  const { status } = call.request;
  // Also after a crash that came between storing it and showing it.
  if (status === "open" && !call.display) turn.onCall(call, { kind: "request" });
  if (status === "open") return undefined;
  if (status === "approved" || status === "answered") return call.request;
  throw new NotRun(status === "denied" ? TOLD.denied : TOLD.expired);
}

const isRepeat = ({ toolName }: Call, { run }: RunContext, mayHaveEffect = true) =>
  Boolean(mayHaveEffect && run.tookEffect?.some((name) => name === toolName || name === "*")) ||
  toolsUnreported(run).includes(toolName) ||
  allCalls(run.steps).some((other) => other.isUnknown && other.toolName === toolName);

async function recorded<Result>(call: Call, turn: RunContext, work: () => Promise<Result>): Promise<Result> {
  const recordEnd = turn.record("tool", call.toolName);
  try {
    const result = await work();
    recordEnd();
    return result;
  } catch (error) {
    recordEnd({ error });
    throw error;
  }
}

/** The provider runs this call once the next request approves it, and has asked for that itself. */
async function approveForProvider(call: Call, { frame, turn }: Round): Promise<Settled | undefined> {
  const rule = rulesFor(frame.agent, call.toolName);
  const details = { isRepeat: isRepeat(call, turn), input: call.input };
  if (!(await consent(call, "approval", rule?.approvers, turn, details))) return undefined;
  call.started = true;
  return said("Approved.");
}

/** Only the results that this prompt holds the start of, which are all the asker's own. */
async function reopen({ id, offset }: ResultPlace, { frame, turn }: Round): Promise<string> {
  const own = frame.steps.flatMap(({ calls }) => calls).find((call) => call.id === id);
  const text = own || frame.prompt.stubs.includes(id) ? ((await turn.readResult(id)) ?? outputText(own?.output)) : "";
  if (!text) throw new NotRun("There is no such result.");
  const end = offset + PAGE_CHARS;
  return text.slice(offset, end) + (end < text.length ? `\n[It goes on at offset ${end}, of ${text.length}.]` : "");
}

async function execute(
  { tool, role }: Entry,
  input: unknown,
  invocation: Invocation,
  round: Round,
  abortSignal: AbortSignal,
) {
  if (role === "reopen") return reopen(input as ResultPlace, round);
  if (role !== "search") return lastResult(tool, input, { ...invocation, abortSignal });
  const candidates = [...round.frame.toolbox.entries].filter(
    ([name, each]) => each.isDeferred && !round.turn.isPaused(name),
  );
  const { runSearch } = await import("./tool-search.ts");
  return runSearch(
    tool,
    input,
    candidates.map(([name, each]) => [name, each.tool]),
    abortSignal,
  );
}

/** The tool has done its work, so a result that cannot be read must not look like a failure. */
async function returned(call: Call, tool: Tool | undefined, input: unknown, result: unknown): Promise<Settled> {
  const output = await toOutput(tool, { toolCallId: call.toolCallId, input, output: result })
    .then(asStored)
    .catch(() => said("It ran, but its result cannot be read.").output);
  return { result, output };
}

/** Returns nothing while the job is open. That holds after a crash in its tool too, which may have started it. */
async function awaitJob(call: Call, job: JobRequest, { frame, turn }: Round): Promise<Settled | undefined> {
  if (job.status === "open") {
    if (job.turn) return undefined;
    job.turn = turn.context.reference;
    turn.onCall(call, { kind: "request" });
    return undefined;
  }
  if (job.status !== "answered") throw new JobTimedOut(TOLD.timedOut);
  const body = job.answer ?? "";
  const result = readJson(body) ?? body;
  const tool = frame.toolbox.entries.get(call.toolName)?.tool;
  if (tool?.toModelOutput) return returned(call, tool, call.input, result);
  // As it was sent, since parsing rounds long ids.
  return { ...said(body || "The job has ended, with an empty result."), result };
}

/** Returns nothing while the call waits for a person or a job. */
async function perform(call: Call, round: Round): Promise<Settled | undefined> {
  const { frame, turn, callbacks, messages } = round;
  if (call.job) return awaitJob(call, call.job, round);
  if (call.started) throw new UnknownOutcome("The process ended while the tool ran");
  // An open request keeps its card until it is settled.
  if (turn.isPaused(call.toolName) && call.request?.status !== "open") throw new NotRun(TOLD.paused);
  if (call.approvalId) return approveForProvider(call, round);
  const entry = frame.toolbox.entries.get(call.toolName);
  if (!entry || call.isInactive) throw new NotRun(`There is no tool called ${call.toolName}.`);
  const { tool, rule } = entry;
  const input = await validInput(call, tool, frame.agent);
  if (entry.role === "ask") {
    const request = await consent(call, "question", undefined, turn);
    return request && said(`The person answered: ${request.answer}`);
  }

  const attach: Invocation["context"]["attach"] = (artifact) => turn.attach(call, artifact);
  const job = new CallJob(call, turn);
  const ours = { ...turn.context, idempotencyKey: call.id, attach, job: job.make };
  const context = await contextFor(tool, ours, callbacks.contexts.toolsContext[call.toolName]);
  const invocation = { toolCallId: call.toolCallId, messages, context, experimental_sandbox: round.sandbox };
  // Also after an approval, as the agent's rules may deny the call by now. An open request keeps its card.
  const isJudged = !call.request || (call.request.status === "approved" && frame.agent.toolApproval);
  const verdict =
    isJudged &&
    (await unlessAborted(verdictOn(frame.agent, callbacks, { call, input, entry, invocation }), turn.signal));
  if (verdict && verdict.type === "denied") throw new NotRun(`${TOLD.forbidden} ${verdict.reason ?? ""}`.trim());
  const isConfirmation = (verdict && verdict.type === "confirm") || undefined;
  const approvers = isConfirmation ? [turn.run.requester.userId] : rule.approvers;
  const mayHaveEffect = Boolean(tool.execute && !entry.role && !rule.readOnly);
  const details = { isRepeat: isRepeat(call, turn, mayHaveEffect), input: asJson(input, call), isConfirmation };
  const isDistrusted = mayHaveEffect && turn.distrusts(call.toolName);
  const needsApproval = call.request || details.isRepeat || isDistrusted || (verdict && verdict.type !== "run");
  if (needsApproval && !(await consent(call, "approval", approvers, turn, details))) return undefined;

  if (entry.agent) {
    turn.onCall(call, { kind: "running" });
    const inner = await turn.frameFor(entry.agent, (input as { task: string }).task, call);
    const answer = await recorded(call, turn, () => round.delegate(inner));
    return answer === undefined ? undefined : said(answer);
  }
  if (!tool.execute && !entry.role) {
    // In the SDK's loop such a call ends the run, and is how a model that must call some tool gives its answer.
    if (frame.agent.toolChoice && frame.agent.toolChoice !== "auto") return said("Noted.");
    throw new NotRun(`${call.toolName} cannot be run.`);
  }
  const room = await turn.roomForCall();
  let result: unknown;
  try {
    if (!rule.readOnly && !(await turn.corrections.start(call))) return undefined;
    turn.onCall(call, { kind: "running" });
    const run = () =>
      withinTime(Math.min(rule.timeoutMs, round.leftMs()), turn.signal, (signal) =>
        execute(entry, input, invocation, round, signal),
      );
    result = await recorded(call, turn, () => callbacks.aroundTool(call, input, messages, () => job.run(run)));
  } catch (error) {
    turn.signal.throwIfAborted();
    const begun = await job.awaited(hidesOutcome(error));
    if (!begun) throw error;
    return awaitJob(call, begun, round);
  } finally {
    room?.release();
  }
  const awaited = await job.awaited();
  return awaited ? awaitJob(call, awaited, round) : returned(call, tool, input, result);
}

function setOutput(call: Call, whole: ToolOutput): void {
  if (call.job) call.job.answer = undefined;
  call.output = asStored(cutForModel(whole));
  call.keyOrder = call.output.type.endsWith("json") ? keyOrderOf(call.output) : undefined;
}

async function settle(call: Call, round: Round): Promise<void> {
  const { turn } = round;
  const began = performance.now();
  const elapsed = () => Math.round(performance.now() - began);
  let whole: ToolOutput;
  try {
    const settled = await perform(call, round);
    if (!settled) return;
    whole = withoutJobTokens(settled.output);
    setOutput(call, whole);
    turn.onCall(call, { kind: "result", result: settled.result, durationMs: elapsed() });
  } catch (error) {
    turn.signal.throwIfAborted();
    if (call.delegate && mustWait(error)) throw error;
    if (error instanceof NotRun) call.isRefused = true;
    else turn.log.warn("A tool failed", { tool: call.toolName, error });
    call.isUnknown = call.started && hidesOutcome(error);
    const message = call.delegate
      ? delegateFailure(call.delegate)
      : error instanceof Error
        ? error.message
        : String(error);
    whole = { type: "error-text", value: call.isUnknown && !(error instanceof JobTimedOut) ? TOLD.unknown : message };
    setOutput(call, whole);
    turn.onCall(call, { kind: "error", error, durationMs: elapsed() });
  }
  const { id, toolName, input, output } = call;
  const raw = clip(outputText(whole), MAX_TRACE_CHARS);
  await Promise.all([turn.checkpoint(), turn.recordCall({ id, toolName, input, output, raw, durationMs: elapsed() })]);
}

/** Runs the calls of one step side by side. Afterwards each has its output, or waits for a person or a job. */
export async function settleCalls(calls: Call[], round: Round): Promise<void> {
  const queue = [...calls];
  async function work(): Promise<void> {
    for (let call = queue.shift(); call; call = queue.shift()) await settle(call, round);
  }
  const { toolCallConcurrency = CALLS_AT_ONCE } = round.frame.agent;
  // Waiting for all keeps a call from changing the run after its turn has let go of it.
  const outcomes = await Promise.allSettled(calls.slice(0, toolCallConcurrency).map(work));
  for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
}
