// A reply's progress, as the tasks of a stream.
import type { AnyChunk } from "@slack/web-api";
import type { Progress, Task } from "../../lib/contract/page.ts";
import { clip } from "../../lib/support/text.ts";
import { defuseMentions } from "./pings.ts";

const MAX_FIELD_CHARS = 256;
const MAX_TASKS = 50;
const MAX_TASK_BYTES = 6000;
/** What a page's own limit leaves for tasks. */
const SPARE_BYTES = 1000;

const encoder = new TextEncoder();
export const bytesOf = (text: string) => encoder.encode(text).length;

const asField = (text: string) => clip(defuseMentions(text), MAX_FIELD_CHARS);

/** Slack is reported to count details and output twice. */
const sizeOf = ({ title = "", tasks }: Progress): number =>
  tasks.reduce(
    (sum, { title, details = "", output = "" }) =>
      sum + bytesOf(asField(title)) + 2 * bytesOf(asField(details) + asField(output)),
    bytesOf(asField(title)),
  );

export const tasksFit = (progress: Progress | undefined): boolean =>
  !progress || (progress.tasks.length <= MAX_TASKS && sizeOf(progress) <= MAX_TASK_BYTES);

/** The bytes that tasks take from their page's text. It grows in steps, as each one moves the page's end. */
export const roomForTasks = (progress: Progress): number =>
  Math.floor(Math.min(sizeOf(progress), MAX_TASK_BYTES) / SPARE_BYTES) * SPARE_BYTES;

const LEFT_OPEN: Partial<Record<Task["status"], string>> = { pending: "waiting", in_progress: "still running" };

/** Slack draws an error on a task that is open when its stream stops. */
export const closed = (progress: Progress): Progress => ({
  ...progress,
  tasks: progress.tasks.map((task) => {
    const state = LEFT_OPEN[task.status];
    return state
      ? { ...task, status: "complete", title: `${clip(task.title, MAX_FIELD_CHARS - 20)} (${state})` }
      : task;
  }),
});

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
export function chunksFor(text: string, progress: Progress | undefined, sent?: Progress): AnyChunk[] | undefined {
  const { title, tasks = [] } = progress ?? {};
  const sentTasks = new Map(sent?.tasks.map((task) => [task.id, task]));
  const chunks: AnyChunk[] = [
    ...(title && title !== sent?.title ? [{ type: "plan_update" as const, title: asField(title) }] : []),
    ...tasks.flatMap((task) => taskChunks(task, sentTasks.get(task.id))),
    ...(text ? [{ type: "markdown_text" as const, text }] : []),
  ];
  return chunks.length > 0 ? chunks : undefined;
}
