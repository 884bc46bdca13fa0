import type { DiscordOptions } from "../../adapters/discord/options.ts";
import type { SlackOptions } from "../../adapters/slack/options.ts";
import { adaptersOf } from "../adapters.ts";
import { loadConfig } from "../config.ts";
import { keepOutOfGit, newSecrets, variablesIn } from "../env-file.ts";
import { CommandError } from "../failure.ts";
import { note } from "../terminal.ts";
import { loadVariables } from "../variables.ts";
import { connectDiscord } from "./discord.ts";
import { runToFirstAnswer } from "./first-answer.ts";
import { type Connected, type Guide, save, setupWith, shadowed } from "./guide.ts";
import { connectModel } from "./model.ts";
import { connectSlack } from "./slack.ts";

interface Wishes extends Pick<Guide, "asks" | "opens"> {
  model: string | undefined;
  /** A platform that is neither asked for nor left out is offered to a person, and left out of a script. */
  slack: boolean | undefined;
  discord: boolean | undefined;
}

const CREDENTIAL = /^(MODEL$|SLACK_|DISCORD_)|_API_KEY$|_BASE_URL$/;

/** A key that a person's shell happens to hold must not replace the project's own. */
async function preferSaved(): Promise<void> {
  for (const [name, saved] of Object.entries(variablesIn(".env"))) {
    if (!saved || !CREDENTIAL.test(name) || (process.env[name] ?? saved) === saved) continue;
    await note(shadowed(name));
    delete process.env[name];
  }
}

/** Connects the project in the current folder. What is connected already is checked, and not asked for again. */
export async function connectProject({ asks, opens, ...wishes }: Wishes) {
  if (asks) await preferSaved();
  const shell = { ...process.env };
  loadVariables({});
  const guide: Guide = { bot: await loadConfig(), asks, opens: asks && opens, shell };
  const { env, environment } = setupWith(guide);

  /** The first adapter of a kind, as there is one set of variables. */
  function adapterFor<Options>(platform: "Slack" | "Discord", isWanted: boolean | undefined) {
    const [first] = adaptersOf<Options>(guide.bot, platform);
    if (isWanted && !first) throw new CommandError(`bot.config.ts has no ${platform.toLowerCase()}() adapter.`);
    return (isWanted ?? asks) ? first : undefined;
  }
  const slack = adapterFor<SlackOptions>("Slack", wishes.slack);
  const discord = adapterFor<DiscordOptions>("Discord", wishes.discord);

  keepOutOfGit();
  const secrets = Object.entries(newSecrets()).filter(([name]) => !env[name]);
  if (secrets.length) await save(guide, Object.fromEntries(secrets));

  const hasModel = (asks || Boolean(wishes.model)) && (await connectModel(guide, wishes.model));
  const onSlack = slack && (await connectSlack(guide, slack));
  const onDiscord = discord && (await connectDiscord({ ...guide, hasPlatform: Boolean(onSlack) }, discord));
  const platforms = [onSlack, onDiscord].filter((it): it is Connected => Boolean(it));
  return {
    connected: { model: hasModel, slack: Boolean(onSlack), discord: Boolean(onDiscord) },
    /** `again` is the command that starts the bot the next time. */
    start: (again: string) => runToFirstAnswer(guide, environment, platforms, again),
  };
}
