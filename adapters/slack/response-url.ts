// Answers where the bot is no member.
import { escapeSlackText, markdownBoldToSlackMrkdwn } from "@chat-adapter/slack/format";
import { PlatformError, troubleOf } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import type { SlackApi } from "./api.ts";
import { mentionOf, newBody } from "./body.ts";
import type { SlackPlace } from "./place.ts";
import { showing } from "./stream.ts";

const RESPONSE_ID = "response-";
const CODE = /(```.*?(?:```|$)|`[^`\n]+`)/s;

/** What went through a response URL has no timestamp, so the API cannot change it. */
export const isOutOfReach = (place: SlackPlace, { id }: Shown) => place.viaResponseUrl || id.startsWith(RESPONSE_ID);

const cardId = (requestId: string) => `${RESPONSE_ID}card-${requestId}`;

/** A response URL is reported to answer Markdown blocks with a 500, so it gets `text`, which is in Slack's own markup. */
export function toMrkdwn(markdown: string): string {
  const prose = (text: string) =>
    markdownBoldToSlackMrkdwn(text.replace(/^#{1,6} (.+)$/gm, (_, title: string) => `*${title.replaceAll("*", "")}*`))
      .replace(/~~([^~\n]+)~~/g, "~$1~")
      .replace(/!?\[([^[\]\n]+)\]\((https?:[^\s()|]+)\)/g, "<$2|$1>")
      .replace(/&lt;([@#][A-Z\d]+)&gt;/g, "<$1>");
  return escapeSlackText(markdown)
    .split(CODE)
    .map((part, index) => (index % 2 ? part.replace(/^```\w+\n/, "```\n") : prose(part)))
    .join("");
}

async function send(api: SlackApi, responseUrl: string, page: Page, how: Parameters<SlackApi["respond"]>[1]) {
  const { plain, card, panel, ping, text } = page;
  const addressed = ping ? `${mentionOf(ping)} ` : "";
  const body = plain || card || panel ? await newBody(page) : { text: addressed + toMrkdwn(text) };
  await api.respond(responseUrl, { ...how, ...body }).catch((cause: unknown) => {
    // The same may hold for a custom card's blocks, and then no retry would help. Its text is sent instead.
    throw card && troubleOf(cause).kind === "uncertain"
      ? new PlatformError("Slack does not take the card", { kind: "rejected" }, { cause })
      : cause;
  });
}

export async function respond(api: SlackApi, responseUrl: string, place: SlackPlace, page: Page, stamp: Stamp) {
  const where = place.isPrivate
    ? { response_type: "ephemeral" }
    : { response_type: "in_channel", thread_ts: place.threadTs };
  await send(api, responseUrl, page, { ...where, replace_original: false });
  const { request } = page.panel ?? {};
  return showing(request ? cardId(request.requestId) : RESPONSE_ID + stamp.nonce, page);
}

/** Only a click on such a message brings a way to replace it. */
export async function replace(api: SlackApi, { secret, clicked, isPrivate }: SlackPlace, page: Page, { id }: Shown) {
  if (secret && clicked && id === cardId(clicked))
    await send(api, secret, page, { response_type: isPrivate ? "ephemeral" : "in_channel", replace_original: true });
  return showing(id, page);
}
