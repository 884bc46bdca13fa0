import type { DiscordOptions } from "../../adapters/discord/options.ts";
import { codeOf, isLasting, rateLimitWaitMs } from "../../lib/contract/errors.ts";
import { retrying } from "../../lib/support/time.ts";
import { ADAPTER_ARG, loadAdapter } from "../adapters.ts";
import { command } from "../command.ts";
import { COMMANDS, inviteFor, labelOf, registeredCommands, stateOf } from "../discord-app.ts";
import { CommandError, rootCause } from "../failure.ts";
import { withProgress } from "../terminal.ts";
import { DOTENV_ARG } from "../variables.ts";

const MAX_WAITS = 3;

type Outcome = "registered" | "unchanged" | "kept";

const SAID: Record<Outcome, (commands: string) => string> = {
  registered: (commands) => `Registered ${commands}.`,
  unchanged: (commands) => `Registered already: ${commands}.`,
  kept: (commands) =>
    `The application has its own ${commands}, which was left alone. The bot answers it too; --force replaces it.`,
};

function refusal(error: unknown): never {
  if (!isLasting(error)) throw new CommandError(`Discord did not answer: ${rootCause(error)}`, "unreachable");
  if (codeOf(error) === 0 || codeOf(error) === 401) throw new CommandError("Discord refuses DISCORD_BOT_TOKEN.");
  throw new CommandError(`${rootCause(error)}. Check DISCORD_APPLICATION_ID, and that the bot is in any --guild.`);
}

export default command({
  args: {
    guild: { type: "string", valueHint: "id", description: "Register them in this one server" },
    force: { type: "boolean", description: "Replace commands of the same names that are not Threadline's" },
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

    async function register() {
      const present = await registeredCommands(api, application, guild);
      const outcomes: Record<string, Outcome> = {};
      for (const wanted of COMMANDS) {
        const state = stateOf(wanted, present);
        const outcome = state === "current" ? "unchanged" : state === "foreign" && !args.force ? "kept" : "registered";
        // A PUT would replace all of the application's commands.
        const post = () =>
          guild
            ? api("POST /applications/:application/guilds/:guild/commands", { application, guild }, wanted)
            : api("POST /applications/:application/commands", { application }, wanted);
        // Discord takes only a few at a time.
        if (outcome === "registered")
          await retrying(post, (error, failures) => (failures > MAX_WAITS ? undefined : rateLimitWaitMs(error)));
        outcomes[labelOf(wanted)] = outcome;
      }
      return outcomes;
    }

    const commands = await withProgress("Asking Discord", register()).catch(refusal);
    const said = Object.entries(SAID).flatMap(([outcome, say]) => {
      const labels = Object.keys(commands).filter((label) => commands[label] === outcome);
      return labels.length ? say(labels.join(", ")) : [];
    });
    const invite = inviteFor(settings.applicationId, needs);
    return {
      data: { command: "ask", outcome: commands["/ask"], commands, ...invite },
      text: `${said.join("\n")}\n\nInvite the bot to a server:\n\n  ${invite.inviteUrl}\n\nThat grants ${invite.permissions.join(", ")}.`,
    };
  },
});
