import type { Style } from "../../lib/contract/page.ts";
import { MARK_SIZE } from "../../lib/support/mark.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import { toDiscordMarkdown } from "./markdown.ts";
import { answersByWebhook, type DiscordPlace } from "./place.ts";

/** A reminder's first page gets a mention put before it. */
const ROOM_FOR_A_PING = 25;

// Discord trims what it is sent. Trimming first lets a message that is read back be recognised.
const MARKDOWN: Style = {
  plain: false,
  maxSize: 2000 - ROOM_FOR_A_PING,
  measure: (text) => text.length,
  format: (source, live) => toDiscordMarkdown(live ? mendMarkdown(source) : source).trim(),
  grows: "edit",
  updateIntervalMs: 1100,
  // Four fifths of the bot's 50 requests a second.
  updateCostMs: 25,
};

const PLAIN: Style = { ...MARKDOWN, plain: true, format: (source) => source.trim() };

export function styleFor(place: DiscordPlace, { plain }: { plain: boolean }): Style {
  const style = plain ? PLAIN : MARKDOWN;
  return answersByWebhook(place) ? style : { ...style, maxSize: style.maxSize - MARK_SIZE };
}
