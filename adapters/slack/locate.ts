import type { Address, Target } from "../../lib/contract/directory.ts";
import { forbidden, isLasting, unlessRefused } from "../../lib/contract/errors.ts";
import type { Readable, Wanted } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { timestamp } from "./content.ts";
import type { Directory } from "./directory.ts";
import { mayRead } from "./external.ts";
import { list } from "./history.ts";
import { isDirect, type SlackPlace, threadIdOf } from "./place.ts";
import type { Workspaces } from "./workspace.ts";

const SLACK_HOST = /(^|\.)slack(-gov)?\.com$/;
/** A permalink, or the address of a thread in the web app. */
const MESSAGE_PATH = /^\/(?:archives\/(\w+)\/p|client\/(\w+)\/(\w+)\/thread\/\w+-)(\d{1,12})\.?(\d{6})\/?$/;
const CHANNEL_PATH = /^\/(?:archives|client\/\w+)\/(\w+)\/?$/;

function within(channelId: string, threadId?: string, messageId?: string): Readable {
  return { audienceChannelId: channelId, channelId, threadId, messageId };
}

export interface Link {
  hostname: string;
  /** Only the web app's addresses hold it. */
  team: string | undefined;
  channel: string;
  /** The message's own timestamp, if the link does not name its thread. */
  threadTs: string;
  ts: string;
}

export function readLink(link: string): Link | undefined {
  const url = URL.parse(link);
  const [, archived, team, opened, seconds, micros] = url?.pathname.match(MESSAGE_PATH) ?? [];
  const channel = archived ?? opened;
  if (!channel || !url || !SLACK_HOST.test(url.hostname)) return undefined;
  const ts = `${seconds}.${micros}`;
  const threadTs = timestamp.safeParse(url.searchParams.get("thread_ts")).data ?? ts;
  return { hostname: url.hostname, team, channel, threadTs, ts };
}

function channelIn(link: string): Readable | undefined {
  const url = URL.parse(link);
  const channel = url && SLACK_HOST.test(url.hostname) && CHANNEL_PATH.exec(url.pathname)?.[1];
  return channel ? within(channel) : undefined;
}

function named({ channelId, threadId, place, viewing }: Message<SlackPlace>, what: Wanted): Readable | undefined {
  if (typeof what === "object") {
    if ("channelId" in what) return within(what.channelId);
    // The workspace's name in a link is not checked: channel ids are unique across Slack, and reading checks the channel's.
    const link = readLink(what.link);
    return link ? within(link.channel, link.threadTs, link.ts) : channelIn(what.link);
  }
  if (what === "channel") return within(viewing?.channelId ?? channelId);
  // A plain DM is one conversation.
  if (threadId === channelId) return within(channelId);
  return within(channelId, place.threadTs, place.needsRoot ? place.threadTs : undefined);
}

export async function locate(directory: Directory, question: Message<SlackPlace>, what: Wanted) {
  const target = named(question, what);
  if (!target || target.channelId !== question.viewing?.channelId) return target;
  // The bot may be in channels that the person is not in, and what they view is only their client's word.
  const isTheirs = await mayRead(directory, target.channelId, question).catch(unlessRefused);
  return isTheirs ? { ...target, audienceChannelId: question.channelId } : target;
}

const CONVERSATION_ID = /^[CDG]\w{1,63}$/;

async function onlyWorkspace(workspaces: Workspaces): Promise<string> {
  const [id, another] = await workspaces.candidates();
  if (!id || another)
    throw forbidden(id ? "Say which Slack workspace is meant." : "No workspace has installed the app.");
  return id;
}

/** A message's `threadId` is its channel, and then a timestamp unless it is a DM, a command or a post. */
function timestampIn({ channelId, threadId }: Target): string | undefined {
  const [channel, ...rest] = threadId?.split(":") ?? [];
  if (channel !== channelId) return threadId;
  return rest[0] === "commands" || rest[0] === "posts" ? undefined : rest.at(-1);
}

export async function address(workspaces: Workspaces, target: Target): Promise<Address<SlackPlace>> {
  const { channelId: channel, workspaceId: given, userId: user } = target;
  const threadId = timestampIn(target);
  if (!CONVERSATION_ID.test(channel)) throw forbidden("Name a Slack channel or DM by its id, such as C0123ABCD.");
  if (threadId !== undefined && !timestamp.safeParse(threadId).success)
    throw forbidden("Name a Slack thread by the timestamp of its first message, such as 1700000000.000100.");
  const workspaceId = given ?? (await onlyWorkspace(workspaces));
  const { api, rules } = workspaces.get(workspaceId);
  // The bot can read just where it is a member, and reading needs no further scope. An outage is left to delivery.
  const page = await list(api, { channel, threadTs: threadId }, { limit: 1 }).catch((error: unknown) => {
    if (isLasting(error)) throw error;
  });
  const threadTs = page?.root?.thread_ts ?? threadId;
  const isDM = isDirect(channel);
  const ofChannel = isDM && !rules.agentView ? channel : `${channel}:posts`;
  return {
    workspaceId,
    channelId: channel,
    threadId: threadTs ? threadIdOf(channel, threadTs, rules.agentView) : ofChannel,
    isDM,
    inThread: Boolean(threadTs),
    place: { workspaceId, channel, threadTs, ...(threadTs && user && { recipient: { user, team: workspaceId } }) },
  };
}
