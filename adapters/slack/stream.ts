import { codeOf, troubleOf } from "../../lib/contract/errors.ts";
import type { Page, Shown, Stamp } from "../../lib/contract/page.ts";
import type { SlackApi } from "./api.ts";
import { tag } from "./body.ts";
import { chunksFor } from "./chunks.ts";
import { moved } from "./errors.ts";
import type { SlackPlace } from "./place.ts";

const STREAM_OVER = ["message_not_in_streaming_state", "stopped_by_user"];

export const isStreamOver = (error: unknown) => STREAM_OVER.includes(String(codeOf(error)));

const fitsStream = ({ plain, card, panel, ping }: Page) => !(plain || card || panel || ping);

/** Only a stream shows tasks, so a finished page that has some opens one, and the next step closes it. */
export const startsStream = (page: Page) => fitsStream(page) && Boolean(!page.final || page.progress?.tasks.length);

/** The progress is copied, as later changes are found by comparing with it. */
export const showing = (id: string, { text, progress }: Page): Shown => ({
  id,
  text,
  ...(progress && { progress: structuredClone(progress) }),
});

export function createStreams(api: SlackApi) {
  async function start(place: SlackPlace, threadTs: string, page: Page): Promise<Shown> {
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
      return { ...sent, id: ts, streaming: true };
    } catch (error) {
      // Streams have the tightest limit and are not available everywhere. A post with edits always is.
      throw troubleOf(error).kind === "uncertain" ? error : moved({ ...place, recipient: undefined }, error);
    }
  }

  async function extend({ channel }: SlackPlace, page: Page, shown: Shown, stamp: Stamp): Promise<Shown> {
    const { id: ts, text: before } = shown;
    const canAppend = fitsStream(page) && before !== undefined && page.text.startsWith(before);
    const chunks = canAppend ? chunksFor(page.text.slice(before.length), page.progress, shown.progress) : undefined;
    const sent = canAppend ? showing(ts, page) : { id: ts };
    // With stops rate limited, an append still gets the last words out.
    const mayAppendInstead = () => chunks && !api.isLimited("chat.appendStream");
    const stops = !canAppend || (page.final && !(api.isLimited("chat.stopStream") && mayAppendInstead()));
    try {
      if (stops) await api.call("chat.stopStream", { channel, ts, chunks, metadata: tag(stamp) });
      else if (chunks) await api.call("chat.appendStream", { channel, ts, chunks });
      return { ...sent, streaming: !stops };
    } catch (error) {
      if (isStreamOver(error)) return { id: ts };
      if (stops && troubleOf(error).kind === "limited" && mayAppendInstead()) return shown;
      throw error;
    }
  }

  return { start, extend };
}
