import { hasCode, isLasting, unlessRefused } from "../../lib/contract/errors.ts";
import type { Host, Log } from "../../lib/contract/host.ts";
import type { Author, Message } from "../../lib/contract/message.ts";
import { cached, lazily } from "../../lib/support/cache.ts";
import { within } from "../../lib/support/time.ts";
import type { Result, SlackApi } from "./api.ts";
import type { SlackMessage } from "./content.ts";
import { listMembers } from "./members.ts";
import type { SlackPlace } from "./place.ts";

/** What a look-up may take of the three seconds in which a delivery must be stored and acknowledged. */
const LOOK_UP_WITHIN_MS = 1000;

export type TimeLimit = <T>(lookUp: Promise<T>) => Promise<T>;

export const unhurried: TimeLimit = (lookUp) => lookUp;

/**
 * A look-up goes on after its time is up, so that Slack's retry finds the answer cached. The host is told of it, because
 * one that is cut off with its request would never settle for those who share it.
 */
export const lookUpLimit =
  (waitUntil?: Host["waitUntil"]): TimeLimit =>
  (lookUp) => {
    waitUntil?.(lookUp.catch(() => {}));
    return within(LOOK_UP_WITHIN_MS, "A look-up", lookUp);
  };

/** Someone who is taken out of a group, or made a guest, keeps their rights for this long. */
const RIGHTS_TTL_MS = 60_000;
const MEMBERS_TTL_MS = 600_000;
const HOUR_MS = 3_600_000;
const MEMBERS_PER_PAGE = 1000;
const MAX_MEMBER_PAGES = 20;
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

export type Directory = ReturnType<typeof createDirectory>;

/** Who is who in the workspace. */
export function createDirectory(api: SlackApi, log: Log) {
  const askSelf = () => api.call("auth.test", {});
  let self = lazily(askSelf);
  const profiles = cached((user) => api.call("users.info", { user }), RIGHTS_TTL_MS);
  const profileOf = async (id: string) => (isIntegrationId(id) ? undefined : (await profiles(id)).user);
  const originOf = cached(async (id) => {
    const user = await profileOf(id);
    const name = user?.profile?.display_name || user?.profile?.real_name || user?.name;
    return { isBot: user?.is_bot === true, teams: teamsOf(user), name };
  }, HOUR_MS);
  const conversation = cached((channel) => api.call("conversations.info", { channel }), RIGHTS_TTL_MS);

  /** A refusal is an answer too, so that it is not asked for at each mention. */
  function unnamed(error: unknown) {
    if (hasCode(error, ["missing_scope"])) log.warn("A name could not be looked up", { error });
    return unlessRefused(error);
  }
  const channelOf = cached(async (id) => {
    const { channel } = (await conversation(id).catch(unnamed)) ?? {};
    return { name: channel?.name, isPrivate: channel?.is_private !== false };
  }, HOUR_MS);
  const groupsOf = cached(async (team) => {
    const listed = await api.call("usergroups.list", team ? { team_id: team } : {}).catch(unnamed);
    return new Map(listed?.usergroups?.map(({ id, handle, name }) => [id, handle || name]));
  }, HOUR_MS);

  /** An organisation's token must name the workspace to look in. */
  const workspacesOf = async (userId: string) => [
    ...new Set(teamsOf(await profileOf(userId)).filter((id) => !isOrganisationId(id))),
  ];

  const membersOf = cached((team) => listMembers(api, team), MEMBERS_TTL_MS);

  /** The workspaces that a listing for this person must name. Any token but an organisation's needs none. */
  const teamsToList = async ({ author, workspaceId }: Pick<Message, "author" | "workspaceId">) =>
    isOrganisationId(workspaceId) ? workspacesOf(author.userId) : [""];

  const membership = cached(async (key) => {
    const [channel = "", user = ""] = key.split(" ");
    for (let cursor = "", pages = 0; pages < MAX_MEMBER_PAGES; pages++) {
      const page = await api.call("conversations.members", {
        channel,
        limit: MEMBERS_PER_PAGE,
        ...(cursor && { cursor }),
      });
      if (page.members?.includes(user)) return { isMember: true };
      cursor = page.response_metadata?.next_cursor ?? "";
      if (!cursor) break;
    }
    return { isMember: false };
  }, RIGHTS_TTL_MS);

  const members = cached(async (key) => {
    const [usergroup = "", team] = key.split(" ");
    try {
      return new Set((await api.call("usergroups.users.list", { usergroup, team_id: team })).users);
    } catch (error) {
      if (!hasCode(error, NO_SUCH_GROUP)) throw error;
      log.debug("A Slack user group is not in this workspace", { usergroup, team });
      return new Set<string>();
    }
  }, RIGHTS_TTL_MS);

  const roots = cached(async (key) => {
    const [channel = "", ts = ""] = key.split(" ");
    const page = await api.call("conversations.replies", { channel, ts, limit: 1 }).catch(unlessRefused);
    return page?.messages?.[0]?.thread_ts ?? ts;
  });

  /** Rejects when a group that may hold the person cannot be read, so that a list of denied groups fails closed. */
  async function isInGroup({ userId }: Author, ids: string[], workspaceId: string): Promise<boolean> {
    let keys = ids.filter(isGroupId);
    if (keys.length && isOrganisationId(workspaceId)) {
      const teams = await workspacesOf(userId);
      keys = keys.flatMap((group) => teams.map((team) => `${group} ${team}`));
    }
    const groups = await Promise.allSettled(keys.map(members));
    if (groups.some((group) => group.status === "fulfilled" && group.value.has(userId))) return true;
    for (const group of groups) if (group.status === "rejected") throw group.reason;
    return false;
  }

  return {
    self: () => self(),
    /** Asks again, and keeps the answer. */
    async checkSelf(): Promise<undefined> {
      const answer = await askSelf();
      self = async () => answer;
    },
    profileOf,
    originOf,
    isInGroup,
    conversation,
    channelOf,
    membersOf,
    teamsToList,
    isMember: async (userId: string, channel: string) => (await membership(`${channel} ${userId}`)).isMember,
    /** A reaction's event does not say which thread its message is in. Most get no answer, so it is looked up late. */
    async inThread(place: SlackPlace): Promise<SlackPlace> {
      if (!place.needsRoot || !place.threadTs) return place;
      return { ...place, threadTs: await roots(`${place.channel} ${place.threadTs}`), needsRoot: undefined };
    },
    ownUserId: async () => (await self()).user_id,

    /** Recognises the bot's messages that name no user, as those sent through a response URL may not. */
    async isOwnWithoutUser({ user, app_id: app, bot_id: bot }: SlackMessage, ownApp?: string): Promise<boolean> {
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

    userName: async (userId: string) => (await originOf(userId)).name,

    async groupName(id: string, asker: Pick<Message, "author" | "workspaceId">) {
      const teams = await teamsToList(asker);
      return (await Promise.all(teams.map(groupsOf))).find((groups) => groups.has(id))?.get(id);
    },
  };
}
