import { hasCode, troubleOf } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import { moved, type SlackApi } from "./api.ts";
import { tag } from "./body.ts";
import { feedbackBlock } from "./feedback.ts";
import type { SlackPlace } from "./place.ts";
import { chunksFor, closed, tasksFit } from "./tasks.ts";

/** Slack ends a stream after about five minutes, and draws an error on its open tasks. */
const RENEW_AFTER_MS = 240_000;

export const STREAM_OVER = ["message_not_in_streaming_state", "stopped_by_user"];

export const TOO_LONG = ["msg_too_long", "msg_blocks_too_long"];

const fitsStream = ({ plain, card, panel, ping, progress }: Page) =>
  !(plain || card || panel || ping) && tasksFit(progress);

/** Only a stream shows tasks, so a finished page that has some opens one, and the next step closes it. */
export const startsStream = (page: Page) => fitsStream(page) && Boolean(!page.final || page.progress?.tasks.length);

/** The progress is copied, as later changes are found by comparing with it. */
export const showing = (id: string, { text, progress }: Page): Shown => ({
  id,
  text,
  ...(progress && { progress: structuredClone(progress) }),
});

export async function startStream(api: SlackApi, place: SlackPlace, threadTs: string, page: Page) {
  const { channel, recipient } = place;
  const sent = showing("", page);
  try {
    const { ts } = await api.call("chat.startStream", {
      channel,
      thread_ts: threadTs,
      recipient_user_id: recipient?.user,
      recipient_team_id: recipient?.team,
      // It cannot be set later, so a stream that has no progress yet gets the default layout.
      task_display_mode: page.progress?.layout === "timeline" ? "timeline" : "plan",
      chunks: chunksFor(page.text, page.progress),
    });
    return { ...sent, id: ts, streaming: true, renewAt: Date.now() + RENEW_AFTER_MS };
  } catch (error) {
    // Streams have the tightest limit and are not available everywhere. A post with edits always is.
    throw troubleOf(error).kind === "uncertain" ? error : moved({ ...place, recipient: undefined }, error);
  }
}

export async function extendStream(api: SlackApi, channel: string, page: Page, shown: Shown, stamp: Stamp) {
  const { id: ts, text: before, renewAt } = shown;
  const canAppend = fitsStream(page) && before !== undefined && page.text.startsWith(before);
  const [text, progress] = canAppend ? [page.text.slice(before.length), page.progress] : ["", shown.progress];
  const chunks = chunksFor(text, progress, shown.progress);
  const sent = canAppend ? showing(ts, page) : { id: ts };
  // With stops rate limited, an append still gets the last words out.
  const mayAppendInstead = () => chunks && !api.isLimited("chat.appendStream");
  const stops = !canAppend || (page.final && !(api.isLimited("chat.stopStream") && mayAppendInstead()));
  try {
    if (stops) {
      const last = chunksFor(text, progress && closed(progress), shown.progress);
      const blocks = canAppend && page.isRateable ? [feedbackBlock(stamp.reference)] : undefined;
      await api.call("chat.stopStream", { channel, ts, chunks: last, blocks, metadata: tag(stamp) });
    } else if (chunks) await api.call("chat.appendStream", { channel, ts, chunks });
    return { ...sent, streaming: !stops, renewAt };
  } catch (error) {
    if (hasCode(error, STREAM_OVER)) return { id: ts };
    // The stream is full sooner than was thought. It is stopped as it is, and an edit, which takes more, goes on.
    if (hasCode(error, TOO_LONG) && (canAppend || progress))
      return { id: ts, streaming: true, progress: canAppend ? shown.progress : undefined };
    if (stops && troubleOf(error).kind === "limited" && mayAppendInstead()) return shown;
    throw error;
  }
}
