import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import type { Inspection } from "../../lib/contract/history.ts";
import { INSTALL_IT, isDeadToken } from "./api.ts";
import type { SlackMessage } from "./content.ts";
import { homeOf, markExternal, teamOf } from "./external.ts";
import { list } from "./history.ts";
import type { Link } from "./locate.ts";
import { asAuthored, type Context, isHeard, isWritten, normaliseMessage } from "./normalise.ts";
import type { Workspaces } from "./workspace.ts";

const DELETED = "The message was deleted, or the link is wrong.";
const OWN = "The bot wrote this message itself.";

function whyIgnored(message: SlackMessage, { admits, botUser }: Context): string {
  const { subtype, user, bot_id: botId } = message;
  if (subtype === "tombstone") return DELETED;
  if (user === botUser) return OWN;
  if (!isWritten(message)) {
    return subtype
      ? `It has the subtype ${subtype}, which is a notice of Slack's and not a person's message.`
      : "It is a notice of Slack's, and not a person's message.";
  }
  if (!isHeard(message, admits)) return `Another bot wrote it. To let that bot in, add ${botId ?? user} to allowBots.`;
  return "It does not mention the bot, and is neither in a thread nor in a DM. Mention the bot, or add the channel to autoRespond.";
}

function whyUnread(error: unknown): string {
  const { message } = error as Error;
  if (!isLasting(error)) return `Slack could not be asked about the message just now (${message}). Try again.`;
  if (isDeadToken(error)) return `Slack refuses the bot's token (${codeOf(error)}). Install the app again.`;
  switch (codeOf(error)) {
    case "thread_not_found":
    case "message_not_found":
      return DELETED;
    case "not_in_channel":
      return "The bot is not in this channel, so Slack sends it nothing from there. Add it with /invite.";
    case "missing_scope":
      return `A scope is missing, so the bot can neither read nor follow this conversation. ${message}. Add it, and install the app again.`;
    default:
      return `Slack does not let the bot read the message. ${message}.`;
  }
}

function whyUninstalled({ team, hostname }: Link, { hasOneToken }: Workspaces): string {
  const fix = hasOneToken
    ? "SLACK_BOT_TOKEN serves one other workspace. To serve several, set SLACK_CLIENT_ID in its place."
    : INSTALL_IT;
  return `The workspace ${team ?? hostname} has not installed the app, so Slack sends nothing from there. ${fix}`;
}

/** Slack answers alike for a private channel and for one in another workspace, so the link must tell them apart. */
async function whyNotFound(workspaceId: string, link: Link, workspaces: Workspaces): Promise<string> {
  const { url, team_id: team, enterprise_id: organisation } = await workspaces.get(workspaceId).directory.self();
  const isOwn = link.team ? link.team === team : link.hostname === URL.parse(url)?.hostname;
  if (isOwn) return "The bot is not in this channel, which is private. Add it with /invite.";
  // An organisation's links can bear its own name, or that of any of its workspaces.
  return organisation
    ? `If the channel is private, add the bot with /invite. Otherwise: ${whyUninstalled(link, workspaces)}`
    : whyUninstalled(link, workspaces);
}

async function inspectIn(workspaceId: string, { channel, threadTs, ts }: Link, workspaces: Workspaces) {
  const workspace = workspaces.get(workspaceId);
  const { api, directory, rules } = workspace;
  const [{ root, replies }, self] = await Promise.all([
    list(api, { channel, threadTs }, { oldest: ts, latest: ts, inclusive: true }),
    directory.self(),
  ]);
  const found = [root, ...replies].find((each) => each?.ts === ts);
  if (!found) return { why: DELETED };
  if (found.bot_id && (await directory.isOwnWithoutUser(found))) return { why: OWN };
  const context = { ...rules, workspaceId, channel, botUser: self.user_id };
  // It is judged by its present words, as if it had just been sent.
  const authored = await asAuthored(directory, { ...found, edited: undefined }, context);
  const message = normaliseMessage(authored, context);
  if (!message) return { why: whyIgnored(authored, context) };
  return { message: await markExternal(workspace, message, { home: homeOf(self), team: teamOf(found) }) };
}

/** Reads a linked message, and puts it through the rules that a webhook's goes through. It never rejects. */
export async function inspect(link: Link, workspaces: Workspaces): Promise<Inspection> {
  const ids = { workspaceId: link.team ?? "", channelId: link.channel, messageId: link.ts };
  let why = whyUninstalled(link, workspaces);
  try {
    for (const workspaceId of await workspaces.candidates(link)) {
      ids.workspaceId = workspaceId;
      try {
        return { ...ids, ...(await inspectIn(workspaceId, link, workspaces)) };
      } catch (error) {
        if (codeOf(error) !== "channel_not_found") throw error;
        why = await whyNotFound(workspaceId, link, workspaces);
      }
    }
  } catch (error) {
    return { ...ids, why: whyUnread(error), isUnread: !isLasting(error) || isDeadToken(error) };
  }
  return { ...ids, why };
}
