import { escapeSlackText } from "@chat-adapter/slack/format";
import { troubleOf, unlessCode } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import { nameOfEmoji } from "../../lib/support/emoji.ts";
import { setSession } from "./agent-view.ts";
import type { SlackApi } from "./api.ts";
import { defusePings } from "./pings.ts";
import type { SlackPlace } from "./place.ts";
import { toMrkdwn } from "./response-url.ts";
import type { Workspace } from "./workspace.ts";

export async function whisper(api: SlackApi, { place, author, inThread }: Message<SlackPlace>, markdown: string) {
  const text = defusePings(markdown);
  // Slack does not show an ephemeral message in a thread that has no replies yet.
  const thread = { thread_ts: inThread ? place.threadTs : undefined };
  const post = (content: { text: string } | { markdown_text: string }) =>
    api.call("chat.postEphemeral", { channel: place.channel, user: author.userId, ...content, ...thread });
  try {
    await post({ markdown_text: text }).catch((error: unknown) => {
      if (troubleOf(error).kind !== "rejected") throw error;
      return post({ text: escapeSlackText(text) });
    });
  } catch (error) {
    if (!place.secret) throw error;
    // Without `replace_original: false`, it would take the place of a clicked panel, for everyone.
    const privately = { response_type: "ephemeral", replace_original: false };
    await api.respond(place.secret, { ...privately, ...thread, text: toMrkdwn(text) });
  }
}

export async function react(api: SlackApi, channel: string, timestamp: string, emoji: string, isAdded: boolean) {
  const name = nameOfEmoji(emoji) ?? emoji.replace(/^:|:$/g, "");
  const [method, isDone] = isAdded
    ? (["reactions.add", "already_reacted"] as const)
    : (["reactions.remove", "no_reaction"] as const);
  await api.call(method, { channel, timestamp, name }).catch(unlessCode([isDone]));
}

/** The line that Slack shows in a thread while the bot works. An empty one ends the work. */
export async function setStatus(workspace: Workspace, place: SlackPlace, status: string): Promise<void> {
  const { channel, threadTs, isGuest } = place;
  // A thread has one status, and it belongs to the thread's own conversation.
  if (!threadTs || isGuest) return;
  const session = setSession(workspace, place, status ? "processing" : "active");
  const set = workspace.api.call("assistant.threads.setStatus", { channel_id: channel, thread_ts: threadTs, status });
  await set.finally(() => session);
}
