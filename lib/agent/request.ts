import type { JSONSchema7, LanguageModelV4 } from "@ai-sdk/provider";
import type { ModelMessage, PrepareStepResult, Schema, SystemModelMessage, ToolSet } from "ai";
import { callSettingsOf } from "../config/agent-settings.ts";
import { nameOf } from "../model/load.ts";
import { hasCacheMarks, withCacheMarks } from "../prompt/cache.ts";
import { systemMessages } from "../prompt/system.ts";
import { unlessAborted, within } from "../support/time.ts";
import { type Offer, offerOf } from "./calls/toolbox.ts";
import type { Frame, RunContext } from "./context.ts";
import type { Callbacks } from "./sdk/callbacks.ts";
import type { ModelRequest } from "./step/model-call.ts";
import { mergeOptions, sameContainer } from "./step/provider-options.ts";
import { transcript } from "./transcript.ts";

const GO_ON = "Your answer was cut off. Go on from the very next character, with no preamble and nothing repeated.";

export type StepSettings = Omit<NonNullable<PrepareStepResult<ToolSet>>, "model"> & { model: LanguageModelV4 };

/** As the SDK would give them to code that was written for one string. */
const asInstructions = (system: SystemModelMessage[]) =>
  system.length === 1 && !system[0]?.providerOptions ? system[0]?.content : system;

/** Makes the request for each step of one agent. */
export class Requests {
  readonly #frame: Frame;
  readonly #turn: RunContext;
  readonly #callbacks: Callbacks;
  /** What `prepareStep` returned stays for later steps, as in the SDK. It is not stored. */
  #system: SystemModelMessage[] | undefined;
  #messages: { list: ModelMessage[]; steps: number } | undefined;

  constructor(frame: Frame, turn: RunContext, callbacks: Callbacks) {
    this.#frame = frame;
    this.#turn = turn;
    this.#callbacks = callbacks;
  }

  get system(): SystemModelMessage[] {
    return this.#system ?? this.#frame.prompt.system;
  }

  /** The prompt and the first so many steps. */
  messages(model: LanguageModelV4, fallback: number | undefined, count = this.#frame.steps.length): ModelMessage[] {
    const { id, prompt, steps } = this.#frame;
    const readAfter = (made: number) => this.#turn.corrections.readAfter(id, made);
    const { list = [...prompt.messages, ...readAfter(0)], steps: from = 0 } = this.#messages ?? {};
    return [...list, ...transcript(steps.slice(0, count), model, fallback, from, readAfter)];
  }

  /** The prompt or its steps have changed, so messages that `prepareStep` made of them are out of date. */
  forgetMessages(): void {
    this.#messages = undefined;
  }

  /** The settings of the step after so many: the agent's own, unless its `prepareStep` changes them. */
  async settings(count = this.#frame.steps.length): Promise<StepSettings> {
    const { agent, model, prompt, setting } = this.#frame;
    const { toolChoice, activeTools, toolOrder, providerOptions, prepareStep } = agent;
    const own = { ...callSettingsOf(agent), model, toolChoice, activeTools, toolOrder, providerOptions };
    if (!prepareStep) return own;

    const callbacks = this.#callbacks;
    const preparing = (async () =>
      prepareStep({
        ...callbacks.contexts,
        model,
        steps: callbacks.steps.slice(0, count),
        stepNumber: count,
        instructions: asInstructions(this.system),
        initialInstructions: asInstructions(prompt.system),
        messages: this.messages(model, undefined, count),
        initialMessages: prompt.messages,
        responseMessages: transcript(this.#frame.steps.slice(0, count), model),
      }))();
    const result = await unlessAborted(within(agent.timeoutMs, "prepareStep", preparing), this.#turn.signal);
    const { instructions = result?.system, messages, runtimeContext, toolsContext, model: picked } = result ?? {};
    if (instructions !== undefined) this.#system = systemMessages(instructions, setting);
    if (messages) this.#messages = { list: messages, steps: count };
    callbacks.contexts = {
      runtimeContext: runtimeContext ?? callbacks.contexts.runtimeContext,
      toolsContext: toolsContext ?? callbacks.contexts.toolsContext,
    };
    return {
      ...own,
      ...Object.fromEntries(Object.entries(result ?? {}).filter(([, value]) => value !== undefined)),
      model: picked && picked !== model ? await this.#turn.loadModel(picked, `agents.${agent.key}.prepareStep`) : model,
      providerOptions: mergeOptions(providerOptions, result?.providerOptions),
    };
  }

  offer({ activeTools, toolChoice }: StepSettings): Offer {
    const { toolbox, steps, prompt } = this.#frame;
    const hasStubs = prompt.stubs.length > 0 || steps.some(({ calls }) => calls.some((call) => call.isShrunk));
    const chosen = typeof toolChoice === "object" ? toolChoice.toolName : undefined;
    return offerOf(toolbox, {
      steps,
      hasStubs,
      messages: prompt.messages,
      activeTools,
      chosen,
      isPaused: this.#turn.isPaused,
    });
  }

  /** `begun` is what an earlier attempt wrote of this step. */
  build(settings: StepSettings, { tools }: Offer, model: LanguageModelV4, fallback: number | undefined, begun: string) {
    const { agent, steps } = this.#frame;
    const hasTools = Object.keys(tools).length > 0;
    const messages = this.messages(model, fallback);
    if (begun) messages.push({ role: "assistant", content: begun }, { role: "user", content: GO_ON });
    const reports = steps.filter((step) => step.fallback === fallback).map(({ report }) => report);
    const request: ModelRequest = {
      ...callSettingsOf(settings),
      ...this.#cached(messages, settings),
      allowSystemInMessages: agent.allowSystemInMessages,
      tools: hasTools ? tools : undefined,
      toolChoice: hasTools ? (steps.length + 1 >= agent.maxSteps ? "none" : settings.toolChoice) : undefined,
      toolOrder: settings.toolOrder,
      toolsContext: this.#callbacks.contexts.toolsContext,
      experimental_sandbox: settings.experimental_sandbox,
      providerOptions: mergeOptions(sameContainer(reports), settings.providerOptions),
      output: agent.output,
      headers: agent.headers,
      download: agent.experimental_download,
      repairToolCall: agent.repairToolCall,
    };
    this.#note(model, tools);
    return this.#callbacks.watching(request, model, settings.activeTools);
  }

  /** A first step that is tried again, with less or with another model, replaces what was noted. */
  #note(model: LanguageModelV4, tools: ToolSet): void {
    const frame = this.#frame;
    const { prompt, steps } = frame;
    if (!frame.firstCall || !steps.length) {
      const messages = this.#messages?.list ?? prompt.messages;
      frame.firstCall = {
        model: nameOf(model),
        making: prompt.making,
        system: this.system,
        messages,
        tools: new Map(),
      };
    }
    for (const [name, { type, description, inputSchema }] of Object.entries(tools)) {
      frame.firstCall.tools.set(name, {
        name,
        description: typeof description === "string" ? description : undefined,
        schema: type === "provider" ? undefined : ((inputSchema as Schema).jsonSchema as JSONSchema7),
      });
    }
  }

  /** Marks the instructions, the end of what the last call had, and the end of this one. */
  #cached(
    messages: ModelMessage[],
    { providerOptions }: StepSettings,
  ): Pick<ModelRequest, "instructions" | "messages"> {
    const { system } = this;
    const { prompt, steps } = this.#frame;
    if (providerOptions?.anthropic?.cacheControl || hasCacheMarks(messages)) return { instructions: system, messages };
    const instructions = withCacheMarks(system, system.length);
    const last = steps.at(-1);
    // Writing to the cache costs a quarter more, which is lost if nothing reads it.
    if (!last)
      return {
        instructions,
        messages: prompt.isFleeting ? messages : withCacheMarks(messages, prompt.repeated.length, messages.length),
      };
    const before = messages.findLastIndex(({ role }) => role === "assistant");
    // What the provider's own code gets back from our tools is no part of the prompt, and cannot be marked.
    const isForCode = last.content.some(
      (part) => part.type === "tool-call" && !part.providerExecuted && isFromCode(part.providerOptions),
    );
    return {
      instructions,
      messages: isForCode
        ? withCacheMarks(messages, prompt.messages.length)
        : withCacheMarks(messages, before, messages.length),
    };
  }
}

const isFromCode = (options: ModelMessage["providerOptions"]) =>
  String((options?.anthropic?.caller as { type?: string } | undefined)?.type).startsWith("code_execution");
