import type { APIApplication } from "discord-api-types/v10";
import { createDiscordApi } from "../../adapters/discord/api.ts";
import { CONTENT_FLAGS } from "../../adapters/discord/gateway/session.ts";
import { type DiscordOptions, discordSettings } from "../../adapters/discord/options.ts";
import { adapterEntries } from "../../lib/config/entries.ts";
import { adaptersOf } from "../adapters.ts";
import { webhookUrl } from "../address.ts";
import { applicationOf, COMMANDS, labelOf, registeredCommands, stateOf } from "../discord-app.ts";
import { type Check, fail, needed, ok, type Setup, skip, type Verdict, warn } from "./check.ts";

const PORTAL = "in the Discord Developer Portal";

export const DISCORD_IS_DOWN = "Check discordstatus.com, any DISCORD_API_URL, and that this machine can reach Discord.";
export const TOKEN_REFUSED = fail(
  "Discord refuses DISCORD_BOT_TOKEN.",
  `Reset the token under Bot ${PORTAL}, and set it.`,
);
export const IN_NO_SERVER = warn("The bot is in no server.", "Open the link that `threadline register` prints.");

function endpoint(
  setup: Setup,
  name: string,
  { interactions_endpoint_url: actual }: APIApplication,
  hasSocket: boolean,
) {
  const wanted = webhookUrl(setup.publicUrl ?? "https://YOUR-HOST", name);
  const fix = `Set Interactions Endpoint URL to ${wanted}, under General Information ${PORTAL}.`;
  if (!actual && hasSocket && setup.host === "vercel")
    return warn("Commands and clicks arrive over the socket, which on Vercel is not always up.", fix);
  if (!actual && hasSocket) return ok("Commands and clicks arrive over the socket.");
  if (!actual)
    return needed(setup, "With no socket and no Interactions Endpoint URL, commands and buttons do not work.", fix);
  const isRight = setup.publicUrl ? actual === wanted : actual.endsWith(webhookUrl("", name));
  return isRight
    ? ok(`Interactions go to ${actual}.`)
    : fail(
        `Interactions go to ${actual}, and not to this bot.`,
        hasSocket ? `${fix} Or clear it, and they arrive over the socket.` : fix,
      );
}

export async function* examineDiscord(setup: Setup, name: string, options: DiscordOptions): AsyncGenerator<Verdict> {
  const settings = discordSettings(options, setup.env);
  if (!settings) return yield skip("Off, as it has no credentials.");
  const api = createDiscordApi(settings, fetch);
  const app = await applicationOf(api);
  if (!app) return yield TOKEN_REFUSED;
  yield ok(`The token is good for ${app.name}.`);

  if (app.id !== settings.applicationId) {
    yield fail("DISCORD_APPLICATION_ID is not that of the token's application.", `Set it to ${app.id}.`);
  }
  if (app.verify_key.toLowerCase() !== settings.publicKey.toLowerCase()) {
    yield fail("DISCORD_PUBLIC_KEY is not that of the token's application.", `Set it to ${app.verify_key}.`);
  }
  if (settings.usesGateway) {
    yield (app.flags ?? 0) & CONTENT_FLAGS
      ? ok("The Message Content Intent is on.")
      : fail(
          "The Message Content Intent is off, so thread replies without a mention go unanswered.",
          `Switch it on under Bot ${PORTAL}.`,
        );
  }
  const { gateway = true } = new Map(adapterEntries(setup.bot)).get(name) ?? {};
  if (!setup.isAhead) yield endpoint(setup, name, app, settings.usesGateway && gateway);
  if (app.bot_public)
    yield warn(
      "Anyone can add the bot to a server.",
      `Set Install Link to None under Installation ${PORTAL}, and then switch off Public Bot under Bot.`,
    );
  if (app.approximate_guild_count === 0) yield IN_NO_SERVER;
  const registered = await registeredCommands(api, app.id);
  const lacking = COMMANDS.filter((each) => ["missing", "outdated"].includes(stateOf(each, registered))).map(labelOf);
  if (registered.length) yield ok(`Commands: ${registered.map(labelOf).join(", ")}.`);
  if (lacking.length)
    yield warn(`Not registered for all servers, or out of date: ${lacking.join(", ")}.`, "Run: threadline register");
}

export const discordChecks = (setup: Setup): Check[] =>
  adaptersOf<DiscordOptions>(setup.bot, "Discord").map(({ name, options }) => ({
    name: name === "discord" ? "Discord" : `Discord (${name})`,
    ifUnreachable: DISCORD_IS_DOWN,
    run: () => examineDiscord(setup, name, options),
  }));
