import { emojiNamed } from "../../lib/support/emoji.ts";

const CUSTOM = /^<?(?:a?:)?(\w{2,32}:\d{1,20})>?$/;
/** Digits count as emoji, for their keycaps, so one character has to be more than ASCII. */
const UNICODE = /^(?=.*\P{ASCII})[\p{Extended_Pictographic}\p{Emoji_Component}]{1,16}$/u;

/** The emoji as Discord's reaction routes take it, or nothing for an unknown name. */
export function toDiscordEmoji(written: string): string | undefined {
  const emoji = written.trim();
  if (UNICODE.test(emoji)) return emoji;
  const name = emoji.replace(/^:|:$/g, "").toLowerCase();
  return CUSTOM.exec(emoji)?.[1] ?? emojiNamed(name);
}
