import type { SlackEvent } from "@slack/web-api";
import * as z from "zod";
import type { ChannelRef } from "../../lib/contract/directory.ts";
import type { Message } from "../../lib/contract/message.ts";
import { loose, looseList } from "../../lib/support/fields.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import { setSession, welcome } from "./agent-view.ts";
import { slackId, slackMessage, timestamp } from "./content.ts";
import type { TimeLimit } from "./directory.ts";
import { markExternal, teamOf } from "./external.ts";
import { withNames } from "./names.ts";
import {
  asAuthored,
  changeEvent,
  isUnaddressedPost,
  isWritten,
  mentions,
  normaliseChange,
  normaliseMessage,
  normaliseReaction,
  reactionEvent,
} from "./normalise.ts";
import type { SlackPlace } from "./place.ts";
import type { App, Workspaces } from "./workspace.ts";

const outline = z.object({
  event: z.object({
    type: z.string(),
    subtype: z.unknown().optional(),
    hidden: z.unknown().optional(),
    bot_id: z.unknown().optional(),
    user: z.unknown().optional(),
  }),
});

const callback = z.object({
  team_id: slackId,
  api_app_id: loose(slackId),
  is_ext_shared_channel: loose(z.boolean()),
  authorizations: looseList(
    z.object({
      team_id: loose(slackId),
      enterprise_id: loose(slackId),
      user_id: loose(slackId),
      is_bot: loose(z.boolean()),
      is_enterprise_install: loose(z.boolean()),
    }),
  ),
});

const messageCallback = callback.extend({ event: slackMessage.extend({ channel: slackId }) });
const changeCallback = callback.extend({ event: changeEvent });
const reactionCallback = callback.extend({ event: reactionEvent });
const stopCallback = callback.extend({
  event: z.object({ channel: slackId, user: slackId, thread_ts: timestamp, event_ts: timestamp }),
});
const openedCallback = callback.extend({ event: z.object({ channel: slackId, tab: loose(z.string()) }) });
/** These come without `authorizations`, and for an organisation they may name no workspace. */
const revocationCallback = z.object({
  team_id: loose(slackId),
  enterprise_id: loose(slackId),
  event: z.object({ type: z.string(), tokens: loose(z.object({ bot: looseList(z.string()) })) }),
});

const groupDMCallback = callback.extend({ event: z.object({ channel: slackId }) });

/** The envelope's own `team_id` can be the author's, so the installation is read from `authorizations`. */
const workspaceOf = ({ authorizations: [first], team_id: team }: z.infer<typeof callback>) =>
  (first?.is_enterprise_install ? first.enterprise_id : first?.team_id) ?? team;

/**
 * A group DM's id looks like a channel's, and only `message` events have a `channel_type`. Any of them will do: the
 * twin of an `app_mention`, chatter, an edit, or the bot's own reply.
 */
export function groupDMOf(payload: unknown): ChannelRef | undefined {
  if (Object(payload).event?.channel_type !== "mpim") return undefined;
  const envelope = parsePayload(groupDMCallback, payload);
  return { workspaceId: workspaceOf(envelope), channelId: envelope.event.channel };
}

interface Attempt {
  inTime: TimeLimit;
  isLastTry: boolean;
}

type EventReader = (payload: unknown, attempt: Attempt) => Promise<Message<SlackPlace> | undefined>;

export function createEventReader({ rules }: App, workspaces: Workspaces): EventReader {
  const { admits } = rules;
  const hearsBots = admits.autoRespond.length > 0 || admits.bots.length > 0 || admits.autoRespondSettings;

  async function open(envelope: z.infer<typeof callback>, attempt: Attempt) {
    const { authorizations, is_ext_shared_channel: isShared } = envelope;
    const [first] = authorizations;
    const workspaceId = workspaceOf(envelope);
    const workspace = workspaces.get(workspaceId);
    const { directory } = workspace;
    const botUser = (first?.is_bot && first.user_id) || (await directory.ownUserId());
    const home = { team: first?.team_id, enterprise: first?.enterprise_id };
    const marked = (message: Message<SlackPlace>, team?: string) =>
      (isShared ?? team) ? markExternal(workspace, message, { home, team, ...attempt }) : message;
    const named = async (message: Message<SlackPlace>, team?: string) =>
      withNames(directory, await marked(message, team), attempt.inTime);
    return { workspace, directory, marked, named, context: { ...rules, workspaceId, botUser } };
  }

  const readMessage: EventReader = async (payload, attempt) => {
    const { event, ...rest } = parsePayload(messageCallback, payload);
    if (!isWritten(event)) return undefined;
    const { directory, named, context } = await open(rest, attempt);
    const where = { ...context, channel: event.channel };
    const authored = await asAuthored(directory, event, where, attempt.inTime);
    if (isUnaddressedPost(authored, where)) await admits.autoRespondSettings?.refresh();
    const message = normaliseMessage(authored, where);
    if (!message || (await directory.isOwnWithoutUser(event, rest.api_app_id))) return undefined;
    return named(message, teamOf(event));
  };

  const readChange: EventReader = async (payload, attempt) => {
    const { event, ...rest } = parsePayload(changeCallback, payload);
    const { directory, named, context } = await open(rest, attempt);
    const where = { ...context, channel: event.channel };
    const [message, before] = await Promise.all(
      [event.message, event.previous_message].map(
        (each) => each && (event.deleted_ts ? each : asAuthored(directory, each, where, attempt.inTime)),
      ),
    );
    const read = () => normaliseChange({ ...event, message, previous_message: before }, where);
    // A post that `autoRespond` has answered is not asked anew by an edit.
    if (message && mentions(message, where.botUser) && read()) await admits.autoRespondSettings?.refresh();
    const change = read();
    if (!change || change.isDeleted || !event.message) return change;
    const isOwn = await directory.isOwnWithoutUser(event.message, rest.api_app_id);
    return isOwn ? undefined : named(change, teamOf(event.message));
  };

  const readReaction: EventReader = async (payload, attempt) => {
    const { event, ...rest } = parsePayload(reactionCallback, payload);
    const { directory, marked, context } = await open(rest, attempt);
    const message = normaliseReaction(event, context);
    // The event says neither whether a bot reacted nor where they are from. One look-up tells both.
    return message && (await attempt.inTime(directory.isPerson(event.user))) ? marked(message) : undefined;
  };

  const readStop: EventReader = async (payload, attempt) => {
    const { event, ...rest } = parsePayload(stopCallback, payload);
    const { workspace, marked, context } = await open(rest, attempt);
    const asTyped = slackMessage.parse({ ...event, ts: event.event_ts, text: "stop" });
    const message = normaliseMessage(asTyped, { ...context, channel: event.channel });
    if (!message) return undefined;
    // Slack leaves the button up until the app takes it down, and there may be no turn left to do that.
    const ended = attempt.inTime(setSession(workspace, message.place, "active")).catch(() => {});
    return (await Promise.all([marked({ ...message, id: `stop-${event.event_ts}`, isStopButton: true }), ended]))[0];
  };

  const readOpening: EventReader = async (payload, { inTime }) => {
    const { event, ...rest } = parsePayload(openedCallback, payload);
    const workspaceId = workspaceOf(rest);
    if (event.tab === "messages" && (await workspaces.serves(workspaceId, inTime)))
      await inTime(welcome(workspaces.get(workspaceId), event.channel)).catch(() => {});
    return undefined;
  };

  async function revoke(payload: unknown): Promise<undefined> {
    const { team_id: team, enterprise_id: enterprise, event } = parsePayload(revocationCallback, payload);
    const isUninstalled = event.type === "app_uninstalled";
    // People's own tokens are revoked when they leave. The bot holds none of those.
    if (!isUninstalled && !event.tokens?.bot.length) return;
    for (const id of new Set([team, enterprise])) if (id) await workspaces.onRevoked?.(id, isUninstalled);
  }

  return async (payload, attempt) => {
    const { type, subtype, hidden, bot_id: botId, user } = parsePayload(outline, payload).event;
    switch (type as SlackEvent["type"] | "agent_session_stopped") {
      case "message":
      case "app_mention":
        if (subtype === "message_changed" || subtype === "message_deleted") return readChange(payload, attempt);
        return hidden || (botId && !user && !hearsBots) ? undefined : readMessage(payload, attempt);
      case "reaction_added":
      case "reaction_removed":
        return admits.reactions ? readReaction(payload, attempt) : undefined;
      case "app_home_opened":
        return rules.agentView ? readOpening(payload, attempt) : undefined;
      case "agent_session_stopped":
        return readStop(payload, attempt);
      case "app_uninstalled":
      case "tokens_revoked":
        return revoke(payload);
      default:
        return undefined;
    }
  };
}
