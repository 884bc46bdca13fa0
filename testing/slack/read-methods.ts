import type { Answers, Fields } from "../platform/values.ts";
import { existingChannel, type Given, type Methods, type Results } from "./chat-methods.ts";
import { isTrue } from "./content.ts";
import { ensure } from "./errors.ts";
import type { SlackMessage, Workspace } from "./workspace.ts";

const MAX_PAGE_SIZE = 1_000;
const MAX_HISTORY_LIMIT = 999;

/** The methods that read. As in Slack, they do not look at a JSON body. */
export const readMethods = {
  "auth.test": ({ url, name, teamId, enterpriseId, isOrgWide, botUserId, botId }) => ({
    url: isOrgWide ? "https://organisation.enterprise.slack.com/" : url,
    team: name,
    team_id: isOrgWide ? enterpriseId : teamId,
    enterprise_id: enterpriseId,
    user: "threadline",
    user_id: botUserId,
    bot_id: botId,
    is_enterprise_install: isOrgWide,
  }),

  "bots.info"({ app, botId, botUserId }, { bot }) {
    ensure(bot === botId, "bot_not_found");
    return { bot: { id: botId, name: "Threadline", deleted: false, app_id: app.id, user_id: botUserId } };
  },

  "users.info"(workspace, { user: id }) {
    ensure(typeof id === "string" && /^[UW]\w+$/.test(id), "user_not_found");
    return { user: userOf(workspace, id) };
  },

  "users.list"(workspace, { team_id: team }) {
    ensure(team || !workspace.isOrgWide, "missing_argument");
    const seen = [...workspace.members.values()].flatMap((members) => [...members]);
    const ids = new Set([workspace.userId, workspace.botUserId, ...seen, ...workspace.profiles.keys()]);
    const members = [...ids].map((id) => userOf(workspace, id));
    return { members: members.filter((member) => member.team_id === (team ?? workspace.teamId)) };
  },

  "users.conversations"(workspace, { team_id: team, types = "public_channel" }) {
    ensure(team || !workspace.isOrgWide, "missing_argument");
    const kinds = { channel: "public_channel", group: "private_channel", im: "im", mpim: "mpim" };
    const wanted = String(types).split(",");
    const joined = [...workspace.channels].filter(
      ([id, type]) => wanted.includes(kinds[type]) && !workspace.closed.has(id),
    );
    return { channels: joined.map(([id]) => channelOf(workspace, id)) };
  },

  "conversations.info": (workspace, args) => ({
    channel: channelOf(workspace, existingChannel(workspace, args.channel)),
  }),

  "conversations.members": (workspace, { channel }) => ({
    members: [workspace.botUserId, ...(workspace.members.get(existingChannel(workspace, channel)) ?? [])],
  }),

  "usergroups.list"(workspace, { team_id: team }) {
    ensure(team || !workspace.isOrgWide, "missing_argument");
    return { usergroups: [...workspace.groups.keys()].map((id) => ({ id, handle: `team-${id.toLowerCase()}` })) };
  },

  "files.info"(workspace, args) {
    const file = workspace.file(args.file);
    ensure(file, "file_not_found");
    return { file: workspace.toRawFile(file) };
  },

  "usergroups.users.list"(workspace, { usergroup, team_id: team }) {
    ensure(team || !workspace.isOrgWide, "missing_argument");
    const members = workspace.groups.get(String(usergroup));
    ensure(members, "no_such_subteam");
    return { users: [...members] };
  },

  "conversations.history"(workspace, args) {
    ensure(Number(args.limit ?? 0) <= MAX_HISTORY_LIMIT, "invalid_arguments");
    const topLevel = workspace
      .history(existingChannel(workspace, args.channel))
      .filter((message) => !message.thread || message.extra?.subtype === "thread_broadcast");
    return paginate(workspace, topLevel.reverse(), { limit: 100, ...args });
  },

  "conversations.replies"(workspace, args) {
    const channel = existingChannel(workspace, args.channel);
    ensure(args.ts, "invalid_arguments");
    const root = workspace.find(channel, args.ts);
    ensure(root, "thread_not_found");
    // Asked for a reply, Slack returns that one alone.
    if (root.thread) return { messages: [toListed(workspace, root, args)], has_more: false };
    const replies = workspace.history(channel).filter((message) => message.thread === root.id);
    const fromEnd = workspace.listsNewestReplies && !Number(args.oldest);
    const page = paginate(workspace, fromEnd ? replies.reverse() : replies, { limit: MAX_PAGE_SIZE, ...args });
    if (fromEnd) page.messages.reverse();
    // Slack puts the root on every page, whatever range was asked for.
    return { ...page, messages: [toListed(workspace, root, args), ...page.messages] };
  },
} satisfies Methods;
readMethods satisfies Answers<typeof readMethods, Results>;

function userOf(workspace: Workspace, id: string) {
  const { userId, botUserId, otherBot, teamId } = workspace;
  const name = { [userId]: "You", [botUserId]: "Threadline", [otherBot.user]: "Other bot" }[id] ?? `Teammate ${id}`;
  // Someone belongs to the workspace in which they last wrote.
  const home = workspace.transcript.entries.findLast((entry) => entry.user === id)?.team ?? teamId;
  const team = workspace.foreignTeamOf(id) ?? home;
  const organisation = workspace.outsiders.has(id) ? undefined : workspace.enterpriseId;
  return {
    id,
    name: id.toLowerCase(),
    real_name: name,
    is_bot: workspace.bots.has(id),
    tz: workspace.timeZones.get(id) ?? "America/New_York",
    profile: { display_name: name, real_name: name, ...workspace.profiles.get(id) },
    team_id: team,
    enterprise_user: organisation ? { enterprise_id: organisation, teams: [team] } : undefined,
    is_restricted: workspace.guests.has(id),
  };
}

function channelOf(workspace: Workspace, id: string) {
  const type = workspace.channels.get(id);
  const isShared = workspace.shared.has(id);
  // A channel belongs to the workspace in which it was first written to.
  const team = workspace.history(id)[0]?.team ?? workspace.teamId;
  return {
    id,
    name: type === "im" ? undefined : workspace.nameOf(id),
    ...{ is_im: type === "im", is_mpim: type === "mpim", is_private: type !== "channel" },
    ...{ is_shared: isShared, is_ext_shared: isShared, is_pending_ext_shared: false },
    context_team_id: team,
    shared_team_ids: [team],
  };
}

function paginate(workspace: Workspace, messages: SlackMessage[], args: Given<"conversations.history">) {
  const oldest = Number(args.oldest || 0);
  const latest = Number(args.latest || Number.POSITIVE_INFINITY);
  ensure(!Number.isNaN(oldest), "invalid_ts_oldest");
  ensure(!Number.isNaN(latest), "invalid_ts_latest");
  const inRange = messages.filter(({ id }) => {
    const ts = Number(id);
    return isTrue(args.inclusive) ? ts >= oldest && ts <= latest : ts > oldest && ts < latest;
  });
  const start = args.cursor ? inRange.findIndex((message) => cursorAt(message) === args.cursor) : 0;
  ensure(start >= 0, "invalid_cursor");
  const end = start + Math.min(Number(args.limit) || MAX_PAGE_SIZE, MAX_PAGE_SIZE);
  const next = inRange[end];
  return {
    messages: inRange.slice(start, end).map((message) => toListed(workspace, message, args)),
    has_more: next !== undefined,
    ...(next && { response_metadata: { next_cursor: cursorAt(next) } }),
  };
}

const cursorAt = (message: SlackMessage) => btoa(`next_ts:${message.id}`);

function toListed(workspace: Workspace, message: SlackMessage, args: Given<"conversations.history">): Fields {
  const { metadata, ...raw } = workspace.toRaw(message);
  return isTrue(args.include_all_metadata) ? { ...raw, metadata } : raw;
}
