import { LRUCache } from "lru-cache";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import type { Log } from "../../lib/contract/host.ts";
import type { Author } from "../../lib/contract/message.ts";
import { upTo } from "../../lib/support/cache.ts";
import { lazily } from "../../lib/support/lazily.ts";
import type { Result, SlackApi } from "./api.ts";
import type { SlackMessage } from "./content.ts";

/** Someone who is taken out of a group, or made a guest, keeps their rights for this long. */
const RIGHTS_TTL_MS = 60_000;
const ORIGIN_TTL_MS = 3_600_000;
/** One configuration names the groups of all workspaces. Some have no groups, and an organisation may close some to the app. */
const NO_SUCH_GROUP = ["no_such_subteam", "plan_upgrade_required", "team_access_not_granted"];

export const isGroupId = (id: string) => /^S[A-Z\d]+$/.test(id);

export const isOrganisationId = (id: string) => id.startsWith("E");

/** An integration has a bot id and no profile. */
export const isIntegrationId = (id: string) => id.startsWith("B");

export type Self = Result<"auth.test">;

/** The ids of a person's workspaces and of their organisation. */
export const teamsOf = ({ team_id: team, enterprise_user: grid }: Result<"users.info">["user"] = {}): string[] =>
  [team, grid?.enterprise_id, ...(grid?.teams ?? [])].filter((id) => id !== undefined);

/** Keeps each answer for a short while. A failure is not kept. */
function briefly<Value extends object>(ask: (id: string) => Promise<Value>, ttl = RIGHTS_TTL_MS) {
  const cache = new LRUCache<string, Value>({ ...upTo(5000), ttl, fetchMethod: ask });
  return (id: string) => cache.forceFetch(id);
}

export type Directory = ReturnType<typeof createDirectory>;

/** Who is who in the workspace. */
export function createDirectory(api: SlackApi, log: Log) {
  const askSelf = () => api.call("auth.test", {});
  let self = lazily(askSelf);
  const profiles = briefly((user) => api.call("users.info", { user }));
  const profileOf = async (id: string) => (isIntegrationId(id) ? undefined : (await profiles(id)).user);
  const originOf = briefly(async (id) => {
    const user = await profileOf(id);
    return { isBot: user?.is_bot === true, teams: teamsOf(user) };
  }, ORIGIN_TTL_MS);

  const members = briefly(async (key) => {
    const [usergroup = "", team] = key.split(" ");
    try {
      return new Set((await api.call("usergroups.users.list", { usergroup, team_id: team })).users);
    } catch (error) {
      if (!NO_SUCH_GROUP.includes(String(codeOf(error)))) throw error;
      log.debug("A Slack user group is not in this workspace", { usergroup, team });
      return new Set<string>();
    }
  });

  /** Rejects when a group that may hold the person cannot be read, so that a list of denied groups fails closed. */
  async function isInGroup({ userId }: Author, ids: string[], workspaceId: string): Promise<boolean> {
    let keys = ids.filter(isGroupId);
    if (keys.length && isOrganisationId(workspaceId)) {
      // An organisation's token must name the workspace to look in.
      const teams = new Set(teamsOf(await profileOf(userId)).filter((id) => !isOrganisationId(id)));
      keys = keys.flatMap((group) => [...teams].map((team) => `${group} ${team}`));
    }
    const groups = await Promise.allSettled(keys.map(members));
    if (groups.some((group) => group.status === "fulfilled" && group.value.has(userId))) return true;
    for (const group of groups) if (group.status === "rejected") throw group.reason;
    return false;
  }

  return {
    self: () => self(),
    /** Asks again, and keeps the answer. */
    async checkSelf(): Promise<void> {
      const answer = await askSelf();
      self = async () => answer;
    },
    profileOf,
    originOf,
    isInGroup,
    conversation: briefly((channel) => api.call("conversations.info", { channel })),
    ownUserId: async () => (await self()).user_id,

    /** Recognises the bot's messages that name no user, as those sent through a response URL may not. */
    async isOwnUnsigned({ user, app_id: app, bot_id: bot }: SlackMessage, ownApp?: string): Promise<boolean> {
      if (user) return false;
      return app && ownApp ? app === ownApp : bot === (await self()).bot_id;
    },

    isPerson: (user: string): Promise<boolean> =>
      originOf(user).then(
        ({ isBot }) => !isBot,
        (error: unknown) => {
          if (!isLasting(error)) throw error;
          log.warn("Slack did not say whether a user is a bot, so they count as one", { user, error });
          return false;
        },
      ),

    async userName(userId: string): Promise<string | undefined> {
      const user = await profileOf(userId);
      return user?.profile?.display_name || user?.profile?.real_name || user?.name;
    },
  };
}
