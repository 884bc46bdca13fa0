import type { DiscordOptions } from "../../adapters/discord/options.ts";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import { ADAPTER_ARG, loadAdapter } from "../adapters.ts";
import { command } from "../command.ts";
import { inviteFor, type Outcome, registerCommands } from "../discord-app.ts";
import { CommandError, rootCause } from "../failure.ts";
import { withProgress } from "../terminal.ts";
import { DOTENV_ARG } from "../variables.ts";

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
    const commands = await withProgress("Asking Discord", registerCommands(api, settings.applicationId, args)).catch(
      refusal,
    );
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
