import { unlessRefused } from "../../lib/contract/errors.ts";
import type { Found, Page, Search } from "../../lib/contract/page.ts";
import { markFor, markIn } from "../../lib/support/mark.ts";
import { isSameText } from "../../lib/support/same-text.ts";
import type { SlackApi } from "./api.ts";
import { decodeText } from "./blocks.ts";
import { REPLY_EVENT } from "./body.ts";
import type { SlackMessage } from "./content.ts";
import { ratedTurnIn } from "./feedback.ts";
import { shownFile } from "./files.ts";
import { listAfter } from "./history.ts";
import { isShared, type SlackPlace } from "./place.ts";
import { startsStream } from "./stream.ts";
import type { Workspace } from "./workspace.ts";

/** How far our clock may be from Slack's. A command has no Slack timestamp, so its position comes from ours. */
const CLOCK_SLACK_SECONDS = 60;
/** Few enough to stay far below the rate limit of appends. */
const MAX_PROBES = 10;

const textOf = ({ text }: SlackMessage) => decodeText(text ?? "");

const isUnmarked = ({ metadata, text, files, blocks }: SlackMessage) =>
  !metadata && !markIn(text ?? "") && !files.length && !ratedTurnIn(blocks);

const isListedAsOpen = (message: SlackMessage) => message.streaming_state === "in_progress";

const goesUnmarked = ({ final, card, panel }: Page) => final && !card && !panel;

function shownAs(message: SlackMessage, place: SlackPlace): Found {
  const { ts: id, metadata } = message;
  const [file] = message.files;
  if (file?.id) return shownFile(file.id, file.title ?? file.name ?? "");
  if (metadata || ratedTurnIn(message.blocks)) return { id };
  return { id, streaming: message.streaming_state ? isListedAsOpen(message) : Boolean(place.threadTs) };
}

/** A stream's text holds the titles of its tasks too. */
function saysAll(message: SlackMessage, { text, progress }: Page): boolean {
  const titles = [progress?.title ?? "", ...(progress?.tasks ?? []).map(({ title }) => title)];
  const withoutTitles = (words: string) => titles.reduce((rest, title) => rest.replaceAll(title, ""), words);
  return isSameText(withoutTitles(textOf(message)), withoutTitles(decodeText(text)));
}

/** Slack does not promise to list a stream's state. An empty append changes nothing, and only an open stream takes it. */
async function openAmong(api: SlackApi, channel: string, messages: SlackMessage[]): Promise<SlackMessage[]> {
  const unmarked = messages.filter(isUnmarked);
  if (messages.some((each) => each.streaming_state)) return unmarked.filter(isListedAsOpen);
  const open: SlackMessage[] = [];
  const chunks = [{ type: "markdown_text" as const, text: "" }];
  for (const message of unmarked.slice(-MAX_PROBES)) {
    if (await api.call("chat.appendStream", { channel, ts: message.ts, chunks }).catch(unlessRefused))
      open.push(message);
  }
  return open;
}

export async function find({ api, directory }: Workspace, place: SlackPlace, search: Search): Promise<Found[]> {
  if (place.viaResponseUrl) return [];
  const { reference, after, knownIds = [], lost = [], unrecordedUntil } = search;
  const oldest = isShared(place) ? (Number(after) - CLOCK_SLACK_SECONDS).toFixed(6) : after;
  const botUser = place.botUser ?? (await directory.ownUserId());
  const messages = (await listAfter(api, place, oldest)).filter(({ user }) => user === botUser);
  const isTagged = ({ metadata }: SlackMessage) =>
    metadata?.event_type === REPLY_EVENT && metadata.event_payload?.reference === reference;
  const isProven = (message: SlackMessage) =>
    isTagged(message) ||
    ratedTurnIn(message.blocks) === reference ||
    markIn(message.text ?? "") === markFor(reference) ||
    knownIds.includes(shownAs(message, place).id);
  const own = new Set(messages.filter(isProven));
  const unproven = messages.filter((each) => !own.has(each) && isUnmarked(each) && Number(each.ts) > Number(after));

  const mayHaveStreamed = place.threadTs && !place.isGuest && (unrecordedUntil || lost.some(startsStream));
  const open = mayHaveStreamed ? await openAmong(api, place.channel, messages) : [];
  // Slack may drop metadata without a word. Where it has kept ours, a post without any is not ours.
  const keepsTags = messages.some(isTagged);
  function mayBe(page: Page, message: SlackMessage): boolean {
    // An open stream may be listed with no text.
    if (open.includes(message)) return startsStream(page) && (!message.text || saysAll(message, page));
    // A stream that has ended may be listed like any post.
    const isLike = startsStream(page) || (!message.streaming_state && !keepsTags && goesUnmarked(page));
    return isLike && saysAll(message, page);
  }
  for (const page of lost) {
    const match = unproven.findLast((message) => !own.has(message) && mayBe(page, message));
    if (match) own.add(match);
  }

  return messages.flatMap((message): Found[] => {
    const isEarlyEnough = unrecordedUntil && Number(message.ts) < unrecordedUntil / 1000 + CLOCK_SLACK_SECONDS;
    const state = isEarlyEnough && open.includes(message) && { isOpenStream: true };
    const shown = { ...shownAs(message, place), ...state };
    if (own.has(message)) return [shown];
    const mayBeOwn = unproven.includes(message) && (!keepsTags || open.includes(message));
    return isEarlyEnough && mayBeOwn ? [{ ...shown, unprovenText: textOf(message) }] : [];
  });
}
