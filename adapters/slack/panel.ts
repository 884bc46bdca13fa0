import type { Button, KnownBlock, PlainTextElement } from "@slack/web-api";
import type { Click } from "../../lib/contract/message.ts";
import type { Panel } from "../../lib/contract/page.ts";

const ACTION_PREFIX = "threadline:";
const VALUE = /^([a-z\d-]{1,20})\|([a-z\d]{1,8})\|([\w:.]{1,200})$/i;

const literal = (text: string): PlainTextElement => ({ type: "plain_text", text, emoji: false });

function buttonsOf({ requestId, threadId, buttons }: NonNullable<Panel["request"]>): Button[] {
  return buttons.map(({ label, choice, tone }) => ({
    type: "button",
    action_id: ACTION_PREFIX + choice,
    text: literal(label),
    value: [requestId, choice, threadId].join("|"),
    style: tone,
  }));
}

/**
 * Uses only elements that Slack does not parse, so that a tool's arguments can neither format nor notify. The Chat SDK's
 * cards make all text mrkdwn.
 */
export function panelBlocks({ title, text, code, note, request }: Panel): KnownBlock[] {
  const blocks: (KnownBlock | "" | 0 | undefined)[] = [
    title && { type: "header", text: literal(title) },
    text && { type: "section", text: literal(text) },
    code && {
      type: "rich_text",
      elements: [{ type: "rich_text_preformatted", elements: [{ type: "text", text: code }] }],
    },
    note && { type: "context", elements: [literal(note)] },
    request?.buttons.length && { type: "actions", elements: buttonsOf(request) },
  ];
  return blocks.filter((block) => typeof block === "object");
}

export const isPanelButton = (actionId: string | undefined) => actionId?.startsWith(ACTION_PREFIX) ?? false;

/** Returns nothing for a value that no panel in this channel can have carried. */
export function readButtonValue(value: string, channel: string): { click: Click; threadId: string } | undefined {
  const [, requestId, choice, threadId] = VALUE.exec(value) ?? [];
  if (!requestId || !choice || threadId?.split(":")[0] !== channel) return undefined;
  return { click: { requestId, choice }, threadId };
}
