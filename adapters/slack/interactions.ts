import * as z from "zod";
import type { Click, Message, Quote } from "../../lib/contract/message.ts";
import { httpUrl, loose, looseList } from "../../lib/support/fields.ts";
import { parsePayload } from "../../lib/support/parse.ts";
import { decodeText } from "./blocks.ts";
import { isPanelButton, readButtonValue } from "./body.ts";
import { slackId, slackMessage, timestamp, toWritten, userAction } from "./content.ts";
import { conversationOf } from "./normalise.ts";
import { groupDMNamed, isDirect, isReactionThread, privateThreadId, type SlackPlace } from "./place.ts";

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

export const SHORTCUT = "threadline:ask";
const SHORTCUT_QUESTION = "Explain this message. If it asks something, answer that.";

const words = loose(z.string());

const outline = z.object({
  type: z.string(),
  callback_id: words,
  actions: looseList(
    z.object({
      action_id: z.string(),
      value: words,
      url: words,
      selected_option: loose(z.object({ value: words })),
      action_ts: loose(timestamp),
    }),
  ),
});

const interaction = z.object({
  trigger_id: z.string().min(1).max(200),
  response_url: loose(httpUrl),
  team: loose(z.object({ id: slackId })),
  enterprise: loose(z.object({ id: slackId })),
  is_enterprise_install: loose(z.boolean()),
  user: z.object({ id: slackId, team_id: loose(slackId) }),
  channel: loose(z.object({ name: words })),
});

const press = z.object({
  container: z.object({
    channel_id: slackId,
    message_ts: timestamp,
    thread_ts: loose(timestamp),
    is_ephemeral: loose(z.boolean()),
  }),
  message: loose(z.object({ user: loose(slackId), thread_ts: loose(timestamp) })),
});

const shortcut = z.object({ action_ts: loose(timestamp), channel: z.object({ id: slackId }), message: slackMessage });

/** Who acted, and where. */
interface Actor {
  triggerId: string;
  secret: string | undefined;
  workspaceId: string;
  recipient: { user: string; team: string };
  agentView: boolean;
}

/** Moves an exchange out of its thread, into a conversation that only its author sees. */
export function inPrivate(message: Message<SlackPlace>): Message<SlackPlace> {
  const { workspaceId, channel, botUser, secret, clicked } = message.place;
  return {
    ...message,
    threadId: privateThreadId(channel, message.author.userId),
    inThread: false,
    place: { workspaceId, channel, botUser, secret, clicked, viaResponseUrl: true, isPrivate: true },
  };
}

type Pressed = z.infer<typeof outline>["actions"][number];

function readPress(payload: unknown, action: Pressed, actor: Actor): Message<SlackPlace> {
  const { triggerId, secret, workspaceId, recipient, agentView } = actor;
  const { container, message: card } = parsePayload(press, payload);
  const { channel_id: channel, message_ts: cardTs } = container;
  const rootTs = container.thread_ts ?? card?.thread_ts ?? cardTs;
  const here = conversationOf(
    { ts: cardTs, thread_ts: rootTs },
    { workspaceId, channel, botUser: card?.user, agentView },
  );
  const pressed = { ...userAction(triggerId, action.action_ts, recipient.user), ...here, kind: "click" as const };
  if (!isPanelButton(action.action_id)) {
    const value = action.value ?? action.selected_option?.value;
    const place = { ...here.place, recipient: here.place.threadTs ? recipient : undefined, secret };
    return { ...pressed, action: { actionId: action.action_id, value, messageId: cardTs }, place };
  }
  const { click, threadId } = readButtonValue(action.value ?? "", channel) ?? {
    click: GARBLED,
    threadId: here.threadId,
  };
  if (threadId.startsWith(privateThreadId(channel, ""))) {
    // Whatever the button says, it reaches only the conversation of whoever pressed it.
    return inPrivate({ ...pressed, click, place: { ...here.place, secret, clicked: click.requestId } });
  }
  const isGuest = isReactionThread(channel, threadId) || undefined;
  const place = {
    ...{ ...here.place, isGuest, secret, clicked: click.requestId },
    // The answer goes on where its card is.
    threadTs: here.inThread ? rootTs : undefined,
    recipient: here.inThread && !isGuest ? recipient : undefined,
  };
  return { ...pressed, click, threadId, place };
}

/** As if the person had mentioned the bot under the message. The payload holds it, as the bot may not be able to read it. */
function readShortcut(payload: unknown, actor: Actor): Message<SlackPlace> {
  const { triggerId, secret, workspaceId, recipient, agentView } = actor;
  const { action_ts: at, channel, message } = parsePayload(shortcut, payload);
  const here = conversationOf(message, { workspaceId, channel: channel.id, agentView });
  const { id, author, text, attachments, quotes } = toWritten(message, undefined);
  const fileIds = attachments.map((file) => file.id);
  // All of it is withheld, or forgotten, as one.
  const whose = { source: { ...author, fileIds }, original: { id, fileIds } };
  const quoted: Quote[] = [
    { kind: "reply", author: author.name, text: text || "[no text]", ...whose },
    ...quotes.map((quote) => ({
      ...quote,
      source: quote.source ?? whose.source,
      original: quote.original ?? whose.original,
    })),
  ];
  return {
    ...userAction(triggerId, at, recipient.user),
    ...here,
    kind: here.isDM ? "dm" : "mention",
    text: SHORTCUT_QUESTION,
    attachments,
    quotes: quoted,
    place: { ...here.place, recipient: here.place.threadTs ? recipient : undefined, secret },
  };
}

/** A press on a card or the use of the shortcut, with what it says of where the person is from. */
export function readInteraction(payload: unknown, agentView: boolean) {
  const { type, callback_id: callbackId, actions } = parsePayload(outline, payload);
  // A link button only opens its link.
  const action = type === "block_actions" ? actions.find(({ url }) => !url) : undefined;
  if (!action && !(type === "message_action" && callbackId === SHORTCUT)) return undefined;

  const { user, team, enterprise, channel, ...rest } = parsePayload(interaction, payload);
  const userTeam = parsePayload(slackId, user.team_id ?? team?.id ?? enterprise?.id);
  const workspaceId = (rest.is_enterprise_install ? enterprise : team)?.id ?? userTeam;
  const recipient = { user: user.id, team: userTeam };
  const actor = { triggerId: rest.trigger_id, secret: rest.response_url, workspaceId, recipient, agentView };
  const message = action ? readPress(payload, action, actor) : readShortcut(payload, actor);
  const privateChannel = groupDMNamed(channel?.name, message);
  return { message, privateChannel, team: user.team_id, home: { team: team?.id, enterprise: enterprise?.id } };
}
