import type { LanguageModelV4 } from "@ai-sdk/provider";
import { adapterEntries } from "../../lib/config/entries.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import { mapAgents } from "./stand-ins.ts";

/** Takes out of a configuration all that would reach beyond the process, other than its adapters. */
export function isolate(options: BotOptions, modelFor: (agent: string) => LanguageModelV4, keepsMcp: boolean) {
  const withoutMcp = keepsMcp ? {} : { mcpServers: undefined };
  const alerted = new Map(adapterEntries(options)).get(options.alerts?.channel?.split(":")[0] ?? "");
  const isSimulated = !alerted || ["Slack", "Discord"].includes(alerted.adapter.platform);
  return {
    ...options,
    ...withoutMcp,
    agents: mapAgents(options, (agent, key) => ({ ...agent, ...withoutMcp, model: modelFor(key), fallbackModels: [] })),
    // Only web chat lets a caller pick one of these.
    models: undefined,
    alerts: isSimulated ? options.alerts : undefined,
    // A summary would take a step of the script that was meant for the next answer.
    memory: { ...options.memory, summaries: false },
    media: { ...options.media, ocr: false, transcription: false },
    channels: { ...options.channels, state: undefined, waitUntil: undefined, resolveWaitUntil: undefined },
  } satisfies BotOptions;
}
