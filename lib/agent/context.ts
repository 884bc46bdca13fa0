import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { LanguageModel } from "ai";
import type { Agent } from "../config/agents.ts";
import type { Artifact, Context } from "../config/options.ts";
import type { Log } from "../contract/host.ts";
import type { ToolCallDetail } from "../contract/reply.ts";
import type { ModelError } from "../model/error.ts";
import type { Meter } from "../policy/meter.ts";
import type { Prompt } from "../prompt/build.ts";
import type { FirstCall } from "../prompt/recipe.ts";
import type { Setting } from "../prompt/system.ts";
import type { Call, CallEvent, Request, Run, ToolStep } from "../store/run.ts";
import type { Recorder } from "../store/timeline.ts";
import type { Grant } from "../support/limiter.ts";
import type { Toolbox } from "./calls/toolbox.ts";
import type { CodeFiles } from "./code-files.ts";
import type { Corrections } from "./corrections.ts";
import type { GeneratedFile } from "./output/generated-files.ts";
import type { Queue } from "./step/tries.ts";

/** What a run needs from its turn. Sub-agents share it. */
export interface RunContext {
  run: Run;
  /** What instructions and tools are given. */
  context: Context;
  signal: AbortSignal;
  log: Log;
  record: Recorder;
  meter: Meter;
  queue: Queue;
  /** Waits for room for one more tool call in this instance. */
  roomForCall(): Promise<Grant | undefined>;
  loadModel(model: LanguageModel, setting: string): Promise<LanguageModelV4>;
  isPaused(toolName: string): boolean;
  /** Brings `isPaused` up to date. It throws if all turns have been paused. */
  readPauses(): Promise<void>;
  /** Resolves once the run is stored. */
  checkpoint(): Promise<void>;
  corrections: Corrections;
  /** The frame in which another agent works on a task. */
  frameFor(agent: string, task: string, call: Call): Promise<Frame>;
  /** Returns nothing if nobody who may settle it could see it. */
  openRequest(kind: Request["kind"], approvers: string[] | undefined): Promise<Request | undefined>;
  /** Whether this tool's side effects need an approval because of who asked. */
  distrusts(toolName: string): boolean;
  jobs: {
    /** Returns the id of its request, and its address. */
    open(token: string, expiresAt: number): Promise<{ id: string; url: string }>;
    close(token: string): Promise<void>;
  };
  onCall(call: Call, event: CallEvent): void;
  recordCall(detail: ToolCallDetail): Promise<void>;
  /** The whole text of a recorded call's result. */
  readResult(id: string): Promise<string | undefined>;
  attach(call: Call, artifact: Artifact): Promise<void>;
  /** Uploads a model's file with the reply, or notes why it cannot. */
  attachGenerated(file: GeneratedFile): Promise<void>;
  /** Missing in a conversation without files. */
  codeFiles: CodeFiles | undefined;
}

/** `isPrepared`: `prepareStep` gave its tools a sandbox or contexts, which cannot be stored. */
export type PreparedStep = ToolStep & { isPrepared?: true };

/** One agent at work: the one that was asked, or one that it delegated to. */
export interface Frame {
  id: string;
  agent: Agent;
  model: LanguageModelV4;
  setting: Setting;
  prompt: Prompt;
  toolbox: Toolbox;
  /** Whether a last step with this text, which may be empty, is the agent's choice to say nothing. */
  isSilence?(text: string): boolean;
  /** The steps so far. The loop adds to them. */
  steps: PreparedStep[];
  /** What an earlier attempt wrote of the current step. */
  begun?: string | undefined;
  /** The loop notes it, for the operator. */
  firstCall?: FirstCall;
  onText(delta: string): void;
  onReasoning?: ((delta: string) => void) | undefined;
  /** The text so far is void, and the step starts again. */
  onRestart(): void;
  onToolStep?(): void;
  /** Called between model calls and rounds of tools. It throws to stop the run there. */
  mayGoOn?(): void;
  /** The prompt without the likeliest cause of a failure. Nothing, when there is nothing left to give up. */
  smallerPrompt?(error: ModelError): Promise<Prompt | undefined>;
}
