import type { APIApplication } from "discord-api-types/v10";
import { createDiscordApi } from "../../adapters/discord/api.ts";
import { CONTENT_FLAGS, LIMITED_CONTENT_FLAG } from "../../adapters/discord/gateway/session.ts";
import { type DiscordOptions, type DiscordSettings, discordSettings } from "../../adapters/discord/options.ts";
import { needsOf } from "../../lib/config/platforms.ts";
import { isLasting } from "../../lib/contract/errors.ts";
import { applicationOf, inviteFor, registerCommands } from "../discord-app.ts";
import type { Verdict } from "../doctor/check.ts";
import { DISCORD_IS_DOWN, examineDiscord, IN_NO_SERVER, TOKEN_REFUSED } from "../doctor/discord.ts";
import { CommandError } from "../failure.ts";
import { type Connected, type Guide, given, passes, save, setupWith } from "./guide.ts";
import { askSecret, choose, sendTo } from "./person.ts";

const APPLICATIONS = "https://discord.com/developers/applications";
const COPY_TOKEN = "Under Bot, press Reset Token, and copy the token.";
/** The settings need an id and a key, and the call that gives those uses neither. */
const UNKNOWN = { applicationId: "0", publicKey: "0".repeat(64) };

type Discord = { name: string; options: DiscordOptions };

const checkOf = (run: () => AsyncIterable<Verdict>) => ({ name: "Discord", ifUnreachable: DISCORD_IS_DOWN, run });

async function findApplication(guide: Guide, { options }: Discord, token: string) {
  const setup = setupWith(guide, { DISCORD_BOT_TOKEN: token });
  const settings = discordSettings({ ...options, ...UNKNOWN }, setup.env) as DiscordSettings;
  let app: APIApplication | undefined;
  async function* run() {
    app = await applicationOf(createDiscordApi(settings, fetch));
    if (!app) yield TOKEN_REFUSED;
  }
  const isGood = await passes(guide, setup, [checkOf(run)]);
  return isGood && app ? { app, settings: { ...settings, applicationId: app.id } } : undefined;
}

/** Each change to the application is made only if it is missing, so that a second run completes the first. */
async function connectWith(guide: Guide, discord: Discord, token: string): Promise<Connected | undefined> {
  const found = await findApplication(guide, discord, token);
  if (!found) return undefined;
  const { app, settings } = found;
  const { name, options } = discord;
  const derived = { DISCORD_APPLICATION_ID: app.id, DISCORD_PUBLIC_KEY: app.verify_key };
  await save(guide, {
    ...given("DISCORD_API_URL"),
    ...(!options.botToken && { DISCORD_BOT_TOKEN: token }),
    ...derived,
  });

  const setup = setupWith(guide);
  const api = createDiscordApi(settings, fetch);
  async function* run() {
    if (settings.usesGateway && !(app.flags & CONTENT_FLAGS)) {
      // Discord refuses a large app, and the check below then says what to do.
      await api("PATCH /applications/@me", {}, { flags: app.flags | LIMITED_CONTENT_FLAG }).catch((error: unknown) => {
        if (!isLasting(error)) throw error;
      });
    }
    await registerCommands(api, app.id);
    for await (const verdict of examineDiscord(setup, name, options)) if (verdict !== IN_NO_SERVER) yield verdict;
  }
  await passes(guide, setup, [checkOf(run)]);

  const { inviteUrl } = inviteFor(app.id, { ...needsOf(guide.bot, name, setup.env), uploads: true });
  if (!app.approximate_guild_count) await sendTo(guide, inviteUrl, "Add the bot to your server there.");
  return {
    adapter: name,
    howToTry: settings.usesGateway ? `In Discord, mention @${app.name} in a channel.` : undefined,
  };
}

export async function connectDiscord(guide: Guide, discord: Discord): Promise<Connected | undefined> {
  const present = discord.options.botToken || process.env.DISCORD_BOT_TOKEN?.trim();
  let connected = present ? await connectWith(guide, discord, present) : undefined;
  if (connected || discord.options.botToken) return connected;
  if (!guide.asks) throw new CommandError("--discord needs DISCORD_BOT_TOKEN in the environment.", "usage");

  const ways = { new: "Yes, create a Discord application", own: "Yes, I have made it already", none: "Not now" };
  const way = await choose("Connect Discord?", ways, present ? "own" : guide.hasPlatform ? "none" : "new");
  if (way === "none") return undefined;
  if (way === "own") await sendTo(guide, APPLICATIONS, `Open your application there.\n${COPY_TOKEN}`);
  else await sendTo(guide, `${APPLICATIONS}?new_application=true`, `Name and create it there.\n${COPY_TOKEN}`);
  while (!connected) connected = await connectWith(guide, discord, await askSecret("Paste the bot token"));
  return connected;
}
