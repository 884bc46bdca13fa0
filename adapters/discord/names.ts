import type { Written } from "../../lib/contract/message.ts";
import { within } from "../../lib/support/time.ts";
import { authorOf, type DiscordMessage } from "./content.ts";
import type { Directory } from "./directory.ts";
import { CHANNEL } from "./protocol.ts";

const MAX_LOOK_UPS = 25;
/** Past this, a name is not worth holding its message back for. */
const LOOK_UP_WITHIN_MS = 1500;

/** Code comes first, as Discord shows markup there as it is. */
const MARKUP = /```[\s\S]*?```|`[^`\n]+`|<(@&|@|#)!?(\d{1,20})>|<t:(-?\d{1,12})(?::\w)?>/g;

/** Markup, and the name that `withNames` may have put after it. */
export const NAMED_MARKUP = /(<(?:[@#][!&]?|t:-?)\d{1,20}(?::\w)?>)(?: \(([@#][^()\n]{1,100}|[\d:TZ-]{20})\))?/g;

/** By a mention's sign and id, such as `@&123`. */
export type Names = Map<string, string | undefined>;

/** The names that messages bring with them. */
export function namesIn(messages: (DiscordMessage | undefined)[]): Names {
  const names: Names = new Map();
  for (const message of messages.flatMap((each) => (each ? [each.referenced_message ?? [], each].flat() : []))) {
    const forwarded = message.message_snapshots.flatMap((snapshot) => snapshot.message.mentions);
    const users: DiscordMessage["mentions"] = [...forwarded, ...message.mentions];
    for (const user of users) names.set(`@${user.id}`, authorOf(user, user.member).name);
    for (const { id, name } of message.mention_channels) names.set(`#${id}`, name);
  }
  return names;
}

export interface Naming {
  guild: string | null | undefined;
  known: Names;
  /** The bot's own mentions are left as they are. */
  ownIds: string[];
  withinMs?: number;
}

async function lookUp(directory: Directory, guild: Naming["guild"], sign: string, id: string) {
  if (sign === "@") return directory.userName(id);
  if (!guild) return undefined;
  if (sign === "@&") return (await directory.roles(guild)).find((role) => role.id === id)?.name;
  const channel = await directory.visibleChannel(id);
  // The bot sees more than the person may.
  return channel?.guild_id === guild && channel.type !== CHANNEL.PrivateThread ? channel.name : undefined;
}

/**
 * Puts what a reader sees after each mention and timestamp, as in `<#123> (#general)`. The markup stays, for handlers
 * and for a model that wants to use it. Only an unknown name costs a request, and a failure costs only that name.
 */
export async function withNames<T extends Written>(directory: Directory, messages: T[], naming: Naming): Promise<T[]> {
  const { guild, known, ownIds, withinMs = LOOK_UP_WITHIN_MS } = naming;
  const mentions = messages
    .flatMap((message) => [message, ...message.quotes])
    .flatMap(({ text }) => [...text.matchAll(MARKUP)])
    .filter(([, , id, seconds]) => seconds || (id && !ownIds.includes(id)));
  if (!mentions.length) return messages;
  const names = new Map(known);
  const lookUps: Promise<unknown>[] = [];
  for (const [, sign, id] of mentions) {
    if (!sign || !id || names.has(sign + id) || lookUps.length === MAX_LOOK_UPS) continue;
    names.set(sign + id, undefined);
    lookUps.push(lookUp(directory, guild, sign, id).then((name) => names.set(sign + id, name)));
  }
  if (lookUps.length) await within(withinMs, "Looking up names", Promise.allSettled(lookUps)).catch(() => {});

  const named = <Said extends { text: string }>(said: Said): Said => ({
    ...said,
    text: said.text.replace(MARKUP, (markup, sign = "", id = "", seconds?: string) => {
      if (seconds) return `${markup} (${new Date(1000 * Number(seconds)).toISOString().replace(".000", "")})`;
      const name = !ownIds.includes(id) && names.get(sign + id);
      return name ? `${markup} (${sign[0]}${name})` : markup;
    }),
  });
  return messages.map((message) => ({ ...named(message), quotes: message.quotes.map(named) }));
}

/** A forum post's title and tags, for the message that opens it. No other message has its channel's id. */
export async function headingOf(directory: Directory, { id, channel_id: channel }: DiscordMessage): Promise<string> {
  const post = id === channel ? await directory.visibleChannel(id) : undefined;
  const { name = "", parent_id: parent, applied_tags: applied = [] } = post ?? {};
  const forum = parent && applied.length ? await directory.visibleChannel(parent) : undefined;
  const tags = forum?.available_tags?.filter((tag) => applied.includes(tag.id)).map((tag) => tag.name);
  return tags?.length ? `${name} [tags: ${tags.join(", ")}]` : name;
}
