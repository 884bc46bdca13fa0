import type { APIApplication } from "discord-api-types/v10";
import { createDiscordApi } from "../../adapters/discord/api.ts";
import { CONTENT_FLAGS } from "../../adapters/discord/gateway/session.ts";
import { type DiscordOptions, discordSettings } from "../../adapters/discord/options.ts";
import { troubleOf } from "../../lib/contract/errors.ts";
import { adaptersOf } from "../adapters.ts";
import { webhookUrl } from "../address.ts";
import { slashCommands } from "../discord-app.ts";
import { type Check, fail, needed, ok, type Setup, skip, type Verdict, warn } from "./check.ts";

const PORTAL = "in the Discord Developer Portal";

function endpoint(setup: Setup, name: string, { interactions_endpoint_url: actual }: APIApplication) {
  const wanted = webhookUrl(setup.publicUrl ?? "https://YOUR-HOST", name);
  const fix = `Set Interactions Endpoint URL to ${wanted}, under General Information ${PORTAL}.`;
  if (!actual) return needed(setup, "No Interactions Endpoint URL is set, so /ask and buttons do not work.", fix);
  const isRight = setup.publicUrl ? actual === wanted : actual.endsWith(webhookUrl("", name));
  return isRight
    ? ok(`Interactions go to ${actual}.`)
    : fail(`Interactions go to ${actual}, and not to this bot.`, fix);
}

async function* examine(setup: Setup, name: string, options: DiscordOptions): AsyncGenerator<Verdict> {
  const settings = discordSettings(options, setup.env);
  if (!settings) return yield skip("Off, as it has no credentials.");
  const api = createDiscordApi(settings, fetch);
  const app = await api("GET /applications/@me", {}).catch((error: unknown) =>
    troubleOf(error).kind === "forbidden" ? undefined : Promise.reject(error),
  );
  if (!app) return yield fail("Discord refuses DISCORD_BOT_TOKEN.", `Reset the token under Bot ${PORTAL}, and set it.`);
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
  yield endpoint(setup, name, app);
  if (app.bot_public) yield warn("Anyone can add the bot to a server.", `Switch off Public Bot under Bot ${PORTAL}.`);
  if (app.approximate_guild_count === 0) {
    yield warn("The bot is in no server.", "Open the link that `threadline register` prints.");
  }
  const commands = (await slashCommands(api, app.id)).map((each) => `/${each.name}`);
  yield commands.length
    ? ok(`Commands: ${commands.join(", ")}.`)
    : warn("No command is registered for all servers.", "Run: threadline register");
}

export const discordChecks = (setup: Setup): Check[] =>
  adaptersOf<DiscordOptions>(setup.bot, "Discord").map(({ name, options }) => ({
    name: name === "discord" ? "Discord" : `Discord (${name})`,
    ifUnreachable: "Check discordstatus.com, any DISCORD_API_URL, and that this machine can reach Discord.",
    run: () => examine(setup, name, options),
  }));
