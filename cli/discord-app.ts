// What Threadline needs of a Discord application, for `register` to set and `doctor` to check.

import type {
  APIApplicationCommand,
  ApplicationCommandOptionType,
  ApplicationCommandType,
  RESTPostAPIApplicationCommandsJSONBody,
} from "discord-api-types/v10";
import type { DiscordApi } from "../adapters/discord/api.ts";
import type { Some } from "../adapters/discord/protocol.ts";
import type { Needs } from "../lib/contract/adapter.ts";

const OPTION = { String: 3, Attachment: 11 } satisfies Some<typeof ApplicationCommandOptionType>;
const SLASH_COMMAND: ApplicationCommandType.ChatInput = 1;

export const ASK = {
  type: SLASH_COMMAND,
  name: "ask",
  description: "Ask a question",
  options: [
    { type: OPTION.String, name: "prompt", description: "Your question", required: true },
    { type: OPTION.Attachment, name: "file", description: "A file to go with it" },
  ],
} satisfies RESTPostAPIApplicationCommandsJSONBody;

export type Registered = Pick<APIApplicationCommand, "description" | "options">;

export async function slashCommands(api: DiscordApi, application: string, guild?: string) {
  const all = await (guild
    ? api("GET /applications/:application/guilds/:guild/commands", { application, guild })
    : api("GET /applications/:application/commands", { application }));
  return all.filter(({ type = SLASH_COMMAND }) => type === SLASH_COMMAND);
}

export function inviteFor(applicationId: string, needs: Needs) {
  const bits = Object.entries({
    "View Channels": 10,
    "Send Messages": 11,
    "Embed Links": 14,
    "Read Message History": 16,
    "Create Public Threads": 35,
    "Send Messages in Threads": 38,
    ...(needs.uploads && { "Attach Files": 15 }),
    ...(needs.reacts && { "Add Reactions": 6 }),
  });
  const permissions = String(bits.reduce((sum, [, bit]) => sum + 2 ** bit, 0));
  const query = new URLSearchParams({ client_id: applicationId, scope: "bot applications.commands", permissions });
  return { inviteUrl: `https://discord.com/oauth2/authorize?${query}`, permissions: bits.map(([name]) => name) };
}
