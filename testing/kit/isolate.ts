import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { BotOptions } from "../../lib/config/options.ts";
import { mapAgents } from "./stand-ins.ts";

/** Takes out of a configuration all that would reach beyond the process, other than its adapters. */
export function isolate(options: BotOptions, modelFor: (agent: string) => LanguageModelV4, keepsMcp: boolean) {
  const withoutMcp = keepsMcp ? {} : { mcpServers: undefined };
  return {
    ...options,
    ...withoutMcp,
    agents: mapAgents(options, (agent, key) => ({ ...agent, ...withoutMcp, model: modelFor(key), fallbackModels: [] })),
    // A summary would take a step of the script that was meant for the next answer.
    memory: { ...options.memory, summaries: false },
    media: { ...options.media, ocr: false, transcription: false },
    channels: { ...options.channels, state: undefined, waitUntil: undefined, resolveWaitUntil: undefined },
  } satisfies BotOptions;
}
