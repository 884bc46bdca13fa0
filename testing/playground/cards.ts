import { buttonsOf as discordButtons } from "../discord/content.ts";
import type { FakePlatform, ObservedMessage } from "../platform/types.ts";
import { type Fields, isFields } from "../platform/values.ts";
import { isFeedback, labelOf, buttonsOf as slackButtons, textOfBlocks } from "../slack/content.ts";
import { toMarkdown } from "./markup.ts";
import type { ButtonView, CardPart, MessageView } from "./protocol.ts";

type Body = Pick<MessageView, "markdown" | "card">;

const TONES: Record<string, ButtonView["tone"]> = { primary: "primary", danger: "danger", 1: "primary", 4: "danger" };

const listOf = (value: unknown): Fields[] => [value].flat().filter(isFields);

const part = (kind: CardPart["kind"], text: unknown): CardPart[] =>
  typeof text === "string" && text ? [{ kind, text }] : [];

/** A link button sends the bot nothing, so it has nothing to show here. */
function toButtons(message: ObservedMessage, buttons: Fields[], labelOf: (button: Fields) => string): ButtonView[] {
  // The message's other labels are a select's options.
  return message.buttons.flatMap((label) => {
    const { url, style } = buttons.find((button) => labelOf(button) === label) ?? {};
    return url ? [] : { label, tone: TONES[String(style)] };
  });
}

function blockParts(platform: FakePlatform, block: Fields): CardPart[] {
  const text = textOfBlocks([block]);
  if (block.type === "header") return part("title", text);
  if (block.type === "context") return part("note", text);
  if (block.type === "markdown") return part("markdown", text);
  if (block.type === "section") {
    return [...listOf(block.text), ...listOf(block.fields)].flatMap((each) =>
      each.type === "mrkdwn"
        ? part("markdown", toMarkdown(platform, { text: String(each.text), format: "mrkdwn" }))
        : part("text", each.text),
    );
  }
  return part(listOf(block.elements)[0]?.type === "rich_text_preformatted" ? "code" : "text", text);
}

function slackBody(platform: FakePlatform, message: ObservedMessage): Body {
  const blocks = listOf(message.raw.blocks).filter((block) => !isFeedback(block));
  if (message.format === "plain" || blocks.every(({ type }) => type === "markdown"))
    return { markdown: toMarkdown(platform, message) };
  const parts = blocks.flatMap((block) => blockParts(platform, block));
  return { markdown: "", card: { parts, buttons: toButtons(message, slackButtons(blocks), labelOf) } };
}

const embedParts = ({ author, title, description, fields, footer }: Fields): CardPart[] => [
  ...part("title", listOf(author)[0]?.name),
  ...part("title", typeof title === "string" && title.replace(/\\([^\w\s]|_)/g, "$1")),
  ...part("markdown", description),
  ...listOf(fields).flatMap(({ name, value }) => part("markdown", `**${name}**\n${value}`)),
  ...part("note", listOf(footer)[0]?.text),
];

function discordBody(platform: FakePlatform, message: ObservedMessage): Body {
  const { content, embeds, components } = message.raw;
  const parts = listOf(embeds).flatMap(embedParts);
  const buttons = toButtons(message, discordButtons(components), ({ label }) => String(label));
  // The observed text holds the embeds' words too.
  const markdown = toMarkdown(platform, parts.length ? { ...message, text: String(content) } : message);
  return { markdown, card: parts.length || buttons.length ? { parts, buttons } : undefined };
}

/** Reads a message's words and its card out of Slack's blocks or Discord's embeds. */
export const bodyOf = (platform: FakePlatform, message: ObservedMessage): Body =>
  (platform.name === "slack" ? slackBody : discordBody)(platform, message);
