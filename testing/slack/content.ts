import { escapeSlackText } from "@chat-adapter/slack/format";
import type { ChatPostMessageArguments, KnownBlock } from "@slack/web-api";
import { type Fields, isFields, type Unchecked, withoutCode } from "../platform/values.ts";
import { ensure } from "./errors.ts";
import type { SlackMessage } from "./workspace.ts";

export const MAX_MARKDOWN_CHARS = 12_000;
const MAX_POSTED_TEXT_CHARS = 40_000;
export const MAX_UPDATED_TEXT_CHARS = 4_000;
const MAX_BLOCKS = 50;
const MAX_BLOCK_ID_CHARS = 255;
const MAX_TEXT_OBJECT_CHARS = 3_000;
const MAX_HEADER_CHARS = 150;
const MAX_BUTTONS = 25;
const MAX_LABEL_CHARS = 75;
const MAX_VALUE_CHARS = 2_000;
const BLOCK_TYPES = new Set<unknown>([
  "actions",
  "context",
  "context_actions",
  "divider",
  "file",
  "header",
  "image",
  "input",
  "markdown",
  "plan",
  "rich_text",
  "section",
  "table",
  "task_card",
  "video",
] satisfies KnownBlock["type"][]);

const ENCODED_GROUP_MENTION = /<!(?:here|channel|everyone|group|subteam\^\w+)(?:\|[^>]*)?>/;
const BARE_GROUP_MENTION = /(?:^|\s)@(?:here|channel|everyone)\b/;

export interface Content extends Pick<SlackMessage, "text" | "fallback" | "format" | "blocks"> {
  pings: boolean;
}

export const isTrue = (flag: unknown) => flag === true || flag === 1 || flag === "true" || flag === "1";

export const pingsGroup = (text: string) => ENCODED_GROUP_MENTION.test(withoutCode(text));

/** Checks the content arguments of a post or an update, and says what people will see. */
export function readContent(args: Unchecked<ChatPostMessageArguments>): Content {
  const { text = "", markdown_text: markdown = "" } = args;
  ensure(typeof text === "string" && typeof markdown === "string", "invalid_arguments");
  const blocks = readBlocks(args.blocks);
  if (markdown) {
    ensure(!text && !blocks, "markdown_text_conflict");
    ensure(markdown.length <= MAX_MARKDOWN_CHARS, "msg_too_long");
    return { text: markdown, fallback: markdown, format: "markdown", blocks, pings: pingsGroup(markdown) };
  }
  ensure(text.trim() || blocks, "no_text");
  const fallback = text.slice(0, MAX_POSTED_TEXT_CHARS);
  const isPlain = args.mrkdwn !== undefined && !isTrue(args.mrkdwn);
  const linksNames = isTrue(args.link_names) || args.parse === "full";
  // Turning mrkdwn off turns code spans off too, but not mentions.
  const live = isPlain ? fallback : withoutCode(fallback);
  const pings = ENCODED_GROUP_MENTION.test(live) || (linksNames && BARE_GROUP_MENTION.test(live));
  if (!blocks) return { text: fallback, fallback, format: isPlain ? "plain" : "mrkdwn", blocks, pings };
  const isLiteral = blocks.some(isFeedback) && blocks.every((block) => isFeedback(block) || block.type === "rich_text");
  const format = blocks.some((block) => block.type === "markdown") ? "markdown" : isLiteral ? "plain" : "mrkdwn";
  // Plain text is observed in Slack's encoding, however it was sent.
  const seen = isLiteral ? escapeSlackText(textOfBlocks(blocks)) : textOfBlocks(blocks);
  return { text: seen, fallback, format, blocks, pings: pings || blocksPing(blocks) };
}

export function readBlocks(blocks: unknown): Fields[] | undefined {
  if (blocks === undefined) return undefined;
  ensure(Array.isArray(blocks) && blocks.every(isFields), "invalid_blocks_format");
  ensure(blocks.length <= MAX_BLOCKS && blocks.every(isValidBlock), "invalid_blocks");
  const ids = blocks.flatMap((block) => block.block_id ?? []);
  ensure(new Set(ids).size === ids.length, "invalid_blocks");
  const markdownChars = blocks.reduce(
    (sum, { type, text }) => sum + (type === "markdown" ? String(text).length : 0),
    0,
  );
  ensure(markdownChars <= MAX_MARKDOWN_CHARS, "msg_too_long");
  return blocks.length > 0 ? blocks : undefined;
}

export function readMetadata(metadata: unknown): Fields | undefined {
  if (metadata === undefined) return undefined;
  ensure(isFields(metadata), "invalid_metadata_format");
  ensure(typeof metadata.event_type === "string" && isFields(metadata.event_payload), "invalid_metadata_schema");
  return metadata;
}

export const feedbackButtonsOf = (blocks: unknown) =>
  descendants(blocks).find(({ type }) => type === "feedback_buttons");

export const isFeedback = (block: Fields) => block.type === "context_actions" && Boolean(feedbackButtonsOf(block));

export const buttonsOf = (blocks: unknown) => descendants(blocks).filter(({ type }) => type === "button");

/** What can be pressed or picked, each with the action that Slack sends for it. */
export const choicesOf = (blocks: unknown): { label: string; action: Fields }[] =>
  descendants(blocks).flatMap(({ options, ...element }) => {
    if (element.type === "button") return { label: labelOf(element), action: element };
    const offered = element.action_id && Array.isArray(options) ? options.filter(isFields) : [];
    return offered.map((option) => ({ label: labelOf(option), action: { ...element, selected_option: option } }));
  });

export const labelOf = (button: Fields) => (isFields(button.text) ? String(button.text.text) : "");

/** The users and groups that a new message notifies. */
export function notifiedBy({ fallback, format, blocks = [] }: Content): string[] {
  const nodes = descendants(blocks);
  const parsed = nodes.flatMap(({ type, text }) => (type === "mrkdwn" || type === "markdown" ? String(text) : []));
  const live = [format === "plain" ? fallback : withoutCode(fallback), ...parsed.map(withoutCode)].join("\n");
  const inText = Array.from(live.matchAll(/<(?:@|!subteam\^)(\w+)(?:\|[^>]*)?>/g), ([, id]) => id);
  const inElements = nodes.map((node) => node.user_id ?? node.usergroup_id);
  return [...new Set([...inText, ...inElements].filter((id) => typeof id === "string"))];
}

/** Labels are left out, as they are observed apart. */
export const textOfBlocks = (blocks: Fields[]) =>
  descendants(blocks.filter((block) => block.type !== "actions" && !isFeedback(block)))
    .flatMap((node) => (typeof node.text === "string" ? node.text : []))
    .join("\n");

export function blocksPing(blocks: Fields[]): boolean {
  return descendants(blocks).some(({ type, text, verbatim }) => {
    if (type === "broadcast" || type === "usergroup") return true;
    if (typeof text !== "string" || (type !== "markdown" && type !== "mrkdwn")) return false;
    // Unless it is verbatim, a mrkdwn object turns a bare "@here" into a mention.
    return pingsGroup(text) || (type === "mrkdwn" && !verbatim && BARE_GROUP_MENTION.test(withoutCode(text)));
  });
}

function isValidBlock(block: Fields): boolean {
  if (!BLOCK_TYPES.has(block.type) || String(block.block_id ?? "").length > MAX_BLOCK_ID_CHARS) return false;
  if (block.type === "markdown") return typeof block.text === "string" && block.text !== "";
  if (block.type === "section" && !isFields(block.text) && !Array.isArray(block.fields)) return false;
  if (block.type === "header" && labelOf(block).length > MAX_HEADER_CHARS) return false;
  const feedback = feedbackButtonsOf(block);
  const isWhole = (button: unknown) => isFields(button) && labelOf(button) && button.value;
  if (feedback && !(isFeedback(block) && isWhole(feedback.positive_button) && isWhole(feedback.negative_button)))
    return false;
  const buttons = buttonsOf(block);
  const actionIds = buttons.flatMap((button) => button.action_id ?? []);
  if (buttons.length > MAX_BUTTONS || new Set(actionIds).size < actionIds.length) return false;
  if (buttons.some((it) => labelOf(it).length > MAX_LABEL_CHARS || String(it.value).length > MAX_VALUE_CHARS))
    return false;
  return descendants(block)
    .filter(({ type }) => type === "mrkdwn" || type === "plain_text")
    .every(({ text }) => typeof text === "string" && text !== "" && text.length <= MAX_TEXT_OBJECT_CHARS);
}

function descendants(node: unknown): Fields[] {
  if (Array.isArray(node)) return node.flatMap(descendants);
  return isFields(node) ? [node, ...Object.values(node).flatMap(descendants)] : [];
}
