import type { CardElement } from "chat";
import type { Style } from "../../lib/contract/page.ts";
import { mendMarkdown } from "../../lib/support/mend.ts";
import type { BridgePlace, Link } from "./link.ts";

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

export const canEdit = ({ platform }: Link, place: BridgePlace): boolean => Boolean(platform.edits && !place.isChannel);

export type Formatter = ReturnType<typeof createFormatter>;

export function createFormatter(link: Link) {
  const { sdk, platform } = link;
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
      const paceMs = canEdit(link, place) ? platform.paceMs?.[place.isDM ? "dm" : "group"] : undefined;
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
