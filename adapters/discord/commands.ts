import type * as D from "discord-api-types/v10";
import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import { loose, looseList, type Reads } from "../../lib/support/fields.ts";
import { discordFile, toAttachment } from "./attachments.ts";
import { authorOf, discordUser, guildMember, ownMessage, quotedFiles, quoteOf } from "./content.ts";
import type { Directory } from "./directory.ts";
import { envelopeOf, interaction, isManager } from "./interactions.ts";
import { type Names, namesIn, withNames } from "./names.ts";
import { bareTextOf } from "./normalise.ts";
import { type DiscordPlace, needsWebhook } from "./place.ts";
import { ASK_ABOUT, COMMAND, OPTION, PRIVATE_OPTION } from "./protocol.ts";
import { words } from "./rich.ts";

/** Storing the command must follow within Discord's three seconds. */
const NAMES_WITHIN_MS = 400;
const ABOUT_A_MESSAGE = "Explain this message, and answer it if it asks something.";
const BARE_WORDS = ["stop", "new", "help"];

const value = z.object({ name: words, type: loose(z.number()), value: z.unknown().optional() });
/** A group holds subcommands, and those hold values. */
const option = value.extend({ options: looseList(value.extend({ options: looseList(value) })) });
const byId = <T>(schema: z.ZodType<T>) => z.record(z.string(), schema).catch({});
const named = byId(z.object({ name: words }));

export const command = interaction.extend({
  data: z.object({
    name: z.string().default(""),
    type: loose(z.number()),
    target_id: words,
    options: looseList(option),
    resolved: loose(
      z.object({
        attachments: byId(discordFile),
        messages: byId(ownMessage),
        users: byId(discordUser),
        members: byId(guildMember),
        roles: named,
        channels: named,
      }),
    ),
  }),
});
command satisfies Reads<typeof command, D.APIApplicationCommandInteraction>;

type Data = z.infer<typeof command>["data"];
type Option = z.infer<typeof value> & { options?: Option[] };

const flattened = (options: Option[] = []): Option[] => options.flatMap((each) => [each, ...flattened(each.options)]);
const isPrivacy = ({ name, value }: Option) => name === PRIVATE_OPTION && typeof value === "boolean";

const SIGNS: Record<number, string> = {
  [OPTION.User]: "@",
  [OPTION.Mentionable]: "@",
  [OPTION.Role]: "@&",
  [OPTION.Channel]: "#",
};

/** An application's own commands are answered too, whatever options they have. */
function linesOf({ name, type = OPTION.String, value }: Option, { resolved }: Data): string[] {
  if (value === undefined) return name ? [name] : [];
  // The value of a file's option is its id.
  if (Object.hasOwn(resolved?.attachments ?? {}, String(value))) return [];
  if (type === OPTION.String) return [String(value)];
  const sign = resolved?.roles[String(value)] ? "@&" : SIGNS[type];
  return [`${name}: ${sign ? `<${sign}${value}>` : value}`];
}

function textOf(data: Data): string {
  if (data.type === COMMAND.Message) return ABOUT_A_MESSAGE;
  if (data.type === COMMAND.User) return `${data.name}: <@${data.target_id}>`;
  const given = flattened(data.options).filter((each) => !isPrivacy(each));
  return given.length ? given.flatMap((each) => linesOf(each, data)).join("\n") : data.name;
}

function resolvedNames({ resolved }: Data): Names {
  const { users = {}, members = {}, roles = {}, channels = {}, messages = {} } = resolved ?? {};
  const names = namesIn(Object.values(messages));
  for (const [id, user] of Object.entries(users)) names.set(`@${id}`, authorOf(user, members[id]).name);
  for (const [id, { name }] of Object.entries(roles)) names.set(`@&${id}`, name);
  for (const [id, { name }] of Object.entries(channels)) names.set(`#${id}`, name);
  return names;
}

export async function normaliseCommand(
  directory: Directory,
  botId: string,
  event: z.infer<typeof command>,
): Promise<Message<DiscordPlace>> {
  const { id, data, guild_id: guild } = event;
  const isPrivate =
    data.name === ASK_ABOUT.privately || flattened(data.options).some((each) => isPrivacy(each) && each.value);
  const { place, author, ...envelope } = envelopeOf(event, isPrivate);
  const target = data.resolved?.messages[data.target_id ?? ""];
  const typed = {
    ...envelope,
    // Nobody else can approve a tool call in a private exchange.
    author: place.isPrivate ? { ...author, isManager: isManager(event) } : author,
    text: textOf(data),
    attachments: [...Object.values(data.resolved?.attachments ?? {}).map(toAttachment), ...quotedFiles(target)],
    quotes: data.type === COMMAND.Message ? [quoteOf(target, botId)] : [],
  };
  const naming = { guild, known: resolvedNames(data), ownIds: [botId], withinMs: NAMES_WITHIN_MS };
  const [message = typed] = await withNames(directory, [typed], naming);
  // Discord links the answer to a context menu's message, but hides what was typed after a command. Where the bot
  // cannot list messages, the answer keeps the command's response for itself, as nothing else could be found again.
  const hidesQuestion = data.type !== COMMAND.Message && !BARE_WORDS.includes(data.name) && !needsWebhook(place);
  return {
    ...message,
    bareText: bareTextOf(message.text, [botId]),
    kind: message.isDM ? "dm" : "mention",
    place: { ...place, interaction: id, ...(hidesQuestion && { hidesQuestion }) },
  };
}
