import * as z from "zod";
import type { Click, Message } from "../../lib/contract/message.ts";
import { httpUrl, loose, looseList } from "../../lib/support/fields.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import { slackId, timestamp, wordless } from "./content.ts";
import { isPanelButton, readButtonValue } from "./panel.ts";
import { groupDMNamed, isDirect, isReactionThread, type SlackPlace, threadIdOf } from "./place.ts";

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
    ...wordless(rest.trigger_id, action.action_ts, user.id),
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
