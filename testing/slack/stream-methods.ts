import type { AnyChunk, TaskUpdateChunk } from "@slack/web-api";
import { type Answers, type Fields, isFields, type Unchecked } from "../platform/values.ts";
import {
  existingChannel,
  existingMessage,
  type Given,
  type Methods,
  metadataOf,
  type Results,
  show,
  threadRoot,
} from "./chat-methods.ts";
import { blocksPing, MAX_MARKDOWN_CHARS, pingsGroup, readBlocks, textOfBlocks } from "./content.ts";
import { ensure } from "./errors.ts";
import type { SlackMessage, SlackTask, Workspace } from "./workspace.ts";

const MAX_CHUNK_CHARS = 256;
const TASK_STATUSES: TaskUpdateChunk["status"][] = ["pending", "in_progress", "complete", "error"];

type Stream = Pick<SlackMessage, "text" | "blocks" | "streamMode" | "tasks" | "planTitle">;

export const streamMethods = {
  "chat.startStream"(workspace, args) {
    const channel = existingChannel(workspace, args.channel);
    const thread = threadRoot(workspace, channel, args.thread_ts);
    if (workspace.channels.get(channel) !== "im") {
      ensure(args.recipient_team_id, "missing_recipient_team_id");
      ensure(args.recipient_user_id, "missing_recipient_user_id");
    }
    ensure(["timeline", "plan"].includes(String(args.task_display_mode ?? "timeline")), "invalid_arguments");
    const content = extend(workspace, { text: "" }, args);
    const message = workspace.add({ channel, thread, user: workspace.botUserId, streaming: true });
    return { channel, ts: show(workspace, message, content).ts };
  },

  "chat.appendStream"(workspace, args) {
    const message = openStream(workspace, args);
    ensure(args.markdown_text || (Array.isArray(args.chunks) && args.chunks.length), "no_text");
    return { channel: message.channel, ts: show(workspace, message, extend(workspace, message, args)).ts };
  },

  "chat.stopStream"(workspace, args) {
    const message = openStream(workspace, args);
    const content = extend(workspace, message, args, readBlocks(args.blocks));
    message.metadata = metadataOf(workspace, args);
    message.streaming = false;
    if (workspace.isAgent) workspace.sessions.set(`${message.channel}:${message.thread}`, "active");
    return show(workspace, message, { ...content, ...withFailures(content) });
  },
} satisfies Methods;
streamMethods satisfies Answers<typeof streamMethods, Results>;

/** Slack is reported to draw an error on each task that is open when its stream ends. */
const withFailures = ({ tasks = [] }: Stream) => ({
  tasks: tasks.map((task) => (task.status === "complete" ? task : { ...task, status: "error" })),
});

export function endStream(message: SlackMessage): void {
  if (message.streaming) Object.assign(message, withFailures(message), { streaming: false });
}

function openStream(workspace: Workspace, args: Given<"chat.appendStream">): SlackMessage {
  const message = existingMessage(workspace, args);
  ensure(message.fromBot, "message_not_owned_by_app");
  ensure(!message.stoppedByUser, "stopped_by_user");
  ensure(message.streaming, "message_not_in_streaming_state");
  return message;
}

function short(value: unknown = ""): string {
  ensure(typeof value === "string" && value.length <= MAX_CHUNK_CHARS, "invalid_chunks");
  return value;
}

/** A task's title and status are replaced, while its details and output grow. */
function updateTasks(tasks: SlackTask[], chunk: Unchecked<TaskUpdateChunk>): SlackTask[] {
  ensure(chunk.id && chunk.title && TASK_STATUSES.some((status) => status === chunk.status), "invalid_chunks");
  const known = tasks.find(({ id }) => id === chunk.id);
  const task = {
    id: short(chunk.id),
    title: short(chunk.title),
    status: String(chunk.status),
    details: (known?.details ?? "") + short(chunk.details),
    output: (known?.output ?? "") + short(chunk.output),
  };
  return known ? tasks.map((each) => (each === known ? task : each)) : [...tasks, task];
}

function extend(workspace: Workspace, shown: Stream, args: Given<"chat.appendStream">, closing: Fields[] = []) {
  const { markdown_text: markdown = "", chunks = [] } = args;
  ensure(typeof markdown === "string" && Array.isArray(chunks) && chunks.every(isFields), "invalid_arguments");
  ensure(!markdown || chunks.length === 0, "cannot_provide_both_markdown_text_and_chunks");
  const mode: Stream["streamMode"] = markdown ? "markdown_text" : chunks.length ? "chunks" : shown.streamMode;
  ensure(mode === (shown.streamMode ?? mode), "streaming_mode_mismatch");
  const ofType = (wanted: AnyChunk["type"]) => chunks.filter(({ type }) => type === wanted);
  const streamed = [shown.text, markdown, ...ofType("markdown_text").map(({ text }) => text)].join("");
  // The documented limit is for one call, but the whole message is reported to hit it too.
  ensure(streamed.length <= MAX_MARKDOWN_CHARS, "msg_too_long");
  const tasks = ofType("task_update").reduce(updateTasks, shown.tasks ?? []);
  const counted = tasks.flatMap(({ title, details, output }) => [title, details, details, output, output]);
  ensure(new TextEncoder().encode(streamed + counted.join("")).length <= workspace.maxStreamBytes, "msg_too_long");
  const chunkBlocks = ofType("blocks").flatMap((chunk) => readBlocks(chunk.blocks) ?? []);
  const blocks = [...(shown.blocks ?? []), ...chunkBlocks, ...closing];
  const text = [streamed, textOfBlocks(closing)].filter(Boolean).join("\n");
  return {
    text,
    fallback: text,
    format: "markdown" as const,
    blocks: blocks.length > 0 ? blocks : undefined,
    pings: pingsGroup(streamed) || blocksPing(blocks),
    streamMode: mode,
    tasks,
    planTitle: short(ofType("plan_update").at(-1)?.title ?? shown.planTitle),
  };
}
