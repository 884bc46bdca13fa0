import type { LanguageModelV4, LanguageModelV4CallOptions, LanguageModelV4Prompt } from "@ai-sdk/provider";
import { type Utterance, utter } from "../../lib/model/demo.ts";
import { outputText } from "../../lib/store/run.ts";

const UNSCRIPTED = "The model has no script for this call.";

/** What the model was asked. */
export interface ModelRequest {
  /** The key of the agent that asked. */
  agent: string;
  /** The text of all messages and tool results, the instructions first. */
  prompt: string;
  messages: LanguageModelV4Prompt;
  /** The names of the tools on offer. */
  tools: string[];
  /** What came of the calls that the model asked for last. */
  toolResults: { name: string; text: string; isError: boolean }[];
}

/** Text, tool calls with or without text, or a provider's failure. */
export type ModelReply = string | Utterance | { error: string };

export type ModelStep = ModelReply | ((request: ModelRequest) => ModelReply | Promise<ModelReply>);

export interface ScriptedModel {
  /** Adds steps to the queue. Each answers one model call, whichever agent makes it. */
  script(...steps: ModelStep[]): void;
  /** Answers every call for which the queue has no step. */
  otherwise(step: ModelStep): void;
  calls: ModelRequest[];
}

function textsOf({ content }: LanguageModelV4Prompt[number]): string[] {
  if (typeof content === "string") return [content];
  return content.flatMap((part) => {
    if (part.type === "tool-result") return outputText(part.output);
    return part.type === "text" ? part.text : [];
  });
}

function describe(agent: string, { prompt, tools = [] }: LanguageModelV4CallOptions): ModelRequest {
  const last = prompt.at(-1);
  const results = last?.role === "tool" ? last.content.filter((part) => part.type === "tool-result") : [];
  return {
    agent,
    prompt: prompt.flatMap(textsOf).join("\n"),
    messages: prompt,
    tools: tools.map(({ name }) => name),
    toolResults: results.map(({ toolName, output }) => ({
      name: toolName,
      text: outputText(output),
      isError: output.type.startsWith("error"),
    })),
  };
}

/** The core would take what a step throws for a provider's failure and hide it, so `onThrow` hears of it. */
export function createScriptedModel(onThrow: (error: unknown) => void) {
  const queue: ModelStep[] = [];
  let fallback: ModelStep = UNSCRIPTED;
  const model: ScriptedModel = {
    script: (...steps) => void queue.push(...steps),
    otherwise(step) {
      fallback = step;
    },
    calls: [],
  };

  async function replyTo(request: ModelRequest): Promise<ModelReply> {
    model.calls.push(request);
    const step = queue.shift() ?? fallback;
    try {
      const reply = typeof step === "function" ? await step(request) : step;
      if (reply === undefined) throw new TypeError("A step of the model's script returned nothing.");
      return reply;
    } catch (error) {
      onThrow(error);
      return { error: "A step of the script threw" };
    }
  }

  const forAgent = (agent: string): LanguageModelV4 => ({
    specificationVersion: "v4",
    provider: "threadline",
    modelId: "scripted",
    supportedUrls: {},
    doGenerate: () => Promise.reject(new Error("The scripted model only streams.")),
    async doStream(options) {
      const reply = await replyTo(describe(agent, options));
      if (typeof reply === "string") return utter({ text: reply });
      // Marked as lasting, so that one step is one failure and no test waits for retries.
      if ("error" in reply) throw Object.assign(new Error(reply.error), { isRetryable: false, statusCode: 500 });
      return utter(reply);
    },
  });

  return { model, forAgent };
}
