import type { AnyChunk } from "@slack/web-api";
import type { Progress, Task } from "../../lib/contract/page.ts";
import { clip } from "../../lib/support/text.ts";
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
