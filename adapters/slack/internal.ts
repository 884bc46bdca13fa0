import type { Log } from "../../lib/contract/host.ts";
import type { Message } from "../../lib/contract/message.ts";
import { type Directory, isOrganisationId, teamsOf } from "./directory.ts";
import type { SlackPlace } from "./place.ts";

/** One token can serve several workspaces of an organisation, and then reads the channels of them all. */
export function createIsInWorkspace(directory: Directory) {
  return async (channelId: string, { workspaceId, author }: Message): Promise<boolean> => {
    const { channel = {} } = await directory.conversation(channelId);
    const teams = [channel.context_team_id, ...(channel.shared_team_ids ?? [])];
    const own = isOrganisationId(workspaceId) ? teamsOf(await directory.profileOf(author.userId)) : [workspaceId];
    return channel.is_global_shared === true || own.some((id) => teams.includes(id));
  };
}

export function createIsInternal(directory: Directory, log: Log) {
  return async ({ author: { userId }, channelId, workspaceId }: Message<SlackPlace>): Promise<boolean> => {
    try {
      const [user, { channel }] = await Promise.all([directory.profileOf(userId), directory.conversation(channelId)]);
      if (!user || user.is_restricted || user.is_ultra_restricted || user.is_stranger) return false;
      if (!channel || channel.is_ext_shared || channel.is_pending_ext_shared) return false;
      // `is_stranger` is not set for an outsider who shares a channel with the bot.
      return teamsOf(user).includes(workspaceId);
    } catch (error) {
      log.warn("Slack did not say whether a person and a channel are internal, so they count as external", { error });
      return false;
    }
  };
}
