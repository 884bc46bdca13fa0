import type { AppMentionEvent } from "@slack/web-api";
import { readJson } from "../../lib/support/parse.ts";
import type { MessageOptions, ObservedMessage, Sent } from "../platform/types.ts";
import { isFields, type Part, randomHex } from "../platform/values.ts";
import { hosted } from "./files.ts";
import { respondToCommand } from "./response-url.ts";
import type { SlackWebhooks } from "./webhooks.ts";
import { type ChannelType, type CommandInvocation, dmChannelOf, slackId, type Workspace } from "./workspace.ts";

const TYPE_BY_PREFIX: Record<string, ChannelType> = { D: "im", G: "group" };

/** What people do in the workspace. Text is taken as Slack would send it, so `&`, `<` and `>` are not escaped here. */
export function createSlackPeople(workspace: Workspace, webhooks: SlackWebhooks) {
  const groupDmId = slackId("C");
  const { botMention } = workspace;

  function open(channel: string, type = TYPE_BY_PREFIX[channel.charAt(0)] ?? "channel"): string {
    if (!workspace.channels.has(channel)) workspace.channels.set(channel, type);
    return channel;
  }

  function enrol(user: string, channel: string, options: MessageOptions): void {
    workspace.join(user, channel, options.roles);
    if (options.bot) workspace.bots.add(user);
    if (options.guest) workspace.guests.add(user);
    if (options.external) workspace.shared.add(channel);
  }

  function write(channel: string, words: string, options: MessageOptions, thread?: string): Sent {
    const text = options.mention ? `${botMention} ${words}`.trimEnd() : words;
    const { user: otherBotUser, ...otherBotFields } = workspace.otherBot;
    const message = workspace.add({
      id: workspace.nextTs(options.sentAt),
      channel,
      thread,
      user: options.user ?? (options.bot ? otherBotUser : workspace.userId),
      fallback: text,
      team: options.workspace,
      ...(options.files && { files: options.files.map(hosted) }),
      extra: { ...(options.bot && otherBotFields), ...(options.files && { subtype: "file_share" }), ...options.extra },
    });
    enrol(message.user, channel, options);
    workspace.transcript.write(message, text);
    // Taken now, because a redelivery repeats the message as it was before it had replies.
    const raw = workspace.toRaw(message);
    const foreign = workspace.foreignTeamOf(message.user);
    const asMention: Part<AppMentionEvent> = foreign
      ? { ...raw, team: workspace.teamId, user_team: foreign, source_team: foreign }
      : raw;
    const isMention = text.includes(botMention) && workspace.channels.get(channel) !== "im";
    const types = isMention ? (["app_mention", "message"] as const) : (["message"] as const);
    return {
      id: message.id,
      channel,
      room: workspace.roomOf(channel, thread ?? message.id),
      webhooks: ({ retry } = {}) =>
        Promise.all(
          types.map((type) => webhooks.event(type, channel, type === "message" ? raw : asMention, retry, message.team)),
        ),
      acknowledge: async () => {},
    };
  }

  function say(text: string, options: MessageOptions = {}): Sent {
    return write(open(options.channel ?? workspace.channelId), text, options);
  }

  function dm(text: string, options: MessageOptions = {}): Sent {
    return write(open(options.channel ?? dmChannelOf(options.user ?? workspace.userId), "im"), text, options);
  }

  function groupDm(text: string, options: MessageOptions = {}): Sent {
    return write(open(options.channel ?? groupDmId, "mpim"), text, options);
  }

  function reply(to: Sent | ObservedMessage, text: string, options: MessageOptions = {}): Sent {
    const command = workspace.commands.get(to.id);
    const target =
      command?.clicked ??
      (command
        ? workspace.history(to.channel).find((message) => message.fromBot && message.sentAt >= command.issuedAt)
        : workspace.find(to.channel, to.id));
    if (!target) throw new Error(`There is no message to reply to for ${to.id}`);
    return write(
      to.channel,
      text,
      { ...(target.team && { workspace: target.team }), ...options },
      target.thread ?? target.id,
    );
  }

  function command(text: string, options: MessageOptions = {}): Sent {
    const channel = open(options.channel ?? workspace.channelId);
    const user = options.user ?? workspace.userId;
    const invocation: CommandInvocation = { channel, user, issuedAt: options.sentAt ?? Date.now(), uses: 0 };
    const triggerId = `${workspace.nextTs(options.sentAt)}.${randomHex(32)}`;
    enrol(user, channel, options);
    workspace.commands.set(triggerId, invocation);
    const form = new URLSearchParams({
      team_id: workspace.foreignTeamOf(user) ?? options.workspace ?? workspace.teamId,
      ...(workspace.enterpriseId && !workspace.outsiders.has(user) && { enterprise_id: workspace.enterpriseId }),
      api_app_id: workspace.app.id,
      is_enterprise_install: String(workspace.isOrgWide),
      channel_id: channel,
      channel_name: workspace.nameOf(channel),
      user_id: user,
      user_name: user.toLowerCase(),
      command: "/ask",
      text,
      response_url: `${workspace.app.origin}/commands/${triggerId}`,
      trigger_id: triggerId,
    });
    for (const [name, value] of Object.entries(options.extra ?? {})) form.set(name, String(value));
    return {
      id: triggerId,
      channel,
      room: channel,
      webhooks: async () => [await webhooks.sign(String(form), { contentType: "application/x-www-form-urlencoded" })],
      async acknowledge(response) {
        const body = await response.clone().text();
        const json = readJson(body);
        const args = isFields(json) ? json : { text: body };
        if (response.ok && (args.text || args.blocks)) respondToCommand(workspace, invocation, args);
      },
    };
  }

  const mention = (text: string, options: MessageOptions = {}) => say(text, { ...options, mention: true });
  return { mention, say, dm, groupDm, reply, command };
}
