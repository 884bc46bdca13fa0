import {
  getChunkTimeoutMs,
  getFirstChunkTimeoutMs,
  getStepTimeoutMs,
  getTotalTimeoutMs,
  type LanguageModelStreamPart,
} from "ai";
import { ModelError } from "../model/error.ts";
import { estimateInput } from "../policy/estimate.ts";
import { mustWait } from "../policy/hold.ts";
import { type AssistantParts, type Call, hasFailed, type ToolStep } from "../store/run.ts";
import { keyOrderOf } from "../support/key-order.ts";
import { withoutSandboxLinks } from "../support/sandbox-links.ts";
import { unlessAborted, within } from "../support/time.ts";
import { type Round, settleCalls } from "./calls/calls.ts";
import { toolInputCallbacks } from "./calls/tool-input.ts";
import type { Offer } from "./calls/toolbox.ts";
import { compact, dropImages, dropReasoning, isAboutReasoning, shrinkableTokens } from "./compact.ts";
import type { Frame, RunContext } from "./context.ts";
import { generatedFilesIn } from "./output/generated-files.ts";
import { approvalsNotSent, beforeSendingApprovals, ProviderCalls } from "./output/provider-calls.ts";
import { withSourcesOf } from "./output/sources.ts";
import { Requests, type StepSettings } from "./request.ts";
import { Callbacks } from "./sdk/callbacks.ts";
import { asMarkdown, lastWords, structuredOutputOf } from "./sdk/structured.ts";
import type { Cut } from "./step/finish-reason.ts";
import { bindsReasoning } from "./step/provider-options.ts";
import { callsIn, toAssistantParts } from "./step/response.ts";
import { generateStep } from "./step/step.ts";
import type { Step } from "./step/tries.ts";
import { asStored } from "./stored-run.ts";

/** Estimates are rough, and the answer needs room too. */
const FULL_SHARE = 0.8;

/** How an agent's answer ends. */
export interface Closing {
  text: string;
  content: AssistantParts;
  cutBy?: Cut | undefined;
}

/** One agent's work in one turn: a model call, then its tool calls, and so on. */
class Loop {
  readonly #frame: Frame;
  readonly #turn: RunContext;
  readonly #callbacks: Callbacks;
  readonly #requests: Requests;
  readonly #providerCalls: ProviderCalls;
  readonly #deadline: number;
  #settings: StepSettings;
  /** The agent's context window, or else the size of a prompt that the provider found too long. */
  #window: number | undefined;

  constructor(frame: Frame, turn: RunContext, callbacks: Callbacks) {
    this.#frame = frame;
    this.#turn = turn;
    this.#callbacks = callbacks;
    this.#requests = new Requests(frame, turn, callbacks);
    this.#providerCalls = new ProviderCalls(turn, frame);
    this.#deadline = performance.now() + (getTotalTimeoutMs(frame.agent.timeout) ?? Infinity);
    this.#settings = { model: frame.model };
    this.#window = frame.agent.contextWindow;
  }

  async run(): Promise<Closing | undefined> {
    const frame = this.#frame;
    const { steps } = frame;
    const callbacks = this.#callbacks;
    const { corrections } = this.#turn;
    const resumed = steps.at(-1);
    if (resumed?.isPrepared && resumed.calls.some((call) => !call.output))
      this.#settings = await this.#requests.settings(steps.length - 1);
    for (let { begun = "" } = frame; ; begun = "") {
      const previous = steps.at(-1);
      if (previous) {
        const isSettled = await this.#settle(previous);
        await callbacks.stepEnd(previous, steps.length - 1);
        // What has joined the run is owed an answer, whatever else would end it.
        const closing = isSettled && !corrections.isBehind(frame.id) ? await this.#stopping(previous) : undefined;
        if (closing || !isSettled) {
          await callbacks.end(closing ? "stop-condition" : "approval");
          return closing;
        }
      }
      // An answer that was cut off is written to its end first.
      if (!begun || corrections.isBehind(frame.id)) await corrections.catchUp(frame.id, steps);
      const { cutBy, ...step } = await this.#nextStep(begun);
      if (!step.calls.length || cutBy || steps.length + 1 >= frame.agent.maxSteps)
        return this.#close(step, cutBy ?? (step.calls.length ? "steps" : undefined));
      const { experimental_sandbox, toolsContext } = this.#settings;
      steps.push(experimental_sandbox || toolsContext ? Object.assign(step, { isPrepared: true as const }) : step);
      frame.onToolStep?.();
    }
  }

  #leftMs = (): number => this.#deadline - performance.now();

  /** False while a call waits for a person. */
  async #settle({ calls, fallback }: ToolStep): Promise<boolean> {
    const frame = this.#frame;
    const turn = this.#turn;
    const unsettled = calls.filter((call) => !call.output);
    if (!unsettled.length) return true;
    frame.mayGoOn?.();
    await turn.readPauses();
    const round: Round = {
      ...{ frame, turn, callbacks: this.#callbacks, leftMs: this.#leftMs },
      messages: this.#requests.messages(this.#settings.model, fallback, frame.steps.length - 1),
      sandbox: this.#settings.experimental_sandbox,
      async delegate(inner) {
        const closing = await runAgent(inner, turn);
        if (closing?.cutBy) return `${closing.text}\n[This answer is incomplete.]`;
        return closing && (closing.text || (inner.steps.at(-1)?.text ?? ""));
      },
    };
    for (let due = unsettled; due.length; due = await turn.corrections.settleHeld(due)) await settleCalls(due, round);
    if (unsettled.some((call) => !call.output)) return false;
    frame.mayGoOn?.();
    return true;
  }

  /** The end of the answer, if the agent's `stopWhen` ends it after this step, or a call that is only an answer. */
  async #stopping({ text, calls }: ToolStep): Promise<Closing | undefined> {
    const { agent, toolbox } = this.#frame;
    const isOnlyAnAnswer = (call: Call) => {
      const entry = toolbox.entries.get(call.toolName);
      return entry && !entry.role && !entry.tool.execute && !hasFailed(call);
    };
    const hasAnswered = calls.some(isOnlyAnAnswer);
    if (!agent.stopWhen && !hasAnswered) return undefined;
    const { steps } = this.#callbacks;
    const last = steps.at(-1) as (typeof steps)[number];
    const isMet = async (given: typeof steps) => {
      const checking = Promise.all([agent.stopWhen ?? []].flat().map(async (condition) => condition({ steps: given })));
      return (await unlessAborted(within(agent.timeoutMs, "stopWhen", checking), this.#turn.signal)).some(Boolean);
    };
    if (!hasAnswered && !(await isMet(steps))) return undefined;
    // A condition that holds whatever the step said or called is a limit, and has cut the answer short.
    const blank = {
      ...last,
      text: "",
      content: [],
      toolCalls: [],
      toolResults: [],
      staticToolCalls: [],
      staticToolResults: [],
    };
    const isLimit = !hasAnswered && (await isMet([...steps.slice(0, -1), blank]).catch(() => false));
    if (isLimit) return { text: "", content: [], cutBy: "steps" };
    return { text: lastWords(text, calls, calls.findLast(isOnlyAnAnswer)), content: [] };
  }

  async #close(step: ToolStep, cutBy: Cut | undefined): Promise<Closing> {
    const { agent, steps } = this.#frame;
    const { text, content, report } = step;
    const output = cutBy || this.#frame.isSilence?.(text) ? undefined : structuredOutputOf(agent);
    let value: unknown = agent.output && text;
    if (output && report) {
      const { finishReason, usage, response } = report;
      const context = { finishReason, usage, response: { ...response, timestamp: new Date(response.at) } };
      value = await output
        .parseCompleteOutput({ text }, context)
        .catch((cause) => Promise.reject(new ModelError(cause)));
    }
    await this.#callbacks.stepEnd(step, steps.length);
    await this.#callbacks.end(cutBy === "steps" ? "stop-condition" : "model", step, value);
    return { text: output ? asMarkdown(value) : text, content, cutBy };
  }

  /** Asks the model, with less in the prompt each time that it refuses. */
  async #nextStep(begun: string): Promise<ToolStep & { cutBy: Cut | undefined }> {
    const { steps } = this.#frame;
    this.#compactIfFull();
    for (;;) {
      const settings = await this.#requests.settings();
      const offer = this.#requests.offer(settings);
      this.#settings = settings;
      const { toolTokens = offer.tokens } = steps.at(-1) ?? {};
      if (toolTokens !== offer.tokens) this.#onChangedPast();
      try {
        return await this.#keep(await this.#generate(settings, offer, begun), offer, begun);
      } catch (error) {
        if (!(error instanceof ModelError && (await this.#giveWay(error)))) throw error;
        this.#turn.log.warn("The model failed, so it is asked again with less", { error });
        this.#requests.forgetMessages();
      }
    }
  }

  #generate(settings: StepSettings, offer: Offer, begun: string): Promise<Step> {
    const frame = this.#frame;
    const turn = this.#turn;
    const { agent, steps } = frame;
    const previous = steps.at(-1);
    const { signal, log, record, meter, queue } = turn;
    const onInput = toolInputCallbacks(offer.tools, turn, this.#callbacks, () =>
      this.#requests.messages(settings.model, undefined),
    );
    return generateStep({
      ...{ signal, log, record, meter, model: settings.model, toolTokens: offer.tokens, maxRetries: agent.maxRetries },
      fallbacks: agent.fallbacks,
      queue: { ...queue, patienceMs: Math.min(queue.patienceMs, getTotalTimeoutMs(agent.timeout) ?? Infinity) },
      // A run stays with the model that last answered it.
      first: previous?.fallback,
      mayBeEmpty: Boolean(
        begun ||
          frame.isSilence?.("") ||
          turn.run.files?.length ||
          (previous?.text.trim() && !previous.calls.some(hasFailed)),
      ),
      requestFor: async (model, fallback) => {
        await beforeSendingApprovals(previous, turn);
        const request = this.#requests.build(settings, offer, model, fallback, begun);
        return turn.codeFiles?.addTo(request, model, frame.prompt.messages.length) ?? request;
      },
      limits: () => ({
        silenceMs: getChunkTimeoutMs(agent.timeout) ?? agent.timeoutMs,
        firstMs: getFirstChunkTimeoutMs(agent.timeout) ?? agent.timeoutMs,
        totalMs: Math.min(getStepTimeoutMs(agent.timeout) ?? Infinity, this.#leftMs()),
      }),
      // JSON is shown once it is whole and valid.
      onText: structuredOutputOf(agent) ? () => {} : frame.onText,
      onPart: (part: LanguageModelStreamPart) => {
        if (part.type === "reasoning-delta") frame.onReasoning?.(part.text);
        this.#providerCalls.hear(part);
        return onInput?.(part);
      },
      onFailedTry: (wasServed) => {
        if (!wasServed) approvalsNotSent(previous);
        this.#providerCalls.abandon();
        frame.onRestart();
      },
    });
  }

  /** Takes what a step produced into the run, and returns the step as it is stored. */
  async #keep(step: Step, offer: Offer, begun: string): Promise<ToolStep & { cutBy: Cut | undefined }> {
    const { id, steps, toolbox } = this.#frame;
    const turn = this.#turn;
    const { run } = turn;
    const { report, fallback, cutBy } = step;
    for (const { inputTokens, outputTokens, cachedTokens = 0 } of step.charges) {
      run.usage.lastInputTokens = inputTokens;
      run.usage.inputTokens += inputTokens;
      run.usage.outputTokens += outputTokens;
      if (cachedTokens) run.usage.cachedTokens = (run.usage.cachedTokens ?? 0) + cachedTokens;
    }
    const sources = withSourcesOf(step.content, run.sources);
    if (sources.length) run.sources = sources;
    for (const file of generatedFilesIn(step.content)) await turn.attachGenerated(file);
    await this.#providerCalls.recorded();

    const { activeTools } = this.#settings;
    const calls = callsIn(step.content).map(({ toolCallId, toolName, input, approvalId }, index): Call => {
      const entry = toolbox.entries.get(toolName);
      return {
        ...{ id: `${id}-${steps.length}.${index}`, toolCallId, toolName, approvalId, input: asStored(input) },
        displayName: entry?.tool.title ?? (entry || approvalId ? toolName : "Unknown tool"),
        isInactive: (activeTools && !Object.hasOwn(offer.tools, toolName)) || undefined,
      };
    });
    const written = await toAssistantParts(step.content, offer.tools);
    if (begun) written.unshift({ type: "text", text: begun });
    const text = withoutSandboxLinks(begun + step.text);
    if (!calls.length) return { text, content: written, calls, report, cutBy };
    const content = asStored(written);
    return { text, content, calls, report, fallback, cutBy, keyOrder: keyOrderOf(content), toolTokens: offer.tokens };
  }

  #promptTokens(): number {
    const { model } = this.#settings;
    const prompt = [...this.#requests.system, ...this.#requests.messages(model, this.#frame.steps.at(-1)?.fallback)];
    return estimateInput({ prompt, toolTokens: this.#frame.steps.at(-1)?.toolTokens }).total;
  }

  /** Frees half of the window at once, as each change to the prompt's middle costs its cache. */
  #compactIfFull(): void {
    const { steps, agent } = this.#frame;
    if (!this.#window || !steps.length) return;
    const room = Math.min(FULL_SHARE * this.#window, this.#window - (agent.maxOutputTokens ?? 0));
    const tokens = this.#promptTokens();
    // The model has not read the latest results yet, so they give way only if the provider refuses them.
    if (tokens <= room || !compact(steps.slice(0, -1), tokens - room / 2)) return;
    this.#requests.forgetMessages();
    this.#onChangedPast();
  }

  #onChangedPast(): void {
    if (bindsReasoning(this.#settings.model)) dropReasoning(this.#frame.steps);
  }

  /** Gives up the likeliest cause of a failure. False when there is nothing left to give up. */
  async #giveWay(error: ModelError): Promise<boolean> {
    const frame = this.#frame;
    const { steps } = frame;
    if (error.isAboutAccount || this.#leftMs() <= 0) return false;
    if (isAboutReasoning(error) && dropReasoning(steps)) return true;
    const tokens = this.#promptTokens();
    const results = () => {
      this.#window = Math.min(this.#window ?? tokens, tokens);
      return compact(steps.slice(0, -1), tokens / 2) || compact(steps, tokens / 2);
    };
    const prompt = async () => {
      const smaller = await frame.smallerPrompt?.(error);
      frame.prompt = smaller ?? frame.prompt;
      return Boolean(smaller);
    };
    const images = () => dropImages(steps) || this.#turn.corrections.shed();
    const order = !error.isTooLong
      ? [images, prompt]
      : shrinkableTokens(steps) > tokens / 3
        ? [results, prompt]
        : [prompt, results];
    let hasChanged = false;
    for (const way of order) hasChanged ||= await way();
    if (hasChanged) this.#onChangedPast();
    return hasChanged;
  }
}

/** The agent's loop. Returns how the answer ends, or nothing while a call waits for a person. */
export async function runAgent(frame: Frame, turn: RunContext): Promise<Closing | undefined> {
  const callbacks = new Callbacks(frame, turn);
  await callbacks.start();
  try {
    return await new Loop(frame, turn, callbacks).run();
  } catch (error) {
    // A run that must wait goes on later.
    if (!mustWait(error)) await callbacks.fail(error instanceof ModelError ? (error.cause ?? error) : error);
    throw error;
  }
}
