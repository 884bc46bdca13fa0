// What Threadline needs of a Discord application, for `register` to set and `doctor` to check.
import type { DiscordApi } from "../adapters/discord/api.ts";
import type { Needs } from "../lib/contract/adapter.ts";

const OPTION = { text: 3, file: 11 };
const SLASH_COMMAND = 1;

export const ASK = {
  type: SLASH_COMMAND,
  name: "ask",
  description: "Ask a question",
  options: [
    { type: OPTION.text, name: "prompt", description: "Your question", required: true },
    { type: OPTION.file, name: "file", description: "A file to go with it" },
  ],
};

export type Registered = Omit<typeof ASK, "options"> & Partial<Pick<typeof ASK, "options">>;

export const commandsPath = (applicationId: string, guild?: string): string =>
  `/applications/${applicationId}${guild ? `/guilds/${guild}` : ""}/commands`;

export const slashCommands = async (api: DiscordApi, path: string): Promise<Registered[]> =>
  (await api<Registered[]>("GET", path)).filter(({ type = SLASH_COMMAND }) => type === SLASH_COMMAND);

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
