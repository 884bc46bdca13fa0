// Block Kit as the text that a person reads in it.
import { unescapeSlackText } from "@chat-adapter/slack/format";
import { joinLines } from "../../lib/support/text.ts";

const MAX_DEPTH = 12;
const MAX_INDENT = 8;

type Node = Record<string, unknown>;

const isNode = (value: unknown): value is Node => typeof value === "object" && value !== null;
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const stringOf = (value: unknown) => (typeof value === "string" || typeof value === "number" ? String(value) : "");

export const link = (label: string | undefined, url: string | undefined): string =>
  label && url && label !== url ? `[${label}](${url})` : label || url || "";

/**
 * Undoes Slack's encoding. Mentions stay as they are, so that the model can use them. The Chat SDK's
 * `slackMrkdwnToMarkdown` loses them, and doubles the asterisks in `2*3*4` and in inline code.
 */
export function decodeText(mrkdwn: string): string {
  const linked = mrkdwn.replace(
    /<((?:https?|mailto|tel):[^<>|]*)(?:\|([^<>]*))?>/g,
    (_, url: string, label?: string) => (label === url.replace(/^\w+:(\/\/)?/, "") ? label : link(label, url)),
  );
  return unescapeSlackText(linked);
}

/** Slack counts in seconds. Nothing, for what is no time. */
export const isoTime = (seconds: unknown): string =>
  new Date(Number(seconds || Number.NaN) * 1000).toJSON()?.replace(/:\d\d\.\d+Z/, "Z") ?? "";

const row = (cells: string[]) =>
  `| ${cells.map((cell) => cell.trim().replaceAll("|", "\\|").replaceAll("\n", "<br>")).join(" | ")} |`;

const MARKS = { code: "`", strike: "~", italic: "_", bold: "*" };

function styled(text: string, style: unknown): string {
  if (!isNode(style) || !text.trim()) return text;
  return Object.entries(MARKS).reduce((inner, [name, mark]) => (style[name] ? mark + inner + mark : inner), text);
}

/** The fields that hold something to read, in the order in which Slack shows them. They serve for new kinds too. */
const SHOWN =
  `icon hero_image title rich_text_title subtitle label caption text body description author_name provider_name
  fields elements child_blocks blocks element accessory hint details output sources tasks actions`.split(/\s+/);
const CHOSEN =
  `initial_option initial_options selected_options initial_value initial_date initial_time timezone initial_user
  initial_users initial_channel initial_channels initial_conversation initial_conversations`.split(/\s+/);

type Read = (node: unknown) => string;
type Reader = (node: Node, read: Read) => string;

const parts: Reader = (node, read) => joinLines(SHOWN.map((name) => read(node[name])));
const inline: Reader = ({ elements }, read) => listOf(elements).map(read).join("");
const phrase = (texts: string[], between = ", ") =>
  texts
    .filter(Boolean)
    .map((text) => text.replaceAll("\n", ": "))
    .join(between);

const button: Reader = ({ text, url }, read) => (url ? link(read(text), stringOf(url)) : `[Button: ${read(text)}]`);

const control: Reader = (node, read) => {
  const groups = listOf(node.option_groups).filter(isNode);
  const options = [node, ...groups].flatMap(({ label, options: own }) => [label, ...listOf(own)]);
  const chosen = phrase([...CHOSEN.flatMap((name) => node[name]).map(read), isoTime(node.initial_date_time)]);
  const said = [read(node.placeholder ?? node.text), phrase(options.map(read)), chosen && `chosen: ${chosen}`];
  return `[Field: ${phrase(said, "; ")}]`;
};

const table: Reader = ({ caption, rows }, read) =>
  joinLines([read(caption), ...listOf(rows).map((cells) => row(listOf(cells).map(read)))]);

const chart: Reader = ({ title, chart: given }, read) => {
  const { type, segments, series, axis_config: axes }: Node = Object(given);
  const points = (data: unknown) =>
    phrase(listOf(data).flatMap((point) => (isNode(point) ? `${read(point.label)}: ${read(point.value)}` : [])));
  return joinLines([
    `[Chart: ${phrase([title, type, Object(axes).x_label, Object(axes).y_label].map(read))}]`,
    points(segments),
    ...listOf(series).map((each) => isNode(each) && `${read(each.name)}: ${points(each.data)}`),
  ]);
};

const READERS = new Map<unknown, Reader>(
  Object.entries<Reader>({
    text: ({ text }) => stringOf(text),
    raw_text: ({ text }) => stringOf(text),
    markdown: ({ text }) => stringOf(text),
    user: ({ user_id: id }) => `<@${stringOf(id)}>`,
    channel: ({ channel_id: id }) => `<#${stringOf(id)}>`,
    usergroup: ({ usergroup_id: id }) => `<!subteam^${stringOf(id)}>`,
    broadcast: ({ range }) => `<!${stringOf(range)}>`,
    emoji: ({ name }) => `:${stringOf(name)}:`,
    date: ({ fallback, timestamp, url }) => link(stringOf(fallback) || isoTime(timestamp), stringOf(url)),
    rich_text_section: inline,
    rich_text_quote: (node, read) => inline(node, read).replace(/^/gm, "> "),
    rich_text_preformatted: (node, read) => `\`\`\`\n${inline(node, read)}\n\`\`\``,
    rich_text_list({ elements, style, indent, offset }, read) {
      const margin = "  ".repeat(Math.max(0, Math.min(Number(indent) || 0, MAX_INDENT)));
      const mark = (index: number) => (style === "ordered" ? `${(Number(offset) || 0) + index + 1}.` : "-");
      return joinLines(listOf(elements).map((item, index) => `${margin}${mark(index)} ${read(item)}`));
    },
    table,
    data_table: table,
    data_visualization: chart,
    image({ title, alt_text: alt, image_url: url, slack_file: file }, read) {
      return `![${phrase([read(title), read(alt)], ": ")}](${stringOf(url ?? Object(file).url)})`;
    },
    video: (node, read) =>
      joinLines([parts(node, read), link(read(node.alt_text), stringOf(node.title_url ?? node.video_url))]),
    button,
    icon_button: button,
    workflow_button: button,
    // They say nothing, and each of the bot's own answers has them.
    feedback_buttons: () => "",
    alert: (node, read) => phrase([read(node.level), parts(node, read)], ": "),
    task_card: (node, read) => `[${read(node.status)}] ${parts(node, read)}`,
    call({ call }, read) {
      const { name, join_url: url, all_participants: people }: Node = Object(Object(call).v1);
      const who = listOf(people)
        .filter(isNode)
        .map(({ slack_id: id, display_name: shown }) => (id ? `<@${read(id)}>` : read(shown)));
      return `[Call: ${phrase([link(read(name), stringOf(url)), ...who])}]`;
    },
  }),
);

const CONTROL = /(^|_)select$|picker$|_input$|^(checkboxes|radio_buttons|overflow)$/;

/** Links, options, mentions of canvases and cells such as `raw_number` have words, or failing that a value or an id. */
const other: Reader = (node, read) => {
  const { type, status, url, value, file_id: file, external_id: remote, team_id: team } = node;
  if (CONTROL.test(stringOf(type))) return control(node, read);
  // A plan's tasks have no type.
  const words = `${node.task_id ? `[${read(status)}] ` : ""}${parts(node, read)}`;
  return link(words, stringOf(url)) || read(value ?? file ?? remote ?? team);
};

export function textOfBlocks(node: unknown, depth = 0): string {
  if (typeof node === "string") return decodeText(node);
  if (!isNode(node)) return typeof node === "boolean" ? String(node) : stringOf(node);
  if (depth > MAX_DEPTH) return "";
  const read: Read = (child) => textOfBlocks(child, depth + 1);
  if (Array.isArray(node)) return joinLines(node.map((child) => read(child).trimEnd()));
  return styled((READERS.get(node.type) ?? other)(node, read), node.style);
}

const LIST_NUMBER = /^[ \t]*\w{1,4}\. /gm;
const CUT_WORD = /\S{0,40}…$/;
const wordsIn = (text: string) => text.replace(LIST_NUMBER, "").match(/[\p{L}\p{N}]+/gu) ?? [];

function saysAllOf(text: string, part: string): boolean {
  const known = new Set(wordsIn(text));
  return wordsIn(part.replace(CUT_WORD, "")).every((word) => known.has(word));
}

export const hasBlock = (blocks: unknown, isWanted: (type: unknown) => boolean): boolean =>
  listOf(blocks).some((block) => isWanted(Object(block).type));

/** A person's rich text repeats `text`. An app's `text` is for notifications, and may say more or less than its blocks. */
export function textWithBlocks(mrkdwn: string, blocks: unknown): string {
  const [text, inBlocks] = [decodeText(mrkdwn), textOfBlocks(listOf(blocks))];
  const isProse = !hasBlock(blocks, (type) => type !== "rich_text");
  if (!inBlocks || (text && isProse && saysAllOf(text, inBlocks))) return text;
  return saysAllOf(inBlocks, text) ? inBlocks : joinLines([text, inBlocks]);
}

/** The pictures in image blocks that Slack itself holds. */
export const slackImagesIn = (blocks: unknown): unknown[] =>
  listOf(blocks)
    .flatMap((block) => [block, Object(block).accessory])
    .filter((node) => isNode(node) && isNode(node.slack_file))
    .map(({ slack_file: { id, url }, alt_text: name }) => ({ id, name, url_private: url }));
