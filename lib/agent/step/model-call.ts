import type { LanguageModelV4 } from "@ai-sdk/provider";
import {
  createDownload,
  type Experimental_DownloadFunction as Download,
  type LanguageModelStreamPart,
  type ModelMessage,
  type SystemModelMessage,
  experimental_streamLanguageModelCall as streamLanguageModelCall,
  ToolChoiceViolationError,
  type ToolSet,
} from "ai";
import type { MeteredCall } from "../../policy/meter.ts";
import type { StepReport } from "../../store/run.ts";
import { onAbort, unlessAborted } from "../../support/time.ts";
import { MAX_FILE_BYTES } from "../output/generated-files.ts";
import { type Cut, cutOf } from "./finish-reason.ts";
import { Collector, type Content } from "./response.ts";
import { type CallLimits, Watchdog } from "./watchdog.ts";

/** Twice what the largest models can write in one call. Only a runaway stream gets here. */
export const MAX_STEP_CHARS = 1_000_000;

type CallOptions = Parameters<typeof streamLanguageModelCall<ToolSet>>[0];
type CallEnd = Extract<LanguageModelStreamPart, { type: "model-call-end" }>;

export type ModelRequest = Omit<CallOptions, "model" | "abortSignal" | "prompt" | "system" | "messages"> & {
  instructions: SystemModelMessage[];
  messages: ModelMessage[];
};

export interface ModelResponse {
  text: string;
  content: Content;
  cutBy: Cut | undefined;
  /** Missing when the response was cut here, before the provider had ended it. */
  report: StepReport | undefined;
}

export interface Listener {
  signal: AbortSignal;
  onText(delta: string): void;
  /** Gets every part but the text. The stream waits for a promise that it returns. */
  onPart?(part: LanguageModelStreamPart): Promise<void> | undefined;
  /** The first part of the answer has come. */
  onAccepted?(): void;
  /** An earlier step has said something, so the model may have nothing to add. */
  mayBeEmpty?: boolean | undefined;
}

/** A link that a person sent goes to the model as it is. The SDK fetches other files, from public addresses only. */
const downloadFor =
  (messages: ModelMessage[]): Download =>
  async (requests) => {
    if (!requests.length) return [];
    const parts = messages.flatMap(({ role, content }) => (role === "user" && Array.isArray(content) ? content : []));
    const links = parts.map((part) => "data" in part && String((part.data as { url?: URL }).url));
    return createDownload({ maxBytes: MAX_FILE_BYTES })(
      requests.map((request) =>
        links.includes(request.url.href) ? { ...request, isUrlSupportedByModel: true } : request,
      ),
    );
  };

/** One request to a model, which runs no tool. */
export class ModelCall {
  /** The provider may have served it, also where it failed. */
  isBilled = false;
  end: CallEnd | undefined;
  readonly #model: LanguageModelV4;
  readonly #request: ModelRequest;
  readonly #collector = new Collector();
  readonly #details: { warnings: StepReport["warnings"]; response: StepReport["response"] };

  constructor(model: LanguageModelV4, request: ModelRequest) {
    this.#model = model;
    this.#request = request;
    this.#details = { warnings: [], response: { id: "", modelId: model.modelId, at: Date.now() } };
  }

  async run(metered: MeteredCall, limits: CallLimits, listener: Listener): Promise<ModelResponse> {
    const request = this.#request;
    const controller = new AbortController();
    const { signal } = controller;
    let reader: ReadableStreamDefaultReader<LanguageModelStreamPart> | undefined;
    // Cancelling the reader ends a pending read even where the provider ignores the signal.
    const abort = (reason: unknown) => {
      controller.abort(reason);
      reader?.cancel().catch(() => {});
    };
    const watchdog = new Watchdog(limits, abort);
    const stopWatching = onAbort(listener.signal, abort);
    try {
      const calling = streamLanguageModelCall({
        ...request,
        model: this.#model,
        download: request.download ?? downloadFor(request.messages),
        maxOutputTokens: metered.outputCap ?? request.maxOutputTokens,
        abortSignal: signal,
      });
      reader = (await unlessAborted(calling, signal)).stream.getReader();
      this.isBilled = true;
      const stoppedBy = await this.#read(reader, metered, watchdog, listener);
      signal.throwIfAborted();
      if (stoppedBy) abort(new Error("The response is not needed any more"));
      return this.#conclude(stoppedBy, metered, listener.mayBeEmpty);
    } catch (error) {
      // A request that was given up may have been served all the same.
      this.isBilled ||= signal.aborted;
      abort(error);
      throw signal.reason;
    } finally {
      watchdog.stop();
      stopWatching();
    }
  }

  /** Returns why it stopped, if that was before the stream's end. */
  async #read(
    reader: ReadableStreamDefaultReader<LanguageModelStreamPart>,
    metered: MeteredCall,
    watchdog: Watchdog,
    { onText, onPart, onAccepted }: Listener,
  ): Promise<"length" | "budget" | "steps" | undefined> {
    let unseenChars = 0;
    let isInputStreamed = false;
    let isAccepted = false;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      const part = read.value;
      if (part.type === "error") {
        if (ToolChoiceViolationError.isInstance(part.error) && this.#request.toolChoice === "none") return "steps";
        throw part.error;
      }
      if (!isAccepted && !part.type.startsWith("model-call")) {
        isAccepted = true;
        onAccepted?.();
      }
      isInputStreamed ||= part.type === "tool-input-delta";
      const piece = "text" in part ? part.text : "delta" in part ? part.delta : undefined;
      const output = piece ?? (part.type === "tool-call" && !isInputStreamed && JSON.stringify(part.input));
      const admitted = !output || metered.admit(output);
      if (admitted !== true && !(await admitted)) return "budget";
      watchdog.hear(part);
      const added = this.#collector.add(part);
      if (part.type === "text-delta") {
        if (added) onText(added);
        if (this.#collector.text.length > MAX_STEP_CHARS) return "length";
        continue;
      }
      unseenChars += piece?.length ?? 0;
      if (unseenChars > MAX_STEP_CHARS) throw new Error("The model's reasoning or tool input does not end");
      this.#note(part);
      const hearing = onPart?.(part);
      if (hearing) await hearing;
    }
    return undefined;
  }

  #note(part: LanguageModelStreamPart): void {
    const { response } = this.#details;
    if (part.type === "model-call-end") this.end = part;
    if (part.type === "model-call-start") this.#details.warnings = part.warnings;
    if (part.type === "model-call-response-metadata") {
      const { id = response.id, modelId = response.modelId, timestamp } = part;
      this.#details.response = { id, modelId, at: timestamp?.getTime() || response.at };
    }
  }

  #conclude(
    stoppedBy: "length" | "budget" | "steps" | undefined,
    metered: MeteredCall,
    mayBeEmpty?: boolean,
  ): ModelResponse {
    const { text, content } = this.#collector;
    const { end } = this;
    const { provider, modelId } = this.#model;
    const sources = content.filter((part) => part.type === "source");
    const report = end && {
      ...{ finishReason: end.finishReason, rawFinishReason: end.rawFinishReason, usage: end.usage },
      ...{
        providerMetadata: end.providerMetadata,
        performance: end.performance,
        model: { provider, modelId },
        sources,
      },
      ...this.#details,
    };
    if (stoppedBy === "steps") return { text, content, report, cutBy: stoppedBy };
    const reason = stoppedBy
      ? { unified: "length" as const, raw: undefined }
      : end && { unified: end.finishReason, raw: end.rawFinishReason };
    const cap = stoppedBy ?? (metered.outputCap ? "budget" : "length");
    return { text, content, report, cutBy: cutOf({ text, content }, reason, cap, mayBeEmpty) };
  }
}
