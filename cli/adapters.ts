import type { BotOptions } from "../lib/config/options.ts";
import { CommandError } from "./failure.ts";

/** The configuration's own `slack()` or `discord()` adapters, each with its name and the options that it was given. */
export function adaptersOf<Options>({ channels }: BotOptions, platform: "Slack" | "Discord") {
  return Object.entries(channels.adapters).flatMap(([name, entry]) => {
    const factory = "adapter" in entry ? entry.adapter : entry;
    return factory.platform === platform && "options" in factory ? [{ name, options: factory.options as Options }] : [];
  });
}

export const ADAPTER_ARG = {
  adapter: { type: "string", valueHint: "name", description: "Its name in bot.config.ts, if there are several" },
} as const;

export function chooseAdapter<Options>(bot: BotOptions, platform: "Slack" | "Discord", name: string | undefined) {
  const all = adaptersOf<Options>(bot, platform);
  if (!all.length) throw new CommandError(`bot.config.ts has no ${platform.toLowerCase()}() adapter.`);
  const [chosen, another] = all.filter((each) => each.name === (name ?? each.name));
  if (chosen && !another) return chosen;
  throw new CommandError(`Give --adapter one of these: ${all.map((each) => each.name).join(", ")}.`, "usage");
}
