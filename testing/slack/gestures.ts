import type { ReactionAddedEvent, SlackEvent } from "@slack/web-api";
import { SHORTCUT } from "../../adapters/slack/interactions.ts";
import type { ClickOptions, ObservedMessage, ReactOptions, Sent } from "../platform/types.ts";
import { type Fields, isFields, type Part, randomHex } from "../platform/values.ts";
import { choicesOf, feedbackButtonsOf } from "./content.ts";
import type { SlackWebhooks } from "./webhooks.ts";
import type { Workspace } from "./workspace.ts";

/** What people do without writing. */
export function createSlackGestures(workspace: Workspace, webhooks: SlackWebhooks) {
  const { transcript } = workspace;
  const entryOf = ({ channel, id }: Sent | ObservedMessage) =>
    transcript.entries.find((entry) => entry.channel === channel && entry.id === id);

  function rootOf(where: Sent | ObservedMessage): string {
    const message = entryOf(where) ?? workspace.commands.get(where.id)?.clicked;
    if (!message) throw new Error(`There is no message for ${where.id}`);
    return message.thread ?? message.id;
  }

  const teamOf = (channel: string, root: string) => workspace.find(channel, root)?.team ?? workspace.teamId;

  function announce(
    type: SlackEvent["type"] | "agent_session_stopped",
    channel: string,
    root: string,
    fields: Fields,
  ): Sent {
    const id = workspace.nextTs();
    return {
      id,
      channel,
      room: workspace.roomOf(channel, root),
      webhooks: async ({ retry } = {}) => [
        await webhooks.event(type, channel, { ...fields, event_ts: id }, retry, teamOf(channel, root)),
      ],
      acknowledge: async () => {},
    };
  }

  /** What is done to a message and comes with a response URL. */
  function interact(message: ObservedMessage, options: ClickOptions, fieldsAt: (actionTs: string) => Fields): Sent {
    const { channel, thread, ephemeral } = message;
    const { user = workspace.userId } = options;
    const teamId = teamOf(channel, thread ?? message.id);
    const actionTs = workspace.nextTs();
    const id = `${actionTs}.${randomHex(32)}`;
    workspace.join(user, channel, options.roles);
    workspace.commands.set(id, { channel, user, clicked: entryOf(message), issuedAt: Date.now(), uses: 0 });
    const payload = JSON.stringify({
      api_app_id: workspace.app.id,
      team: workspace.isOrgWide ? null : { id: teamId },
      enterprise: workspace.enterpriseId ? { id: workspace.enterpriseId } : null,
      is_enterprise_install: workspace.isOrgWide,
      user: { id: user, username: user.toLowerCase(), team_id: workspace.foreignTeamOf(user) ?? teamId },
      channel: { id: channel, name: workspace.nameOf(channel) },
      message: ephemeral ? undefined : message.raw,
      trigger_id: id,
      response_url: `${workspace.app.origin}/commands/${id}`,
      ...fieldsAt(actionTs),
    });
    const form = String(new URLSearchParams({ payload }));
    return {
      id,
      channel,
      room: thread ? workspace.roomOf(channel, thread) : channel,
      webhooks: async () => [await webhooks.sign(form, { contentType: "application/x-www-form-urlencoded" })],
      // Slack ignores the body of the acknowledgement.
      acknowledge: async () => {},
    };
  }

  function click(message: ObservedMessage, label: string, options: ClickOptions = {}): Sent {
    const action = choicesOf(message.raw.blocks).find((each) => each.label === label)?.action;
    if (!action) throw new Error(`The message has no button "${label}". It has: ${message.buttons.join(", ")}`);
    return press(message, action, options);
  }

  function rate(message: ObservedMessage, verdict: "good" | "bad", options: ClickOptions = {}): Sent {
    const { type, action_id, ...buttons } = feedbackButtonsOf(message.raw.blocks) ?? {};
    const button = buttons[verdict === "good" ? "positive_button" : "negative_button"];
    if (!isFields(button)) throw new Error("The message has no feedback buttons.");
    return press(message, { type, action_id, text: button.text, value: button.value }, options);
  }

  function press(message: ObservedMessage, action: Fields, options: ClickOptions): Sent {
    const { id, channel, thread, ephemeral } = message;
    return interact(message, options, (actionTs) => ({
      type: "block_actions",
      container: { type: "message", channel_id: channel, message_ts: id, thread_ts: thread, is_ephemeral: ephemeral },
      actions: [{ ...action, value: options.value ?? action.value, action_ts: actionTs }],
    }));
  }

  function askAbout(about: Sent | ObservedMessage, options: ClickOptions = {}): Sent {
    const message = transcript
      .observers()
      .messages()
      .find(({ id, channel }) => id === about.id && channel === about.channel);
    if (!message) throw new Error(`There is no message to ask about for ${about.id}`);
    const fields = { type: "message_action", callback_id: SHORTCUT, message_ts: message.id };
    const sent = interact(message, options, (actionTs) => ({ ...fields, action_ts: actionTs }));
    return { ...sent, room: workspace.roomOf(message.channel, rootOf(about)) };
  }

  const openDm = () =>
    announce("app_home_opened", workspace.dmChannelId, "", { user: workspace.userId, tab: "messages" });

  function react(to: Sent | ObservedMessage, emoji: string, options: ReactOptions = {}): Sent {
    const { user = workspace.userId, remove = false } = options;
    const message = entryOf(to);
    if (!message) throw new Error(`There is no message to react to for ${to.id}`);
    workspace.join(user, to.channel);
    transcript.setReaction(message, emoji, user, !remove);
    const item = { type: "message", channel: to.channel, ts: to.id } as const;
    const fields = { user, reaction: emoji, item, item_user: message.user } satisfies Part<ReactionAddedEvent>;
    return announce(remove ? "reaction_removed" : "reaction_added", to.channel, rootOf(to), fields);
  }

  function pressStop(where: Sent): Sent {
    const { channel } = where;
    const root = rootOf(where);
    const streams = workspace.history(channel).filter((message) => message.thread === root && message.streaming);
    for (const message of streams) Object.assign(message, { streaming: false, stoppedByUser: true });
    transcript.announceChange();
    const fields = {
      channel,
      thread_ts: root,
      user: workspace.userId,
      streaming_message_ts: streams.map(({ id }) => id),
    };
    return announce("agent_session_stopped", channel, root, fields);
  }

  const sessionStatus = (where: Sent) => workspace.sessions.get(`${where.channel}:${rootOf(where)}`);
  const titleOf = (where: Sent) => workspace.titles.get(`${where.channel}:${rootOf(where)}`);
  return { click, rate, askAbout, openDm, react, pressStop, sessionStatus, titleOf };
}
