import { createSlackMrkdwn, escapeSlackText } from "@chat-adapter/slack/format";
import type { AnyBlock, MarkdownBlock, MessageMetadata } from "@slack/web-api";
import type { CardElement } from "chat";
import { PlatformError } from "../../lib/contract/errors.ts";
import type { Page, Ping, Stamp } from "../../lib/contract/page.ts";
import { markFor, withMark } from "../../lib/support/mark.ts";
import { clip } from "../../lib/support/text.ts";
import { panelBlocks } from "./panel.ts";
import { defuseMentions, defusePings } from "./style.ts";

export const REPLY_EVENT = "threadline_reply";

const SUMMARY_CHARS = 300;

/** `parse` is set for text that is to be shown as it is. */
type Body = { markdown_text: string } | { text: string; blocks?: AnyBlock[]; parse?: "none" };

export const tag = ({ reference }: Stamp): MessageMetadata => ({
  event_type: REPLY_EVENT,
  event_payload: { reference },
});

export const markdownBlock = (text: string): MarkdownBlock => ({ type: "markdown", text });

// The Chat SDK's `formatSlackUser` throws at a mistyped id, which would cost the whole post.
const mentionOf = (ping: Ping) => ("user" in ping ? `<@${ping.user}>` : `<!subteam^${ping.role}>`);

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
  const text = page.text || defuseMentions(page.progressText ?? "");
  const mention = ping && mentionOf(ping);
  const addressed = (words: string) => (mention ? `${mention} ${words}` : words);
  const marked = (words: string) => (stamp && !stamp.isRecorded ? withMark(words, markFor(stamp.reference)) : words);
  const visible = page.final ? text : marked(text);
  const withBlocks = (summary: string, blocks: AnyBlock[]): Body => ({
    text: marked(addressed(summary)),
    blocks: mention ? [{ type: "section", text: createSlackMrkdwn(mention) }, ...blocks] : blocks,
  });
  if (panel) return { ...withBlocks(defuseMentions(text), panelBlocks(panel)), parse: "none" };
  if (card) return withBlocks(text, await cardBlocks(card));
  if (plain) return { text: addressed(visible), parse: "none" };
  // Slack does not promise that a mention in Markdown notifies, so a ping gets a block of its own.
  if (mention) return withBlocks(escapeSlackText(clip(text, SUMMARY_CHARS)), text ? [markdownBlock(text)] : []);
  return { markdown_text: visible };
}
