import type * as D from "discord-api-types/v10";
import type { Click } from "../../lib/contract/message.ts";
import type { Panel } from "../../lib/contract/page.ts";
import { joinLines } from "../../lib/support/text.ts";

const PREFIX = "tl:";
const SHAPE = /^tl:(?<requestId>[A-Za-z\d-]{1,20}):(?<choice>[A-Za-z\d]{1,8}):(?<threadId>[\w:]{1,64})$/;

/** All that a button carries. The longest, with a conversation of reactions, has 84 of the 100 characters allowed. */
export type ButtonTarget = Click & { threadId: string };

const toCustomId = ({ requestId, choice, threadId }: ButtonTarget): string =>
  `${PREFIX}${requestId}:${choice}:${threadId}`;

export const isOwnCustomId = (customId = ""): boolean => customId.startsWith(PREFIX);

export const readCustomId = (customId: string) => SHAPE.exec(customId)?.groups as ButtonTarget | undefined;

const STYLES = {
  primary: 1 satisfies D.ButtonStyle.Primary,
  plain: 2 satisfies D.ButtonStyle.Secondary,
  danger: 4 satisfies D.ButtonStyle.Danger,
} as const;
const BUTTONS_IN_ROW = 5;
const MAX_TITLE_CHARS = 256;
const MAX_DESCRIPTION_CHARS = 4096;

/** Inline marks, the colon of a link or an emoji's name, and what opens a heading, a quote or a list. */
const MARKUP = /[\\*_~`|[<]|:(?=\S)|[#>-](?<=^ *.)|\.(?= )(?<=^ *\d+\.)/gm;

const literal = (text: string) => text.replace(MARKUP, "\\$&");

/** Escaping can double a length, so what outgrows its field moves rather than being cut. */
function embedsOf({ title, text = "", code, note }: Panel): D.APIEmbed[] {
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

function rowsOf({ request }: Panel): D.APIActionRowComponent<D.APIButtonComponent>[] {
  if (!request) return [];
  const buttons = request.buttons.map(({ label, choice, tone }): D.APIButtonComponent => {
    const id = toCustomId({ ...request, choice });
    return { type: 2 satisfies D.ComponentType.Button, style: STYLES[tone ?? "plain"], label, custom_id: id };
  });
  return Array.from({ length: Math.ceil(buttons.length / BUTTONS_IN_ROW) }, (_, row) => ({
    type: 1 satisfies D.ComponentType.ActionRow,
    components: buttons.slice(row * BUTTONS_IN_ROW, (row + 1) * BUTTONS_IN_ROW),
  }));
}

/** The Chat SDK's cards escape no Markdown, so a tool's arguments could format themselves. */
export const panelPayload = (panel: Panel) => ({ embeds: embedsOf(panel), components: rowsOf(panel) });
