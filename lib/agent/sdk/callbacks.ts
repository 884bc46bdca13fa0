import type { GenerateTextEndEvent, ModelMessage, ToolSet, TypedToolCall } from "ai";
import { CALLBACKS, type CallbackName, callSettingsOf } from "../../config/agent-settings.ts";
import type { Call, ToolStep } from "../../store/run.ts";
import { within } from "../../support/time.ts";
import type { Frame, RunContext } from "../context.ts";
import type { ModelRequest } from "../step/model-call.ts";
import { type Returned, type SdkStep, toSdkEnd, toSdkStep } from "./step-result.ts";
import { telemetryFor } from "./telemetry.ts";

type Contexts = Pick<SdkStep, "runtimeContext"> & { toolsContext: Record<string, Record<string, unknown> | undefined> };

/** Tells an agent's callbacks and telemetry what its loop does. One turn's work on a run is one call to them. */
export class Callbacks {
  /** `prepareStep` may replace them. */
  contexts: Contexts;
  readonly #frame: Frame;
  readonly #turn: RunContext;
  readonly #telemetry: ReturnType<typeof telemetryFor>;
  readonly #isHeard: boolean;
  readonly #returned = new Map<string, Returned>();
  readonly #settled: SdkStep[] = [];
  readonly #callId: string;
  /** The start of the step that is under way, if it began in this turn. */
  #openStep: object | undefined;

  constructor(frame: Frame, turn: RunContext) {
    const { agent } = frame;
    this.#frame = frame;
    this.#turn = turn;
    this.contexts = { runtimeContext: agent.runtimeContext ?? {}, toolsContext: agent.toolsContext ?? {} };
    this.#telemetry = telemetryFor(agent.telemetry);
    this.#isHeard = Boolean(this.#telemetry) || CALLBACKS.some((name) => agent[name]);
    this.#callId = this.#isHeard ? `call-${crypto.randomUUID()}` : frame.id;
  }

  get tools(): ToolSet {
    return Object.fromEntries([...this.#frame.toolbox.entries].map(([name, { tool }]) => [name, tool]));
  }

  /** The run's steps so far. */
  get steps(): SdkStep[] {
    return this.#frame.steps.map((step, index) => {
      const known = this.#settled[index] ?? this.#toSdk(step, index);
      if (step.calls.every(({ output }) => output)) this.#settled[index] = known;
      return known;
    });
  }

  start(): Promise<void> | undefined {
    const { agent, model, prompt } = this.#frame;
    return this.#tell("onStart", () => ({
      ...callSettingsOf(agent),
      ...this.contexts,
      ...{ callId: this.#callId, operationId: "ai.streamText", provider: model.provider, modelId: model.modelId },
      ...{ instructions: prompt.system, messages: prompt.messages, tools: this.tools, output: agent.output },
      ...{ toolChoice: agent.toolChoice, activeTools: agent.activeTools, toolOrder: agent.toolOrder },
      ...{ maxRetries: agent.maxRetries ?? 2, timeout: agent.timeout, providerOptions: agent.providerOptions },
    }));
  }

  /** The request, with what lets the SDK report the call itself. */
  watching(request: ModelRequest, { provider, modelId }: SdkStep["model"], activeTools: unknown): ModelRequest {
    if (!this.#isHeard) return request;
    const { instructions, messages, toolChoice, toolOrder, providerOptions, output } = request;
    const telemetry = this.#telemetry;
    return {
      ...request,
      callId: this.#callId,
      onStart: ({ promptMessages }) => {
        if (this.#openStep) return undefined;
        const { steps, tools, contexts } = this;
        const step = {
          ...{ callId: this.#callId, provider, modelId, stepNumber: steps.length, steps, tools, ...contexts },
          ...{ instructions, messages, promptMessages, toolChoice, activeTools, toolOrder, providerOptions, output },
        };
        this.#openStep = step;
        return this.#tell("onStepStart", () => step);
      },
      onLanguageModelCallStart: (event) => this.#tell("onLanguageModelCallStart", () => event),
      onLanguageModelCallEnd: (event) => this.#tell("onLanguageModelCallEnd", () => event),
      executeLanguageModelCallInTelemetryContext:
        telemetry && (({ execute, ...event }) => telemetry.around("executeLanguageModelCall", event, execute)),
    };
  }

  /** Runs a tool between its two callbacks. */
  async aroundTool<Output>(call: Call, input: unknown, messages: ModelMessage[], work: () => Promise<Output>) {
    const { toolCallId, toolName } = call;
    const toolCall = { type: "tool-call", toolCallId, toolName, input } as TypedToolCall<ToolSet>;
    const event = { callId: this.#callId, toolCall, messages, toolContext: this.contexts.toolsContext[toolName] };
    await this.#tell("onToolExecutionStart", () => event);
    const began = performance.now();
    const end = (type: string, result: { output: unknown } | { error: unknown }) => {
      const ms = performance.now() - began;
      const { prepareStep, stopWhen } = this.#frame.agent;
      // A result can be large, so it is kept only for code that will ask for it.
      if (this.#isHeard || prepareStep || stopWhen) this.#returned.set(call.id, { ...result, ms });
      const toolOutput = { ...toolCall, type, ...result };
      return this.#tell("onToolExecutionEnd", () => ({ ...event, toolOutput, toolExecutionMs: ms }));
    };
    try {
      const output = await (this.#telemetry?.around("executeTool", { ...event, toolCallId }, work) ?? work());
      await end("tool-result", { output });
      return output;
    } catch (error) {
      await end("tool-error", { error });
      throw error;
    }
  }

  /** The step has its results, or waits for a person. */
  async stepEnd(step: ToolStep, index: number): Promise<void> {
    const { warnings = [], model } = step.report ?? {};
    if (!this.#openStep) return;
    this.#openStep = undefined;
    await this.#tell("onStepEnd", () => this.#toSdk(step, index));
    if (warnings.length)
      await this.#tell("onWarning", () => ({ warnings, provider: model?.provider, model: model?.modelId }));
  }

  /** `closing` is the step that ends the run, unless that is among its steps already. */
  end(stoppedBy: GenerateTextEndEvent["stoppedBy"], closing?: ToolStep, output?: unknown): Promise<void> | undefined {
    return this.#tell("onEnd", () => {
      const steps = [...this.steps, ...(closing ? [this.#toSdk(closing, this.#frame.steps.length)] : [])];
      return { ...toSdkEnd(steps, steps.at(-1) as SdkStep), stoppedBy, output };
    });
  }

  async fail(error: unknown): Promise<void> {
    const callId = this.#callId;
    if (this.#turn.signal.aborted) return this.#tell("onAbort", () => ({ callId, steps: this.steps, reason: error }));
    const step = this.#openStep;
    if (step) await this.#tell("onStepError", () => ({ ...step, error }));
    await this.#tell("onError", () => ({ callId, error }));
  }

  #toSdk(step: ToolStep, stepNumber: number): SdkStep {
    const { provider, modelId } = this.#frame.model;
    const identity = { ...this.contexts, callId: this.#callId, stepNumber, model: { provider, modelId } };
    return toSdkStep(step, identity, this.#returned);
  }

  /** As in the SDK, a callback that throws does not fail the run. Nor may one hold it for ever. */
  #tell(name: CallbackName, eventOf: () => object): Promise<void> | undefined {
    const { agent } = this.#frame;
    const own = agent[name] as ((event: object) => unknown) | undefined;
    if (!own && !this.#telemetry) return undefined;
    const event = eventOf();
    const listeners = [() => own?.(event), ...(this.#telemetry?.listeners(name, event) ?? [])];
    const telling = listeners.map((listener) =>
      within(agent.timeoutMs, name, (async () => listener())()).catch((error: unknown) =>
        this.#turn.log.warn("A callback of the agent failed", { callback: name, error }),
      ),
    );
    return Promise.all(telling).then(() => {});
  }
}
