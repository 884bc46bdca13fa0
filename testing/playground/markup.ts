import { toDiscordEmoji } from "../../adapters/discord/actions.ts";
import { type FakePlatform, type ObservedMessage, OTHER_USER_IDS } from "../platform/types.ts";
import { MENTION, mentionPattern } from "./protocol.ts";

const CODE = /(```[\s\S]*?(?:```|$)|`[^`\n]+`)/;

/** Encodes what a person typed as the platform's own client would. */
export function toPlatformText(platform: FakePlatform, typed: string): string {
  const text =
    platform.name === "slack" ? typed.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;") : typed;
  return text
    .replace(mentionPattern(), `<@${platform.botUserId}>`)
    .replace(/(?<!\w)@Teammate\b/gi, `<@${OTHER_USER_IDS[platform.name]}>`);
}

/** Turns one of the bot's messages into Markdown that looks as it would on the platform. */
export function toMarkdown(platform: FakePlatform, { text, format }: Pick<ObservedMessage, "text" | "format">): string {
  const named = text
    .replaceAll(`<@${platform.botUserId}>`, MENTION)
    .replaceAll(`<@${platform.userId}>`, "@You")
    .replaceAll(`<@${OTHER_USER_IDS[platform.name]}>`, "@Teammate");
  if (format === "plain") return unescapeSlack(named).replace(/[!-/:-@[-`{-~]/g, "\\$&");
  // Splitting on a captured pattern leaves the code at the odd positions.
  const pieces = named.split(CODE);
  if (format === "mrkdwn")
    return pieces.map((piece, index) => unescapeSlack(index % 2 ? piece : fromMrkdwn(piece))).join("");
  if (platform.name === "discord")
    return pieces.map((piece, index) => (index % 2 ? piece : fromSubtext(piece))).join("");
  return named;
}

const unescapeSlack = (text: string) => text.replaceAll("&lt;", "<").replaceAll("&gt;", ">").replaceAll("&amp;", "&");

const fromMrkdwn = (text: string) =>
  text.replace(/(?<![\w*])\*([^*\n]+)\*(?![\w*])/g, "**$1**").replace(/<(https?:[^|>\s]+)\|([^>]+)>/g, "[$2]($1)");

/** Markdown has no small print, so Discord's becomes emphasis. */
const fromSubtext = (text: string) => text.replace(/^-# (.+)$/gm, "*$1*");

/** Slack names its reactions. One that has no known character keeps its name. */
export const toEmoji = (reaction: string) => toDiscordEmoji(reaction) ?? `:${reaction}:`;
