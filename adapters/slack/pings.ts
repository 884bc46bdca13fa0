// Keeps text from notifying people.
const ZERO_WIDTH_SPACE = "\u200b";
const GROUP_TOKEN = /<(?=!(?:channel|here|everyone|group|subteam)|@S[A-Z0-9])/gi;
const BARE_GROUP = /(?<![\w/.])@(?=(?:channel|here|everyone)(?![\w/-]))/gi;
const UNFINISHED_TOKEN = /(?:<[!@]?|@)[a-z]{0,8}$/i;

/** Breaks group mentions without changing how they read, in code too, as Slack's idea of code may not be ours. */
export const defusePings = (text: string): string =>
  text.replace(GROUP_TOKEN, `<${ZERO_WIDTH_SPACE}`).replace(BARE_GROUP, `@${ZERO_WIDTH_SPACE}`);

/** Breaks mentions of single people too, for text that comes from a tool. */
export const defuseMentions = (text: string): string => defusePings(text).replaceAll("<@", `<${ZERO_WIDTH_SPACE}@`);

/** A stream cannot take text back, so what may yet become a mention waits for its next characters. */
export function settledPart(text: string): string {
  const tail = text.slice(-10);
  return text.slice(0, -10) + tail.replace(UNFINISHED_TOKEN, "");
}
