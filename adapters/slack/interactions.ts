import * as z from "zod";
import type { Click, Message } from "../../lib/contract/message.ts";
import { httpUrl, loose, looseList } from "../../lib/support/fields.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import { decodeText } from "./blocks.ts";
import { isPanelButton, readButtonValue } from "./body.ts";
import { slackId, timestamp, userAction } from "./content.ts";
import { groupDMNamed, isDirect, isReactionThread, type SlackPlace, threadIdOf } from "./place.ts";

export const slashCommand = z.object({
  team_id: slackId,
  enterprise_id: loose(slackId),
  is_enterprise_install: z.coerce.string().optional(),
  channel_id: slackId,
  channel_name: z.string().optional(),
  user_id: slackId,
  user_name: z.string().optional(),
  text: z.string().default(""),
  trigger_id: z.string().min(1).max(200),
  response_url: z.url({ protocol: /^https?$/ }),
});

export function normaliseCommand(command: z.infer<typeof slashCommand>): Message<SlackPlace> {
  const { channel_id: channel, user_id: userId, enterprise_id: enterprise } = command;
  const isDM = isDirect(channel);
  const workspaceId = (command.is_enterprise_install === "true" && enterprise) || command.team_id;
  return {
    ...userAction(command.trigger_id, undefined, userId),
    isTimedHere: true,
    author: { userId, name: command.user_name },
    text: decodeText(command.text),
    kind: isDM ? "dm" : "mention",
    workspaceId,
    channelId: channel,
    threadId: isDM ? channel : `${channel}:commands:${userId}`,
    isDM,
    inThread: false,
    place: { workspaceId, channel, secret: command.response_url },
  };
}

const GARBLED: Click = { requestId: "unknown", choice: "unknown" };

const interaction = z.object({
  type: z.string(),
  actions: looseList(z.object({ action_id: loose(z.string()), value: loose(z.string()), action_ts: loose(timestamp) })),
});

const press = z.object({
  trigger_id: z.string().min(1).max(200),
  response_url: loose(httpUrl),
  team: loose(z.object({ id: slackId })),
  enterprise: loose(z.object({ id: slackId })),
  is_enterprise_install: loose(z.boolean()),
  user: z.object({ id: slackId, team_id: slackId }),
  channel: loose(z.object({ name: loose(z.string()) })),
  container: z.object({ channel_id: slackId, message_ts: timestamp, thread_ts: loose(timestamp) }),
  message: loose(z.object({ user: loose(slackId), thread_ts: loose(timestamp) })),
});

/** A press on one of the bot's panels, with what it says of where the person is from. */
export function readClick(payload: unknown, agentView: boolean) {
  const { type, actions } = parsePayload(interaction, payload);
  const action = actions.find(({ action_id: id }) => isPanelButton(id));
  if (type !== "block_actions" || !action) return undefined;

  const { user, container, message: panel, team, enterprise, ...rest } = parsePayload(press, payload);
  const { channel_id: channel, message_ts: panelTs } = container;
  const rootTs = container.thread_ts ?? panel?.thread_ts ?? panelTs;
  const threadTs = rootTs === panelTs ? undefined : rootTs;
  const { click, threadId } = readButtonValue(action.value ?? "", channel) ?? {
    click: GARBLED,
    threadId: threadIdOf(channel, rootTs, agentView),
  };
  const isGuest = isReactionThread(channel, threadId) || undefined;
  const recipient = threadTs && !isGuest ? { user: user.id, team: user.team_id } : undefined;
  const workspaceId = (rest.is_enterprise_install ? enterprise : team)?.id ?? user.team_id;
  const message: Message<SlackPlace> = {
    ...userAction(rest.trigger_id, action.action_ts, user.id),
    kind: "click",
    click,
    workspaceId,
    channelId: channel,
    threadId,
    isDM: isDirect(channel),
    inThread: Boolean(threadTs),
    place: { workspaceId, channel, threadTs, botUser: panel?.user, recipient, isGuest, secret: rest.response_url },
  };
  const privateChannel = groupDMNamed(rest.channel?.name, message);
  return { message, privateChannel, team: user.team_id, home: { team: team?.id, enterprise: enterprise?.id } };
}
