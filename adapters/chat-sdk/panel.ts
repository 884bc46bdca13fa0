import type { ActionsElement, CardElement, TextElement } from "chat";
import type { Click } from "../../lib/contract/message.ts";
import type { Panel } from "../../lib/contract/page.ts";
import { clip } from "../../lib/support/text.ts";
import { type Formatter, literal } from "./format.ts";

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
