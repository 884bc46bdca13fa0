import type { ActionsElement, CardElement, TextElement } from "chat";
import type { Click } from "../../lib/contract/message.ts";
import type { Panel, Style } from "../../lib/contract/page.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import { clip } from "../../lib/support/text.ts";
import type { BridgePlace, Client } from "./client.ts";

const ZERO_WIDTH_SPACE = "\u200b";
const BARE_GROUP = /(?<![\w/.])@(?=(?:all|channel|everyone|here|room|team)(?![\w/-]))/gi;
const GROUP_TOKEN = /<(?=users\/all|at[ >]|![a-z]+[>|^]|@&)/gi;
/** The adapters would replace this, in code too. */
const EMOJI_PLACEHOLDER = /\{(?=\{emoji:)/gi;
const ROOM_FOR_A_PING = 120;

/** Every adapter has one, though their interface does not say so. */
interface Converter {
  fromMarkdown?(markdown: string): string;
  renderPostable?(message: { card: CardElement }): string;
}

/** Markdown that reads as this text does. */
export const literal = (text: string): string =>
  text
    .replace(/[\\`*_~[\]<>|&$]/g, "\\$&")
    .replace(/^( *\d+)(?=[.)])/gm, "$1\\")
    .replace(/^( *)(?=[#+=-])/gm, "$1\\");

export const canEdit = ({ platform }: Client, place: BridgePlace): boolean =>
  Boolean(platform.edits && !place.isChannel);

export type Formatter = ReturnType<typeof createFormatter>;

export function createFormatter(client: Client) {
  const { sdk, platform } = client;
  const converter: Converter = Reflect.get(sdk, "formatConverter") ?? {};
  const groups = [BARE_GROUP, GROUP_TOKEN, platform.groupMention ?? []].flat();
  const breakAt = (text: string, pattern: RegExp) => text.replace(pattern, `$&${ZERO_WIDTH_SPACE}`);
  const defusePlain = (text: string) => [...groups, EMOJI_PLACEHOLDER].reduce(breakAt, text);

  function render(markdown: string): string {
    try {
      return converter.fromMarkdown?.(markdown) ?? markdown;
    } catch {
      // Posting it fails in the same way, and is dealt with there.
      return markdown;
    }
  }

  /** Breaks group mentions without changing how they read. */
  function defuse(markdown: string): string {
    const text = defusePlain(markdown);
    if (!/[@<&]/.test(text)) return text;
    // Escapes and entities can spell a mention that appears only once the adapter has rendered them.
    const rendered = render(text);
    return groups.some((group) => rendered.search(group) >= 0) ? breakAt(text, /[@<&]/g) : text;
  }

  // An adapter may send the source, or its own rendering, and cuts either without a word.
  const measure = (markdown: string) => Math.max(markdown.length, render(markdown).length);
  const fits = (markdown: string) => measure(markdown) <= platform.maxSize;

  return {
    defuse,
    fits,
    cardFits: (card: CardElement) => fits(converter.renderPostable?.({ card }) ?? JSON.stringify(card)),
    style(place: BridgePlace, { plain }: { plain: boolean }): Style {
      const paceMs = canEdit(client, place) ? platform.paceMs?.[place.isDM ? "dm" : "group"] : undefined;
      return {
        plain,
        maxSize: platform.maxSize - ROOM_FOR_A_PING,
        measure: plain ? (text) => text.length : measure,
        format: plain ? defusePlain : (source, live) => defuse(live ? mendMarkdown(source) : source),
        grows: paceMs ? "edit" : "never",
        updateIntervalMs: paceMs ?? 0,
        // Telegram allows a bot about thirty messages a second in all.
        updateCostMs: 50,
      };
    },
  };
}

// At most 32 characters, and 53 bytes in Telegram's wrapping. There is no room for a thread's id.
const BUTTON_ID = /^tl:([A-Za-z\d-]{1,20}):([A-Za-z\d]{1,8})$/;
const FOR_CHANNEL = "c";

export function readButton({ actionId, value }: { actionId: string; value?: string | undefined }) {
  const [, requestId, choice] = BUTTON_ID.exec(actionId) ?? [];
  if (!requestId || !choice) return undefined;
  return { click: { requestId, choice } satisfies Click, isForChannel: value === FOR_CHANNEL };
}

function actionsOf({ requestId, buttons }: NonNullable<Panel["request"]>, isForChannel: boolean): ActionsElement {
  return {
    type: "actions",
    children: buttons.map(({ label, choice, tone }) => ({
      type: "button",
      id: `tl:${requestId}:${choice}`,
      label,
      ...(tone && { style: tone }),
      ...(isForChannel && { value: FOR_CHANNEL }),
    })),
  };
}

/** Shortens the prose until the card fits. The code is what a person approves, so it is never shortened. */
export function cardOf(panel: Panel, isForChannel: boolean, { defuse, cardFits }: Formatter): CardElement {
  const { title, text = "", code, note = "", request } = panel;
  const block = (markdown: string | undefined, style: TextElement["style"] = "plain"): TextElement[] =>
    markdown ? [{ type: "text", content: defuse(markdown), style }] : [];
  for (let room = 1500; ; room = Math.floor(room * 0.7)) {
    const card: CardElement = {
      type: "card",
      // Some adapters read a card's own title as Markdown and some do not, so no escaping would suit them all.
      children: [
        ...block(`**${literal(title.trim())}**`),
        ...block(literal(clip(text, room))),
        ...block(code && `\`\`\`\n${code}\n\`\`\``),
        ...block(literal(clip(note, room)), "muted"),
        ...(request?.buttons.length ? [actionsOf(request, isForChannel)] : []),
      ],
    };
    if (room < 50 || cardFits(card)) return card;
  }
}
