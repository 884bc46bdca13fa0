import type { AdapterOptions, AgentOptions, BotOptions } from "./options.ts";

type Entry = [key: string, agent: AgentOptions];

/** The default agent comes first. A bot that names none has one with no options. */
export function agentEntries({ agents = {} }: BotOptions): [Entry, ...Entry[]] {
  const [first = ["Threadline", {}], ...others] = Object.entries(agents);
  return [first, ...others];
}

export function userNameOf(options: BotOptions): string {
  const [[key, agent]] = agentEntries(options);
  return options.channels.userName ?? agent.name ?? key;
}

/** An adapter may be given bare, or with its options. */
export const adapterEntries = ({ channels }: BotOptions): [name: string, options: AdapterOptions][] =>
  Object.entries(channels.adapters).map(([name, entry]) => [name, "adapter" in entry ? entry : { adapter: entry }]);
