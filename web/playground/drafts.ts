import {
  COMMAND,
  commandPrompt,
  MENTION,
  mentionPattern,
  type Place,
  type ThreadView,
} from "../../testing/playground/protocol.ts";

export const PREFIXES = [MENTION, COMMAND];
const LEADING_PREFIX = new RegExp(`^\\s*(${PREFIXES.join("|")})(?:\\s+|$)`);

export const prefixOf = (text: string) => LEADING_PREFIX.exec(text)?.[1];
export const withoutPrefix = (text: string) => text.replace(LEADING_PREFIX, "");

const needsMention = (place: Place, thread?: ThreadView) =>
  place !== "dm" && !thread?.replies.some(({ author }) => author === "bot");

/** Where the bot needs a mention the box starts with one, so that a newcomer's first message gets an answer. */
export const openingText = (place: Place, thread?: ThreadView) => (needsMention(place, thread) ? `${MENTION} ` : "");

/** Typing a command or a mention after the opening mention replaces it. */
export function withOnePrefix(text: string): string {
  const rest = withoutPrefix(text);
  return PREFIXES.some((prefix) => rest.startsWith(`${prefix} `)) ? rest : text;
}

export function togglePrefix(text: string, prefix: string): string {
  return prefixOf(text) === prefix ? withoutPrefix(text) : `${prefix} ${withoutPrefix(text)}`;
}

export function hintFor(text: string, place: Place, thread?: ThreadView): string {
  if (commandPrompt(text) !== undefined) return "Sent as a slash command.";
  if (place === "dm") return "The bot answers every direct message.";
  if (!needsMention(place, thread)) return "The bot follows this thread: no mention is needed.";
  if (thread) return "A mention brings the bot into this thread.";
  if (place === "forum") return "The bot answers a post that mentions it, and reads its title too.";
  if (mentionPattern().test(text)) return "The bot answers a mention in a thread.";
  return `Without ${MENTION} or ${COMMAND}, the bot stays quiet.`;
}

/** Enough of a message to recognise it by, without Markdown's marks. */
export const excerptOf = (markdown: string) => withoutPrefix(markdown).slice(0, 200).replace(/[*`#]/g, "");
