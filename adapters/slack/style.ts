import { escapeSlackText } from "@chat-adapter/slack/format";
import type { Style } from "../../lib/contract/page.ts";
import { closeFence } from "../../lib/support/fences.ts";
import { MARK_BYTES } from "../../lib/support/mark.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import type { SlackPlace } from "./place.ts";

const ZERO_WIDTH_SPACE = "\u200b";
const MAX_MENDED_CHARS = 2000;
const GROUP_TOKEN = /<(?=!(?:channel|here|everyone|group|subteam)|@S[A-Z0-9])/gi;
const BARE_GROUP = /(?<![\w/.])@(?=(?:channel|here|everyone)(?![\w/-]))/gi;
const UNFINISHED_TOKEN = /(?:<[!@]?|@)[a-z]{0,8}$/i;

/** Breaks group mentions without changing how they read, in code too, as Slack's idea of code may not be ours. */
export const defusePings = (text: string): string =>
  text.replace(GROUP_TOKEN, `<${ZERO_WIDTH_SPACE}`).replace(BARE_GROUP, `@${ZERO_WIDTH_SPACE}`);

/** Breaks mentions of single people too, for text that comes from a tool. */
export const defuseMentions = (text: string): string => defusePings(text).replaceAll("<@", `<${ZERO_WIDTH_SPACE}@`);

/** A stream cannot take text back, so what may yet become a mention waits for its next characters. */
function settledPart(text: string): string {
  const tail = text.slice(-10);
  return text.slice(0, -10) + tail.replace(UNFINISHED_TOKEN, "");
}

/** Mending a line takes time that grows with its square, so a very long one shows its asterisks for a moment. */
const mended = (text: string) =>
  text.length - text.lastIndexOf("\n") > MAX_MENDED_CHARS ? closeFence(text) : mendMarkdown(text);

const encoder = new TextEncoder();

// Costs are a minute shared by four fifths of a tier: 100 appends, or 50 edits.
const STREAM: Style = {
  plain: false,
  maxSize: 11_900,
  measure: (text) => text.length,
  format: (source, live) => defusePings(live ? settledPart(source) : source),
  grows: "stream",
  updateIntervalMs: 750,
  updateCostMs: 750,
};
const EDIT: Style = {
  ...STREAM,
  format: (source, live) => defusePings(live ? mended(source) : source),
  grows: "edit",
  updateIntervalMs: 1000,
  updateCostMs: 1500,
};
const PLAIN: Style = {
  ...EDIT,
  plain: true,
  maxSize: 4000 - MARK_BYTES,
  // Counting bytes is safe whichever unit Slack means by its limit.
  measure: (text) => encoder.encode(text).length,
  format: (source) => escapeSlackText(defusePings(source)),
};

export function styleFor(place: SlackPlace, wanted: { plain: boolean; streaming: boolean }): Style {
  if (wanted.streaming && place.recipient) return STREAM;
  const style = wanted.plain ? PLAIN : EDIT;
  return place.viaResponseUrl ? { ...style, grows: "never" } : style;
}
