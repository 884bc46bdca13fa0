import { answersByWebhook, type DiscordPlace } from "./place.ts";

/** Invisible, like the mark of a whisper, but without its character. */
const DIGITS = "\u2061\u2062\u2064";
const LENGTH = 12;
const AT_END = new RegExp(` ?[${DIGITS}]{${LENGTH}}$`);

/**
 * Once a command's token is spent, its pages go to the channel, where Discord does not say what they answer. This
 * ends each of them, so that one whose fate is unknown can be found again.
 */
export function markOf(place: DiscordPlace): string {
  if (!place.interaction || answersByWebhook(place)) return "";
  const digits = BigInt(place.interaction).toString(DIGITS.length).padStart(LENGTH, "0").slice(-LENGTH);
  return digits.replace(/\d/g, (digit) => DIGITS.charAt(Number(digit)));
}

/** The space keeps the mark out of a link. */
export const withMark = (place: DiscordPlace, content: string): string =>
  [content, markOf(place)].filter(Boolean).join(" ");

export const withoutMark = (content: string): string => content.replace(AT_END, "");

export const MARK_SIZE = LENGTH + 1;
