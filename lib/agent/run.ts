import type { LanguageModelV4Prompt } from "@ai-sdk/provider";
import type { Agent } from "../config/bot.ts";
import type { Artifact, Context } from "../config/options.ts";
import type { Log } from "../contract/host.ts";
import type { ToolCallDetail } from "../contract/reply.ts";
import type { Recorder } from "../observe/index.ts";
import type { Fallback } from "../policy/models.ts";
import { encode } from "../store/encode.ts";
import type { Meter } from "./meter.ts";
import { portable } from "./portable.ts";
import { type Call, hasFailed, type Request, type Run, type ToolStep } from "./state.ts";
import { generateStep, type Step, type StepOptions } from "./step.ts";
import { toolCallsIn } from "./step-content.ts";
import type { Toolbox } from "./toolbox.ts";

const GO_ON = "Your answer was cut off. Go on from the very next character, with no preamble and nothing repeated.";

export type CallEvent =
  | { kind: "running" | "request" }
  | { kind: "result"; result: unknown; durationMs: number }
  | { kind: "error"; error: unknown; durationMs: number };

/** What a run needs from its turn. Sub-agents share it. */
export interface Workbench {
  run: Run;
  context: Context;
  signal: AbortSignal;
  log: Log;
  record: Recorder;
  meter: Meter;
  /** By agent. */
  fallbacks: Map<string, Fallback[]>;
  isPaused(toolName: string): boolean;
  /** Brings `isPaused` up to date. It throws if all turns have been paused. */
  readPauses(): Promise<void>;
  /** Resolves once the run is stored. */
  checkpoint(): Promise<void>;
  /** The frame in which another agent works on a task. */
  frameFor(agent: string, task: string, call: Call): Promise<Frame>;
  /** Returns nothing if nobody who may settle it could see it. */
  openRequest(kind: Request["kind"], approvers: string[] | undefined): Promise<Request | undefined>;
  onCall(call: Call, event: CallEvent): void;
  recordCall(detail: ToolCallDetail): Promise<void>;
  attach(call: Call, artifact: Artifact): Promise<void>;
}

/** One agent at work: the one that was asked, or one that it delegated to. */
export interface Frame extends Pick<StepOptions, "onText" | "onReasoning" | "onRestart"> {
  id: string;
  agent: Agent;
  prompt: LanguageModelV4Prompt;
  toolbox: Toolbox | undefined;
  /** The steps so far. The loop adds to them. */
  steps: ToolStep[];
  /** What an earlier attempt wrote of the current step. */
  begun?: string | undefined;
  onToolStep?(): void;
  /** Called between model calls and rounds of tools. It throws to stop the run there. */
  mayGoOn?(): void;
}

export type Closing = Omit<Step, "cutBy"> & { cutBy?: Step["cutBy"] | "steps" };

export function transcript(steps: ToolStep[]): LanguageModelV4Prompt {
  return steps.flatMap(({ content, calls }): LanguageModelV4Prompt => {
    const results = calls.flatMap(({ toolCallId, toolName, output }) =>
      output ? [{ type: "tool-result" as const, toolCallId, toolName, output }] : [],
    );
    return [
      { role: "assistant", content },
      { role: "tool", content: results },
    ];
  });
}

const goOnFrom = (text: string): LanguageModelV4Prompt => [
  { role: "assistant", content: [{ type: "text", text }] },
  { role: "user", content: [{ type: "text", text: GO_ON }] },
];

function displayNameOf(toolbox: Toolbox | undefined, toolName: string): string {
  const entry = toolbox?.entries.get(toolName);
  return entry ? (entry.tool.title ?? toolName) : "Unknown tool";
}

function countUsage({ usage }: Run, step: Step): void {
  usage.lastInputTokens = step.lastInputTokens ?? step.inputTokens;
  usage.inputTokens += step.inputTokens;
  usage.outputTokens += step.outputTokens;
}

/** The agent's loop. Returns the step that closes the answer, or nothing while a call waits for a person. */
export async function runAgent(frame: Frame, bench: Workbench): Promise<Closing | undefined> {
  const { agent, steps, toolbox, onText, onReasoning, onRestart } = frame;
  const { maxOutputTokens, temperature, maxSteps } = agent;
  const options = {
    signal: bench.signal,
    log: bench.log,
    record: bench.record,
    meter: bench.meter,
    onText,
    onReasoning,
    onRestart,
  };
  const fallbacks = bench.fallbacks.get(agent.key);
  for (let { begun = "" } = frame; ; begun = "") {
    const previous = steps.at(-1);
    const unsettled = previous?.calls.filter((call) => !call.output) ?? [];
    if (unsettled.length) {
      frame.mayGoOn?.();
      // biome-ignore lint/suspicious/noImportCycles: see calls.ts.
      const [{ settleCalls }] = await Promise.all([import("./calls.ts"), bench.readPauses()]);
      await settleCalls(unsettled, frame, bench);
      if (unsettled.some((call) => !call.output)) return undefined;
      frame.mayGoOn?.();
    }
    const offered = toolbox?.described.filter(({ name }) => !bench.isPaused(name));
    const tools = offered?.length ? offered : undefined;
    const isLast = steps.length + 1 >= maxSteps;
    const toolChoice = tools && isLast ? ({ type: "none" } as const) : undefined;
    const mayBeEmpty = Boolean(begun || (previous?.text.trim() && !previous.calls.some(hasFailed)));
    const callFor = (fallback: number | undefined) => {
      const past = steps.map((step, index) => (step.fallback === fallback ? step : portable(step, index)));
      const prompt = [...frame.prompt, ...transcript(past), ...(begun ? goOnFrom(begun) : [])];
      return { prompt, tools, toolChoice, maxOutputTokens, temperature };
    };
    // A run stays with the model that last answered it.
    const step = await generateStep(agent, callFor, { ...options, mayBeEmpty, fallbacks, first: previous?.fallback });
    countUsage(bench.run, step);
    step.text = begun + step.text;
    if (begun) step.content.unshift({ type: "text", text: begun });
    const calls = toolCallsIn(step.content).map(({ toolCallId, toolName, input }, index) => ({
      id: `${frame.id}-${steps.length}.${index}`,
      displayName: displayNameOf(toolbox, toolName),
      toolCallId,
      toolName,
      // As it will be after a checkpoint, so that a card shows what runs.
      input: JSON.parse(encode([input]))[0] as unknown,
    }));
    if (!calls.length || step.cutBy) return step;
    if (isLast) return { ...step, cutBy: "steps" };
    steps.push({ text: step.text, content: step.content, calls, fallback: step.fallback });
    frame.onToolStep?.();
  }
}
