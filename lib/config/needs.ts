import type { Needs } from "../contract/adapter.ts";
import type { Env } from "../contract/host.ts";
import { rolesInRules } from "./access.ts";
import { adapterEntries } from "./entries.ts";
import type { BotOptions } from "./options.ts";

/** What a configuration asks of one of its adapters. A function's code cannot be read, so it may do anything. */
export function needsOf(options: BotOptions, adapterName: string, env: Env): Needs {
  const { handlers = {} } = options.channels;
  const { approvers = [], sharedChannels = [] } = new Map(adapterEntries(options)).get(adapterName) ?? {};
  const agents = Object.values(options.agents ?? {});
  const picksTools = agents.some(({ tools }) => typeof tools === "function");
  const toolNames = agents.flatMap(({ tools = {} }) => Object.keys(tools));
  const isReaction = (name: string) => name === "add_reaction" || name === "remove_reaction";
  const hasServers = Boolean(env.MCP_URL) || Object.keys(options.mcpServers ?? {}).length > 0;
  const inRules = agents
    .flatMap(({ toolRules = {} }) => Object.values(toolRules))
    .flatMap((rule) => (typeof rule === "object" ? [...(rule.roles ?? []), ...(rule.approvers ?? [])] : []));
  return {
    hearsReactions: Boolean(handlers.onReaction),
    reacts: picksTools || toolNames.some(isReaction) || Object.values(handlers).some(Boolean),
    uploads: picksTools || hasServers || !toolNames.every(isReaction),
    sharedChannels: sharedChannels.length > 0,
    people: [...approvers, ...inRules, ...rolesInRules(options, adapterName, env)],
  };
}
