import { adapterEntries, userNameOf } from "../lib/config/entries.ts";
import type { BotOptions } from "../lib/config/options.ts";
import { CommandError } from "./failure.ts";
import { loadVariables, type VariableArgs } from "./variables.ts";

/** The configuration's own `slack()` or `discord()` adapters, each with its name and the options that it was given. */
export function adaptersOf<Options>(bot: BotOptions, platform: "Slack" | "Discord") {
  return adapterEntries(bot).flatMap(([name, { adapter }]) =>
    adapter.platform === platform && "options" in adapter ? [{ name, options: adapter.options as Options }] : [],
  );
}

export const ADAPTER_ARG = {
  adapter: { type: "string", valueHint: "name", description: "Its name in bot.config.ts, if there are several" },
} as const;

function chooseAdapter<Options>(bot: BotOptions, platform: "Slack" | "Discord", name: string | undefined) {
  const all = adaptersOf<Options>(bot, platform);
  if (!all.length) throw new CommandError(`bot.config.ts has no ${platform.toLowerCase()}() adapter.`);
  const [chosen, another] = all.filter((each) => each.name === (name ?? each.name));
  if (chosen && !another) return chosen;
  throw new CommandError(`Give --adapter one of these: ${all.map((each) => each.name).join(", ")}.`, "usage");
}

/** Loads the variables and the configuration, and gives what they say of the adapter that is meant. */
export async function loadAdapter<Options>(platform: "Slack" | "Discord", args: VariableArgs & { adapter?: string }) {
  loadVariables(args);
  const [{ loadConfig }, { needsOf }, { presentVariables }] = await Promise.all([
    import("./config.ts"),
    import("../lib/config/platforms.ts"),
    import("../lib/support/parse.ts"),
  ]);
  const bot = await loadConfig();
  const env = presentVariables(process.env);
  const { name, options } = chooseAdapter<Options>(bot, platform, args.adapter);
  return { name, options, env, userName: userNameOf(bot), needs: needsOf(bot, name, env) };
}
