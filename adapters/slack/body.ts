import { createSlackMrkdwn, escapeSlackText } from "@chat-adapter/slack/format";
import type { AnyBlock, Button, KnownBlock, MarkdownBlock, MessageMetadata, PlainTextElement } from "@slack/web-api";
import type { CardElement } from "chat";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { Click } from "../../lib/contract/message.ts";
import type { Page, Panel, Ping, Stamp } from "../../lib/contract/page.ts";
import { markFor, withMark } from "../../lib/support/mark.ts";
import { clip } from "../../lib/support/text.ts";
import { decodeText } from "./blocks.ts";
import { feedbackBlock } from "./feedback.ts";
import { defuseMentions, defusePings } from "./pings.ts";

const ACTION_PREFIX = "threadline:";
const VALUE = /^([a-z\d-]{1,20})\|([a-z\d]{1,8})\|([\w:.]{1,200})$/i;

const literal = (text: string): PlainTextElement => ({ type: "plain_text", text, emoji: false });

function buttonsOf({ requestId, threadId, buttons }: NonNullable<Panel["request"]>): Button[] {
  return buttons.map(({ label, choice, tone }) => ({
    type: "button",
    action_id: ACTION_PREFIX + choice,
    text: literal(label),
    value: [requestId, choice, threadId].join("|"),
    style: tone,
  }));
}

/**
 * Uses only elements that Slack does not parse, so that a tool's arguments can neither format nor notify. The Chat SDK's
 * cards make their text mrkdwn.
 */
function panelBlocks({ title, text, code, note, request }: Panel): KnownBlock[] {
  const blocks: (KnownBlock | "" | 0 | undefined)[] = [
    title && { type: "header", text: literal(title) },
    text && { type: "section", text: literal(text) },
    code && {
      type: "rich_text",
      elements: [{ type: "rich_text_preformatted", elements: [{ type: "text", text: code }] }],
    },
    note && { type: "context", elements: [literal(note)] },
    request?.buttons.length && { type: "actions", elements: buttonsOf(request) },
  ];
  return blocks.filter((block) => typeof block === "object");
}

export const isPanelButton = (actionId: string | undefined) => actionId?.startsWith(ACTION_PREFIX) ?? false;

/** Returns nothing for a value that no panel in this channel can have carried. */
export function readButtonValue(value: string, channel: string): { click: Click; threadId: string } | undefined {
  const [, requestId, choice, threadId] = VALUE.exec(value) ?? [];
  if (!requestId || !choice || threadId?.split(":")[0] !== channel) return undefined;
  return { click: { requestId, choice }, threadId };
}

export const REPLY_EVENT = "threadline_reply";

/** Notifications and screen readers use it. In any script, that is within the 4,000 bytes of an edit. */
const SUMMARY_CHARS = 1200;
const PROGRESS_CHARS = 2500;

/** `parse` is set for text that is to be shown as it is. */
type Body = { markdown_text: string } | { text: string; blocks?: AnyBlock[]; parse?: "none" };

export const tag = ({ reference }: Stamp): MessageMetadata => ({
  event_type: REPLY_EVENT,
  event_payload: { reference },
});

const markdownBlock = (text: string): MarkdownBlock => ({ type: "markdown", text });

const plainBlock = (text: string): KnownBlock => ({
  type: "rich_text",
  elements: [{ type: "rich_text_section", elements: [{ type: "text", text }] }],
});

// The Chat SDK's `formatSlackUser` throws at a mistyped id, which would cost the whole post.
export const mentionOf = (ping: Ping) => ("user" in ping ? `<@${ping.user}>` : `<!subteam^${ping.role}>`);

async function cardBlocks(card: CardElement): Promise<AnyBlock[]> {
  const { cardToSlackBlocks } = await import("@chat-adapter/slack/blocks");
  try {
    return JSON.parse(defusePings(JSON.stringify(cardToSlackBlocks(card as Parameters<typeof cardToSlackBlocks>[0]))));
  } catch (cause) {
    throw new PlatformError("The card cannot be shown on Slack", { kind: "rejected" }, { cause });
  }
}

/**
 * The content arguments of a post or an edit. Slack may drop metadata, so with a `stamp` the text is marked too,
 * where the mark cannot end up in what people copy: in a summary, and in a page that is still being written.
 */
export async function bodyOf(page: Page, stamp?: Stamp): Promise<Body> {
  const { plain, card, panel, ping } = page;
  // Only a stream has tasks, so here they head the text.
  const heading = clip(defuseMentions(page.progressText ?? ""), PROGRESS_CHARS);
  const text = [heading, page.text].filter(Boolean).join("\n\n");
  const mention = ping && mentionOf(ping);
  const addressed = (words: string) => (mention ? `${mention} ${words}` : words);
  const marked = (words: string) => (stamp && !stamp.isRecorded ? withMark(words, markFor(stamp.reference)) : words);
  const visible = page.final ? text : marked(text);
  const buttons = page.isRateable && stamp ? [feedbackBlock(stamp.reference)] : [];
  const withBlocks = (summary: string, blocks: AnyBlock[]): Body => ({
    // The buttons name the turn themselves.
    text: buttons.length ? addressed(summary) : marked(addressed(summary)),
    blocks: mention ? [{ type: "section", text: createSlackMrkdwn(mention) }, ...blocks] : blocks,
  });
  if (panel) return { ...withBlocks(defuseMentions(text), panelBlocks(panel)), parse: "none" };
  if (card) return withBlocks(text, await cardBlocks(card));
  if (plain && buttons.length)
    return { ...withBlocks(text, [plainBlock(decodeText(text)), ...buttons]), parse: "none" };
  if (plain) return { text: addressed(visible), parse: "none" };
  // Slack does not promise that a mention in Markdown notifies, so a ping gets a block of its own.
  if (mention || buttons.length)
    return withBlocks(clip(escapeSlackText(text), SUMMARY_CHARS), text ? [markdownBlock(text), ...buttons] : []);
  return { markdown_text: visible };
}

/** Only a new message can turn mrkdwn off: `chat.update` has no such argument. */
export async function newBody(page: Page, stamp?: Stamp) {
  const body = await bodyOf(page, stamp);
  return "parse" in body ? { ...body, mrkdwn: false } : body;
}
