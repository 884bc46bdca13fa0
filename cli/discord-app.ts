// What Threadline needs of a Discord application, for `init` and `register` to set and `doctor` to check.

import type { APIApplicationCommand, RESTPostAPIApplicationGuildCommandsJSONBody } from "discord-api-types/v10";
import type { DiscordApi } from "../adapters/discord/api.ts";
import { ASK_ABOUT, COMMAND, OPTION, PRIVATE_OPTION } from "../adapters/discord/protocol.ts";
import type { Needs } from "../lib/contract/adapter.ts";
import { rateLimitWaitMs, troubleOf } from "../lib/contract/errors.ts";
import { retrying } from "../lib/support/time.ts";

const privacy = (description: string) => ({ type: OPTION.Boolean, name: PRIVATE_OPTION, description });

const ASK = {
  type: COMMAND.ChatInput,
  name: "ask",
  description: "Ask a question",
  options: [
    { type: OPTION.String, name: "prompt", description: "Your question", required: true },
    { type: OPTION.Attachment, name: "file", description: "A file to go with it" },
    privacy("Show the question and the answer only to you"),
  ],
} satisfies RESTPostAPIApplicationGuildCommandsJSONBody;

const word = (name: string, description: string, whenPrivate: string): RESTPostAPIApplicationGuildCommandsJSONBody => ({
  ...{ type: COMMAND.ChatInput, name, description },
  options: [privacy(whenPrivate)],
});

export const COMMANDS: RESTPostAPIApplicationGuildCommandsJSONBody[] = [
  ASK,
  word("stop", "End the answer that is being written", "Stop your private answer"),
  word("new", "Start afresh, without the conversation so far", "Start your private conversation afresh"),
  word("help", "Show how to use this bot", "Show it only to you"),
  ...Object.values(ASK_ABOUT).map((name) => ({ type: COMMAND.Message, name })),
];

type Registered = Partial<Pick<APIApplicationCommand, "type" | "description" | "options">> & { name: string };

export const labelOf = ({ type = COMMAND.ChatInput, name }: Registered): string =>
  type === COMMAND.ChatInput ? `/${name}` : `"${name}"`;

const shapeOf = ({ description = "", options = [] }: Registered) =>
  JSON.stringify([description, options.map(({ type, name, required }) => [type, name, Boolean(required)])]);

/** As an earlier release registered it. */
const FORMER_ASK = shapeOf({ ...ASK, options: ASK.options.slice(0, 2) });

/** How one of our commands stands among an application's. */
export function stateOf(wanted: Registered, registered: Registered[]): "missing" | "current" | "outdated" | "foreign" {
  const present = registered.find((each) => labelOf(each) === labelOf(wanted));
  if (!present) return "missing";
  if (shapeOf(present) === shapeOf(wanted)) return "current";
  return shapeOf(present) === FORMER_ASK ? "outdated" : "foreign";
}

export const registeredCommands = (api: DiscordApi, application: string, guild?: string) =>
  guild
    ? api("GET /applications/:application/guilds/:guild/commands", { application, guild })
    : api("GET /applications/:application/commands", { application });

const MAX_WAITS = 3;

export type Outcome = "registered" | "unchanged" | "kept";

export async function registerCommands(
  api: DiscordApi,
  application: string,
  { guild, force }: { guild?: string | undefined; force?: boolean | undefined } = {},
) {
  const present = await registeredCommands(api, application, guild);
  const outcomes: Record<string, Outcome> = {};
  for (const wanted of COMMANDS) {
    const state = stateOf(wanted, present);
    const outcome = state === "current" ? "unchanged" : state === "foreign" && !force ? "kept" : "registered";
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

/** The application whose token it is, or nothing if Discord refuses the token. */
export const applicationOf = (api: DiscordApi) =>
  api("GET /applications/@me", {}).catch((error: unknown) =>
    troubleOf(error).kind === "forbidden" ? undefined : Promise.reject(error),
  );

export function inviteFor(applicationId: string, needs: Needs) {
  const bits = Object.entries({
    "View Channels": 10,
    "Send Messages": 11,
    "Embed Links": 14,
    "Read Message History": 16,
    "Create Public Threads": 35,
    "Send Messages in Threads": 38,
    "Add Reactions": 6,
    ...(needs.uploads && { "Attach Files": 15 }),
  });
  const permissions = String(bits.reduce((sum, [, bit]) => sum + 2 ** bit, 0));
  const query = new URLSearchParams({ client_id: applicationId, scope: "bot applications.commands", permissions });
  return { inviteUrl: `https://discord.com/oauth2/authorize?${query}`, permissions: bits.map(([name]) => name) };
}
