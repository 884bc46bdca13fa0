import type { Answers } from "../platform/values.ts";
import {
  existingChannel,
  existingMessage,
  type Given,
  type Methods,
  type Results,
  threadRoot,
} from "./chat-methods.ts";
import { ensure } from "./errors.ts";
import type { Workspace } from "./workspace.ts";

const STATUS_LIFETIME_MS = 120_000;
const MAX_TITLE_CHARS = 200;
const MAX_PROMPTS = 4;

/** The methods that show something other than a message. */
export const signalMethods = {
  "assistant.threads.setStatus"(workspace, args) {
    const channel = existingChannel(workspace, args.channel_id);
    const room = workspace.roomOf(channel, threadRoot(workspace, channel, args.thread_ts));
    ensure(typeof args.status === "string", "invalid_arguments");
    workspace.transcript.setTyping(room, args.status ? STATUS_LIFETIME_MS : 0, args.status);
    return {};
  },

  "agents.sessions.setStatus"(workspace, args) {
    ensure(workspace.isAgent, "not_authorized");
    const channel = existingChannel(workspace, args.channel_id);
    ensure(["processing", "active", "suspended", "closed"].includes(String(args.status)), "invalid_status");
    workspace.sessions.set(`${channel}:${threadRoot(workspace, channel, args.thread_ts)}`, String(args.status));
    return {};
  },

  "agents.sessions.rename"(workspace, args) {
    const key = `${args.channel_id}:${args.thread_ts}`;
    ensure(workspace.sessions.has(key), "session_not_found");
    return setTitle(workspace, args);
  },

  "assistant.threads.setTitle": (workspace, args) => setTitle(workspace, args),

  "assistant.threads.setSuggestedPrompts"(workspace, { channel_id: channel, prompts }) {
    existingChannel(workspace, channel);
    ensure(workspace.isAgent, "not_authorized");
    ensure(Array.isArray(prompts) && prompts.length <= MAX_PROMPTS, "invalid_arguments");
    return {};
  },

  "reactions.add": (workspace, args) => react(workspace, args, true),
  "reactions.remove": (workspace, args) => react(workspace, args, false),
} satisfies Methods;
signalMethods satisfies Answers<typeof signalMethods, Results>;

function setTitle(
  workspace: Workspace,
  { channel_id: channel, thread_ts: ts, title }: Given<"agents.sessions.rename">,
) {
  ensure(workspace.isAgent, "not_authorized");
  ensure(typeof title === "string" && title && title.length <= MAX_TITLE_CHARS, "invalid_arguments");
  workspace.titles.set(`${channel}:${threadRoot(workspace, existingChannel(workspace, channel), ts)}`, title);
  return {};
}

function react(workspace: Workspace, { channel, timestamp, name }: Given<"reactions.add">, isAdded: boolean) {
  const message = existingMessage(workspace, { channel, ts: timestamp });
  ensure(typeof name === "string" && /^[\w+'-]+(::skin-tone-\d)?$/.test(name), "invalid_name");
  const hasChanged = workspace.transcript.setReaction(message, name, workspace.botUserId, isAdded);
  ensure(hasChanged, isAdded ? "already_reacted" : "no_reaction");
  return {};
}
