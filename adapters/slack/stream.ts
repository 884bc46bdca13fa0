import type { AnyChunk } from "@slack/web-api";
import { hasCode, troubleOf } from "../../lib/contract/errors.ts";
import type { Page, Progress, Shown, Stamp, Task } from "../../lib/contract/page.ts";
import { clip } from "../../lib/support/text.ts";
import { moved, type SlackApi } from "./api.ts";
import { tag } from "./body.ts";
import type { SlackPlace } from "./place.ts";
import { defuseMentions } from "./style.ts";

const MAX_FIELD_CHARS = 256;

const asField = (text: string) => clip(defuseMentions(text), MAX_FIELD_CHARS);

/** Slack adds a task's details and output to what it has, so only what is new is sent. */
function addition(wanted = "", sent = ""): string | undefined {
  const [next, known] = [asField(wanted), asField(sent)];
  if (!next || next === known) return undefined;
  return next.startsWith(known) ? next.slice(known.length) : asField(`\n${wanted}`);
}

function taskChunks({ id, title, status, ...task }: Task, sent: Task | undefined): AnyChunk[] {
  const details = addition(task.details, sent?.details);
  const output = addition(task.output, sent?.output);
  if (sent?.title === title && sent.status === status && !details && !output) return [];
  return [
    { type: "task_update", id: id.slice(-MAX_FIELD_CHARS), title: asField(title) || "…", status, details, output },
  ];
}

/**
 * What a stream has yet to be sent. Text is a chunk too: Slack refuses chunks in a stream that began with
 * `markdown_text`, and a tool may be called at any point.
 */
function chunksFor(text: string, progress: Progress | undefined, sent?: Progress): AnyChunk[] | undefined {
  const { title, tasks = [] } = progress ?? {};
  const sentTasks = new Map(sent?.tasks.map((task) => [task.id, task]));
  const chunks: AnyChunk[] = [
    ...(title && title !== sent?.title ? [{ type: "plan_update" as const, title: asField(title) }] : []),
    ...tasks.flatMap((task) => taskChunks(task, sentTasks.get(task.id))),
    ...(text ? [{ type: "markdown_text" as const, text }] : []),
  ];
  return chunks.length > 0 ? chunks : undefined;
}

export const STREAM_OVER = ["message_not_in_streaming_state", "stopped_by_user"];

const fitsStream = ({ plain, card, panel, ping }: Page) => !(plain || card || panel || ping);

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
    return { ...sent, id: ts, streaming: true };
  } catch (error) {
    // Streams have the tightest limit and are not available everywhere. A post with edits always is.
    throw troubleOf(error).kind === "uncertain" ? error : moved({ ...place, recipient: undefined }, error);
  }
}

export async function extendStream(api: SlackApi, channel: string, page: Page, shown: Shown, stamp: Stamp) {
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
    if (hasCode(error, STREAM_OVER)) return { id: ts };
    if (stops && troubleOf(error).kind === "limited" && mayAppendInstead()) return shown;
    throw error;
  }
}
