import type { DiscordOptions } from "../../adapters/discord/options.ts";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import { ADAPTER_ARG, loadAdapter } from "../adapters.ts";
import { command } from "../command.ts";
import { ASK, inviteFor, type Registered, slashCommands } from "../discord-app.ts";
import { CommandError, rootCause } from "../failure.ts";
import { withProgress } from "../terminal.ts";
import { DOTENV_ARG } from "../variables.ts";

const SAID = {
  registered: "Registered /ask.",
  unchanged: "/ask is registered already.",
  kept: "The application has an /ask of its own, which was left alone. The bot answers it too; --force replaces it.",
};

const shapeOf = ({ description, options = [] }: Registered) =>
  JSON.stringify([description, options.map(({ type, name, required }) => [type, name, Boolean(required)])]);

function refusal(error: unknown): never {
  if (!isLasting(error)) throw new CommandError(`Discord did not answer: ${rootCause(error)}`, "unreachable");
  if (codeOf(error) === 0 || codeOf(error) === 401) throw new CommandError("Discord refuses DISCORD_BOT_TOKEN.");
  throw new CommandError(`${rootCause(error)}. Check DISCORD_APPLICATION_ID, and that the bot is in any --guild.`);
}

export default command({
  args: {
    guild: { type: "string", valueHint: "id", description: "Register it in this one server" },
    force: { type: "boolean", description: "Replace an /ask that is not Threadline's" },
    ...ADAPTER_ARG,
    ...DOTENV_ARG,
  },
  async run(args) {
    if (args.guild && !/^\d{1,20}$/.test(args.guild)) throw new CommandError("--guild must be a server's id.", "usage");
    const { options, env, needs } = await loadAdapter<DiscordOptions>("Discord", args);
    const { createDiscordApi } = await import("../../adapters/discord/api.ts");
    const { discordSettings } = await import("../../adapters/discord/options.ts");
    const settings = discordSettings(options, env);
    if (!settings) throw new CommandError("Set DISCORD_BOT_TOKEN, DISCORD_PUBLIC_KEY and DISCORD_APPLICATION_ID.");
    const api = createDiscordApi(settings, fetch);
    const [application, guild] = [settings.applicationId, args.guild];

    async function register(): Promise<keyof typeof SAID> {
      const present = (await slashCommands(api, application, guild)).find((each) => each.name === ASK.name);
      if (present && shapeOf(present) === shapeOf(ASK)) return "unchanged";
      if (present && !args.force) return "kept";
      // A PUT would replace all of the application's commands.
      if (guild) await api("POST /applications/:application/guilds/:guild/commands", { application, guild }, ASK);
      else await api("POST /applications/:application/commands", { application }, ASK);
      return "registered";
    }

    const outcome = await withProgress("Asking Discord", register()).catch(refusal);
    const invite = inviteFor(settings.applicationId, needs);
    return {
      data: { command: ASK.name, outcome, ...invite },
      text: `${SAID[outcome]}\n\nInvite the bot to a server:\n\n  ${invite.inviteUrl}\n\nThat grants ${invite.permissions.join(", ")}.`,
    };
  },
});
