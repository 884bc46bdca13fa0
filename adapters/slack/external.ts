import { isLasting } from "../../lib/contract/errors.ts";
import type { Log } from "../../lib/contract/host.ts";
import type { Message, Written } from "../../lib/contract/message.ts";
import { type SlackMessage, toWritten } from "./content.ts";
import { type Directory, isIntegrationId, isOrganisationId, type Self } from "./directory.ts";
import type { Hurry } from "./hurry.ts";
import type { SlackPlace } from "./place.ts";

/** Where the app is installed. */
export interface Home {
  team?: string | undefined;
  enterprise?: string | undefined;
}

export interface Evidence {
  home: Home;
  /** The author's workspace or organisation, if the payload names it. */
  team?: string | undefined;
  /** Bounds a look-up. Without it, the look-up may take its time. */
  hurry?: Hurry | undefined;
  /** A failure will not be followed by another try. */
  isLastTry?: boolean | undefined;
}

export const homeOf = ({ team_id: team, enterprise_id: enterprise }: Self): Home => ({ team, enterprise });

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

/** Returns a function that marks the author of a message if they are of another organisation. In doubt they are. */
export function createMarkExternal(directory: Directory, log: Log) {
  async function isExternal({ author, workspaceId }: Message, { home, team, hurry, isLastTry }: Evidence) {
    const isOwn = (id: string) => id === workspaceId || id === home.team || id === home.enterprise;
    if (team && isOwn(team)) return false;
    // Only inside an organisation can another workspace be a sibling.
    if (team && (!home.enterprise || isOrganisationId(team))) return true;
    try {
      const lookUp = directory.originOf(author.userId);
      return !(await (hurry?.(lookUp) ?? lookUp)).teams.some(isOwn);
    } catch (error) {
      if (!isLasting(error) && !isLastTry) throw error;
      log.warn("Slack did not say which organisation a person is in, so they count as external", { error });
      return true;
    }
  }

  return async (message: Message<SlackPlace>, evidence: Evidence) =>
    (await isExternal(message, evidence)) ? asExternal(message) : message;
}

export type MarkExternal = ReturnType<typeof createMarkExternal>;
