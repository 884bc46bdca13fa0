import type { Address, Target } from "../../lib/contract/directory.ts";
import { isLasting, PlatformError } from "../../lib/contract/errors.ts";
import { timestamp } from "./content.ts";
import type { Rules } from "./normalise.ts";
import { isDirect, type SlackPlace, threadIdOf } from "./place.ts";
import type { Tenancy } from "./tenancy.ts";

const CONVERSATION_ID = /^[CDG]\w{1,63}$/;

const refused = (why: string) => new PlatformError(why, { kind: "forbidden" });

export function createAddress({ agentView }: Rules, tenancy: Tenancy) {
  async function onlyWorkspace(): Promise<string> {
    const [id, another] = await tenancy.candidates();
    if (!id || another)
      throw refused(id ? "Say which Slack workspace is meant." : "No workspace has installed the app.");
    return id;
  }

  return async ({ channelId: channel, threadId, workspaceId: given }: Target): Promise<Address<SlackPlace>> => {
    if (!CONVERSATION_ID.test(channel)) throw refused("Name a Slack channel or DM by its id, such as C0123ABCD.");
    if (threadId !== undefined && !timestamp.safeParse(threadId).success)
      throw refused("Name a Slack thread by the timestamp of its first message, such as 1700000000.000100.");
    const workspaceId = given ?? (await onlyWorkspace());
    // The bot can read just where it is a member, and reading needs no further scope. An outage is left to delivery.
    const page = await tenancy
      .workspace(workspaceId)
      .list({ channel, threadTs: threadId }, { limit: 1 })
      .catch((error: unknown) => {
        if (isLasting(error)) throw error;
      });
    const threadTs = page?.root?.thread_ts ?? threadId;
    const isDM = isDirect(channel);
    const ofChannel = isDM && !agentView ? channel : `${channel}:posts`;
    return {
      workspaceId,
      channelId: channel,
      threadId: threadTs ? threadIdOf(channel, threadTs, agentView) : ofChannel,
      isDM,
      inThread: Boolean(threadTs),
      place: { workspaceId, channel, threadTs },
    };
  };
}
