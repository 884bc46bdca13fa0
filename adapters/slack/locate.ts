import type { Readable } from "../../lib/contract/history.ts";
import type { Message } from "../../lib/contract/message.ts";
import { timestamp } from "./content.ts";
import type { SlackPlace } from "./place.ts";

const SLACK_HOST = /(^|\.)slack(-gov)?\.com$/;
/** A permalink, or the address of a thread in the web app. */
const MESSAGE_PATH = /^\/(?:archives\/(\w+)\/p|client\/(\w+)\/(\w+)\/thread\/\w+-)(\d{1,12})\.?(\d{6})\/?$/;

const within = (channelId: string, threadId?: string, messageId?: string): Readable => ({
  audienceChannelId: channelId,
  channelId,
  threadId,
  messageId,
});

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

export async function locate(
  { channelId, threadId, place }: Message<SlackPlace>,
  what: "thread" | "channel" | { link: string },
): Promise<Readable | undefined> {
  if (typeof what === "object") {
    // The workspace's name in a link is not checked: channel ids are unique across Slack, and reading checks the channel's.
    const link = readLink(what.link);
    return link && within(link.channel, link.threadTs, link.ts);
  }
  // A plain DM is one conversation.
  if (what === "channel" || threadId === channelId) return within(channelId);
  return within(channelId, place.threadTs, place.needsRoot ? place.threadTs : undefined);
}
