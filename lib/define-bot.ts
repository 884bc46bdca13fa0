import type { ToolSet } from "ai";
import { fromChatSdk } from "../adapters/chat-sdk/index.ts";
import { type AnyToolLoopAgent, optionsOf } from "./config/agent-settings.ts";
import { checkOptions } from "./config/check-options.ts";
import type { AgentOptions, AnyAdapter, BotOptions } from "./config/options.ts";
import type { AdapterFactory } from "./contract/adapter.ts";
import { reactionTools } from "./tools/reactions.ts";

export interface BotDefinition extends BotOptions {
  /** `add_reaction` and `remove_reaction`, or nothing with `channels.tools: false`. No agent has them unasked. */
  getTools(): ToolSet;
}

const toFactory = (adapter: AnyAdapter): AdapterFactory =>
  "handleWebhook" in adapter ? fromChatSdk(adapter) : adapter;

/** Checks a bot's configuration, naming each option that is wrong. Nothing is started or connected. */
export function defineBot(given: BotOptions<AnyAdapter, AgentOptions | AnyToolLoopAgent>): BotDefinition {
  const isByName = typeof given?.agents === "object" && given.agents && !Array.isArray(given.agents);
  const agents = isByName && Object.entries(given.agents ?? {}).map(([key, agent]) => [key, optionsOf(agent)]);
  const options = (agents ? { ...given, agents: Object.fromEntries(agents) } : given) as BotOptions<AnyAdapter>;
  checkOptions(options);
  const adapters = Object.entries(options.channels.adapters).map(([name, entry]) => [
    name,
    "handleWebhook" in entry || "create" in entry ? toFactory(entry) : { ...entry, adapter: toFactory(entry.adapter) },
  ]);
  const channels = { ...options.channels, adapters: Object.fromEntries(adapters) };
  return { ...options, channels, getTools: () => reactionTools(channels) };
}
