import type { MessageChangedEvent, MessageDeletedEvent } from "@slack/web-api";
import type { ObservedMessage, Sent } from "../platform/types.ts";
import type { Fields, Part } from "../platform/values.ts";
import type { SlackWebhooks } from "./webhooks.ts";
import type { SlackMessage, Workspace } from "./workspace.ts";

const TOMBSTONE = { subtype: "tombstone", user: "USLACKBOT", bot_id: undefined, app_id: undefined, hidden: true };

/** What people do to a message that is already there. */
export function createSlackChanges(workspace: Workspace, webhooks: SlackWebhooks) {
  const { transcript, botMention } = workspace;

  function existing({ channel, id }: Sent | ObservedMessage): SlackMessage {
    const message = workspace.find(channel, id);
    if (!message) throw new Error(`There is no message for ${id}`);
    return message;
  }

  function announce(
    { id, channel, thread, team }: SlackMessage,
    fields: Part<MessageChangedEvent | MessageDeletedEvent>,
    mention?: Fields,
  ): Sent {
    const change = { ...fields, hidden: true, ts: workspace.nextTs() };
    return {
      id,
      channel,
      room: workspace.roomOf(channel, thread ?? id),
      webhooks: ({ retry } = {}) =>
        Promise.all([
          ...(mention ? [webhooks.event("app_mention", channel, mention, retry, team)] : []),
          webhooks.event("message", channel, change, retry, team),
        ]),
      acknowledge: async () => {},
    };
  }

  function change(message: SlackMessage, text: string, extra: Fields): Sent {
    const before = workspace.toRaw(message);
    const addsMention = text.includes(botMention) && !message.fallback.includes(botMention);
    Object.assign(message, { fallback: text, extra: { ...message.extra, ...extra } });
    transcript.write(message, text);
    const after = workspace.toRaw(message);
    const mention = addsMention && workspace.channels.get(message.channel) !== "im" ? after : undefined;
    return announce(message, { subtype: "message_changed", message: after, previous_message: before }, mention);
  }

  function edit(sent: Sent, text: string, options: { mention?: boolean } = {}): Sent {
    const message = existing(sent);
    const edited = { user: message.user, ts: workspace.nextTs() };
    return change(message, options.mention ? `${botMention} ${text}`.trimEnd() : text, { edited });
  }

  function remove(what: Sent | ObservedMessage): Sent {
    const message = existing(what);
    const before = workspace.toRaw(message);
    // A root with replies leaves a tombstone, which is announced as a change.
    if (before.reply_count) {
      const emptied = { files: undefined, blocks: undefined, attachments: undefined, edited: undefined };
      const sent = change(message, "This message was deleted.", { ...TOMBSTONE, ...emptied });
      message.files = [];
      return sent;
    }
    message.hidden = true;
    transcript.announceChange();
    return announce(message, { subtype: "message_deleted", deleted_ts: message.id, previous_message: before });
  }

  function linkTo(sent: Sent | ObservedMessage): string {
    const { channel, id, thread } = existing(sent);
    const query = thread ? `?thread_ts=${thread}&cid=${channel}` : "";
    return `${workspace.url}archives/${channel}/p${id.replace(".", "")}${query}`;
  }

  return { edit, remove, linkTo };
}
