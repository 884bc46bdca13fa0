import { escapeSlackText } from "@chat-adapter/slack/format";
import type { Style } from "../../lib/contract/page.ts";
import { closeFence } from "../../lib/support/fences.ts";
import { MARK_BYTES } from "../../lib/support/mark.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import { beforeSandboxLink, withoutSandboxLinks } from "../../lib/support/sandbox-links.ts";
import { defusePings, settledPart } from "./pings.ts";
import type { SlackPlace } from "./place.ts";
import { bytesOf, roomForTasks } from "./tasks.ts";

const MAX_MENDED_CHARS = 2000;

/** Mending a line takes time that grows with its square, so a very long one shows its asterisks for a moment. */
const mended = (text: string) =>
  text.length - text.lastIndexOf("\n") > MAX_MENDED_CHARS ? closeFence(text) : mendMarkdown(text);

// Costs are a minute shared by four fifths of a tier: 100 appends, or 50 edits.
const STREAM: Style = {
  plain: false,
  // A stream is reported to take about 10,600 bytes, its tasks included.
  maxSize: 9000,
  measure: bytesOf,
  roomFor: roomForTasks,
  format: (source, live) => defusePings(live ? settledPart(beforeSandboxLink(source)) : withoutSandboxLinks(source)),
  grows: "stream",
  updateIntervalMs: 750,
  updateCostMs: 750,
};
const EDIT: Style = {
  plain: false,
  maxSize: 11_900,
  measure: (text) => text.length,
  format: (source, live) => defusePings(live ? mended(beforeSandboxLink(source)) : source),
  grows: "edit",
  updateIntervalMs: 1000,
  updateCostMs: 1500,
};
const PLAIN: Style = {
  ...EDIT,
  plain: true,
  maxSize: 4000 - MARK_BYTES,
  // Counting bytes is safe whichever unit Slack means by its limit.
  measure: bytesOf,
  format: (source) => escapeSlackText(defusePings(source)),
};

export function styleFor(place: SlackPlace, wanted: { plain: boolean; streaming: boolean }): Style {
  if (wanted.streaming && place.recipient) return STREAM;
  const style = wanted.plain ? PLAIN : EDIT;
  return place.viaResponseUrl ? { ...style, grows: "never" } : style;
}
