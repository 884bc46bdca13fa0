import type {
  APIActionRowComponent,
  APIButtonComponent,
  APIEmbed,
  ButtonStyle,
  ComponentType,
} from "discord-api-types/v10";
import type { Panel } from "../../lib/contract/page.ts";
import { joinLines } from "../../lib/support/text.ts";
import { toCustomId } from "./custom-id.ts";
import type { Some } from "./protocol.ts";

const COMPONENT = { ActionRow: 1, Button: 2 } as const satisfies Some<typeof ComponentType>;
const STYLE = { Primary: 1, Secondary: 2, Danger: 4 } as const satisfies Some<typeof ButtonStyle>;
const STYLE_OF_TONE = { primary: STYLE.Primary, plain: STYLE.Secondary, danger: STYLE.Danger };
const BUTTONS_IN_ROW = 5;
const MAX_TITLE_CHARS = 256;
const MAX_DESCRIPTION_CHARS = 4096;

/** Inline marks, the colon of a link or an emoji's name, and what opens a heading, a quote or a list. */
const MARKUP = /[\\*_~`|[<]|:(?=\S)|[#>-](?<=^ *.)|\.(?= )(?<=^ *\d+\.)/gm;

const literal = (text: string) => text.replace(MARKUP, "\\$&");

/** Escaping can double a length, so what outgrows its field moves rather than being cut. */
function embedsOf({ title, text = "", code, note }: Panel): APIEmbed[] {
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

function rowsOf({ request }: Panel): APIActionRowComponent<APIButtonComponent>[] {
  if (!request) return [];
  const buttons = request.buttons.map(
    ({ label, choice, tone }): APIButtonComponent => ({
      type: COMPONENT.Button,
      style: STYLE_OF_TONE[tone ?? "plain"],
      label,
      custom_id: toCustomId({ ...request, choice }),
    }),
  );
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_IN_ROW) }, (_, row) => ({
    type: COMPONENT.ActionRow,
    components: buttons.slice(row * BUTTONS_IN_ROW, (row + 1) * BUTTONS_IN_ROW),
  }));
}

/** The Chat SDK's cards escape no Markdown, so a tool's arguments could format themselves. */
export const panelPayload = (panel: Panel) => ({ embeds: embedsOf(panel), components: rowsOf(panel) });
