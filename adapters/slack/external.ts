import { isLasting } from "../../lib/contract/errors.ts";
import type { Message, Written } from "../../lib/contract/message.ts";
import { triggerOf } from "../../lib/contract/trigger.ts";
import type { Result } from "./api.ts";
import { type SlackMessage, toWritten } from "./content.ts";
import { type Directory, isIntegrationId, isOrganisationId, type Self, type TimeLimit, teamsOf } from "./directory.ts";
import type { SlackPlace } from "./place.ts";
import type { Workspace } from "./workspace.ts";

export interface OriginHints {
  /** Where the app is installed. */
  home: { team?: string | undefined; enterprise?: string | undefined };
  /** The author's workspace or organisation, if the payload names it. */
  team?: string | undefined;
  /** Bounds a look-up. Without it, the look-up may take its time. */
  inTime?: TimeLimit | undefined;
  /** A failure will not be followed by another try. */
  isLastTry?: boolean | undefined;
}

export const homeOf = ({ team_id: team, enterprise_id: enterprise }: Self) => ({ team, enterprise });

/** In `app_mention`, `team` can be the installation's while `user_team` is the author's. */
export const teamOf = (message: SlackMessage) => message.user_team ?? message.team;

export const asExternal = (message: Message<SlackPlace>): Message<SlackPlace> => ({
  ...message,
  author: { ...message.author, isExternal: true },
});

/** A message from a listing. Where it names the bot's own workspace, its author needs no look-up. */
export function asListed(message: SlackMessage, botUser: string | undefined, workspaceId: string): Written {
  const written = toWritten(message, botUser);
  if (teamOf(message) === workspaceId) written.author.isExternal = false;
  return written;
}

export async function originOf(directory: Directory, userId: string, workspaceId: string) {
  if (isIntegrationId(userId)) return { isBot: true, isExternal: false };
  const [{ isBot, teams }, self] = await Promise.all([directory.originOf(userId), directory.self()]);
  return { isBot, isExternal: !teams.some((id) => [workspaceId, self.team_id, self.enterprise_id].includes(id)) };
}

/** Marks the author of a message if they are of another organisation. In doubt they are. */
export async function markExternal({ directory, log }: Workspace, message: Message<SlackPlace>, hints: OriginHints) {
  const { home, team, inTime, isLastTry } = hints;
  const isOwn = (id: string) => id === message.workspaceId || id === home.team || id === home.enterprise;
  if (team && isOwn(team)) return message;
  // Only inside an organisation can another workspace be a sibling.
  if (team && (!home.enterprise || isOrganisationId(team))) return asExternal(message);
  try {
    const lookUp = directory.originOf(message.author.userId);
    if ((await (inTime?.(lookUp) ?? lookUp)).teams.some(isOwn)) return message;
  } catch (error) {
    if (!isLasting(error) && !isLastTry) throw error;
    log.warn("Slack did not say which organisation a person is in, so they count as external", { error });
  }
  return asExternal(message);
}

type Asker = Pick<Message, "author" | "workspaceId">;

/** One token can serve several workspaces of an organisation, and then reads the channels of them all. */
export async function isInWorkspace(directory: Directory, channelId: string, { workspaceId, author }: Asker) {
  const { channel = {} } = await directory.conversation(channelId);
  const teams = [channel.context_team_id, ...(channel.shared_team_ids ?? [])];
  const own = isOrganisationId(workspaceId) ? teamsOf(await directory.profileOf(author.userId)) : [workspaceId];
  return channel.is_global_shared === true || own.some((id) => teams.includes(id));
}

const isFullMember = (user: Result<"users.info">["user"]) =>
  user && !user.is_restricted && !user.is_ultra_restricted && !user.is_stranger;

/** Whether Slack lets a person read a channel: as its member, or as a full member of a public one's workspace. */
export async function mayRead(directory: Directory, channelId: string, asker: Asker): Promise<boolean> {
  const { userId } = asker.author;
  const [user, { channel }] = await Promise.all([directory.profileOf(userId), directory.conversation(channelId)]);
  const isOpen = channel?.is_private === false && isFullMember(user) && teamsOf(user).includes(asker.workspaceId);
  return (isOpen && (await isInWorkspace(directory, channelId, asker))) || directory.isMember(userId, channelId);
}

export async function isInternal({ directory, log }: Workspace, { author, channelId, workspaceId }: Message) {
  // A trigger is the operator's own, and has no profile. What counts is who reads its channel.
  const isTrigger = Boolean(triggerOf(author));
  try {
    const [user, { channel }] = await Promise.all([
      isTrigger ? undefined : directory.profileOf(author.userId),
      directory.conversation(channelId),
    ]);
    if (!channel || channel.is_ext_shared || channel.is_pending_ext_shared) return false;
    // `is_stranger` is not set for an outsider who shares a channel with the bot.
    return isTrigger || Boolean(isFullMember(user) && teamsOf(user).includes(workspaceId));
  } catch (error) {
    log.warn("Slack did not say whether a person and a channel are internal, so they count as external", { error });
    return false;
  }
}
