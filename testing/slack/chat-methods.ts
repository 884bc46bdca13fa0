import type { Args, Method, Result } from "../../adapters/slack/api.ts";
import { type Answers, asSeen, type Fields, isFields, type Unchecked } from "../platform/values.ts";
import { type Content, choicesOf, MAX_UPDATED_TEXT_CHARS, notifiedBy, readContent, readMetadata } from "./content.ts";
import { ensure } from "./errors.ts";
import type { SlackMessage, Workspace } from "./workspace.ts";

export type Given<M extends Method> = Unchecked<Args<M>>;
export type Results = { [M in Method]: Result<M> };
export type Methods = { [M in Method]?: (workspace: Workspace, args: Given<M>) => object };

/** The methods that write. They take JSON as well as forms. */
export const chatMethods = {
  "chat.postMessage": (workspace, args) => post(workspace, args),

  "chat.postEphemeral"(workspace, args) {
    ensure(typeof args.user === "string", "user_not_in_channel");
    return { message_ts: post(workspace, args, args.user).ts };
  },

  "chat.update"(workspace, args) {
    const message = existingMessage(workspace, args);
    ensure(message.fromBot, "cant_update_message");
    ensure(!message.streaming, "streaming_state_conflict");
    ensure(String(args.text ?? "").length <= MAX_UPDATED_TEXT_CHARS, "msg_too_long");
    // chat.update has no `mrkdwn` argument.
    const content = readContent({ ...args, mrkdwn: message.format !== "plain" });
    const clearsMetadata = isFields(args.metadata) && Object.keys(args.metadata).length === 0;
    message.metadata = clearsMetadata ? undefined : (metadataOf(workspace, args) ?? message.metadata);
    // Tasks are blocks, and go with the rest.
    message.tasks = [];
    return show(workspace, message, content);
  },

  "chat.delete"(workspace, args) {
    const message = existingMessage(workspace, args);
    ensure(message.fromBot, "cant_delete_message");
    message.hidden = true;
    workspace.transcript.announceChange();
    return { channel: message.channel, ts: message.id };
  },
} satisfies Methods;
chatMethods satisfies Answers<typeof chatMethods, Results>;

export function metadataOf(workspace: Workspace, args: Given<"chat.postMessage">): Fields | undefined {
  const metadata = readMetadata(args.metadata);
  return workspace.keepsMetadata ? metadata : undefined;
}

export function existingChannel(workspace: Workspace, channel: unknown): string {
  ensure(channel !== undefined, "invalid_arguments");
  ensure(typeof channel === "string" && workspace.channels.has(channel), "channel_not_found");
  const isPublic = workspace.channels.get(channel) === "channel";
  ensure(!workspace.closed.has(channel), isPublic ? "not_in_channel" : "channel_not_found");
  return channel;
}

export function show(workspace: Workspace, message: SlackMessage, written: Content) {
  const { pings, ...content } = written;
  message.notified ??= notifiedBy(written);
  Object.assign(message, content, { buttons: choicesOf(content.blocks).map(({ label }) => label) });
  workspace.transcript.write(message, asSeen(content.text), pings);
  return { channel: message.channel, ts: message.id, message: workspace.toRaw(message) };
}

function post(workspace: Workspace, args: Given<"chat.postMessage">, visibleTo?: string) {
  const channel = existingChannel(workspace, args.channel);
  const thread = args.thread_ts ? threadRoot(workspace, channel, args.thread_ts) : undefined;
  const content = readContent(args);
  const metadata = metadataOf(workspace, args);
  return show(
    workspace,
    workspace.add({ channel, thread, metadata, ephemeral: Boolean(visibleTo), visibleTo, user: workspace.botUserId }),
    content,
  );
}

export function existingMessage(workspace: Workspace, args: Given<"chat.delete">): SlackMessage {
  const message = workspace.find(existingChannel(workspace, args.channel), args.ts);
  ensure(message, "message_not_found");
  return message;
}

export function threadRoot(workspace: Workspace, channel: string, ts: unknown): string {
  const message = workspace.find(channel, ts);
  ensure(message, "invalid_thread_ts");
  return message.thread ?? message.id;
}
