import type { Panel } from "../../lib/contract/page.ts";
import { joinLines } from "../../lib/support/text.ts";
import { toCustomId } from "./custom-id.ts";

const COMPONENT = { row: 1, button: 2 };
const BUTTON_STYLE = { primary: 1, plain: 2, danger: 4 };
const BUTTONS_IN_ROW = 5;
const MAX_TITLE_CHARS = 256;
const MAX_DESCRIPTION_CHARS = 4096;

/** Inline marks, the colon of a link or an emoji's name, and what opens a heading, a quote or a list. */
const MARKUP = /[\\*_~`|[<]|:(?=\S)|[#>-](?<=^ *.)|\.(?= )(?<=^ *\d+\.)/gm;

const literal = (text: string) => text.replace(MARKUP, "\\$&");

/** Escaping can double a length, so what outgrows its field moves rather than being cut. */
function embedsOf({ title, text = "", code, note }: Panel): object[] {
  const escaped = literal(title);
  // Discord reads no Markdown in an author's name or a footer.
  const head = escaped.length <= MAX_TITLE_CHARS ? { title: escaped } : { author: { name: title } };
  const foot = note ? { footer: { text: note } } : {};
  const [words, block] = [literal(text), code && `\`\`\`\n${code}\n\`\`\``];
  const description = joinLines([words, block]) || undefined;
  if (!description || description.length <= MAX_DESCRIPTION_CHARS) return [{ ...head, description, ...foot }];
  return [
    { ...head, description: words },
    { description: block, ...foot },
  ];
}

function rowsOf({ request }: Panel): object[] {
  if (!request) return [];
  const buttons = request.buttons.map(({ label, choice, tone }) => ({
    type: COMPONENT.button,
    style: BUTTON_STYLE[tone ?? "plain"],
    label,
    custom_id: toCustomId({ ...request, choice }),
  }));
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_IN_ROW) }, (_, row) => ({
    type: COMPONENT.row,
    components: buttons.slice(row * BUTTONS_IN_ROW, (row + 1) * BUTTONS_IN_ROW),
  }));
}

export const panelPayload = (panel: Panel) => ({ embeds: embedsOf(panel), components: rowsOf(panel) });
