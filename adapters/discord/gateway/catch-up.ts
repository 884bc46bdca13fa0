import { isLasting } from "../../../lib/contract/errors.ts";
import { respondsIn } from "../../../lib/contract/webhook.ts";
import { lazily } from "../../../lib/support/cache.ts";
import { looseList } from "../../../lib/support/fields.ts";
import { gatewayMessage, type MessageEvent } from "../normalise.ts";
import { NO_GUILD } from "../protocol.ts";
import { PAGE_SIZE } from "../read.ts";
import { type Context, deliverEvent, retry } from "./context.ts";
import { clampToMaxAge, guessSince, isAfter, type ListedGuild, planDMs, planGuild } from "./plan.ts";
import type { MissedChannel } from "./state.ts";

const MAX_PAGES = 5;
/** About five minutes. New messages in the channel wait meanwhile, so it cannot be tried for ever. */
const MAX_FAILURES = 60;

const listing = looseList(gatewayMessage);

/** What was written in a channel during a gap, oldest first. Of too many messages, it keeps the newest. */
async function fetchMissed(context: Context, id: string, channel: MissedChannel): Promise<MessageEvent[]> {
  const { api, state, log } = context;
  const after = clampToMaxAge(channel.after);

  async function page(bound: { after?: string; before?: string }): Promise<MessageEvent[] | undefined> {
    if (state.gap.requestsLeft <= 0) return undefined;
    state.gap.requestsLeft--;
    const read = () => api("GET /channels/:channel/messages", { channel: id }, { limit: PAGE_SIZE, ...bound });
    return listing.parse(await retry(context, "Reading a Discord channel", read, MAX_FAILURES));
  }

  const oldest = await page({ after });
  const found = new Map(oldest?.map((message) => [message.id, message]));
  let isWhole = oldest !== undefined && oldest.length < PAGE_SIZE;
  // The rest is read backwards, because the newest messages are the ones still worth an answer.
  for (let pages = 1, before: string | undefined; !isWhole && pages < MAX_PAGES; pages++) {
    const newest = await page({ before });
    if (!newest) break;
    const fresh = newest.filter((message) => isAfter(message.id, after) && !found.has(message.id));
    for (const message of fresh) found.set(message.id, message);
    isWhole = fresh.length < PAGE_SIZE;
    before = newest.at(-1)?.id;
  }
  if (!isWhole) log.warn("The catch-up reached its limit, and left out messages of a Discord channel", { channel: id });

  return [...found.values()]
    .sort((one, other) => (isAfter(one.id, other.id) ? 1 : -1))
    .map((message) => ({ ...message, guild_id: channel.guild, channel_type: channel.type }));
}

const MAX_REQUESTS = 300;
const MAX_FOLLOWED = 1000;
const CHANNELS_AT_ONCE = 3;

/**
 * Fetches what was written between two sessions. What is left to do is always in `state.gap`,
 * so the next listener goes on where this one stops. DMs are planned like one more server.
 */
export function startCatchUp(context: Context) {
  const { state, signal, log } = context;
  const { gap } = state;
  const planning = new Map<string, Promise<void>>();
  const reading = new Map<string, Promise<void>>();
  const delivered = new Set<string>();
  let followedOnce = lazily(readFollowed);

  async function readFollowed() {
    const followed = await retry(context, "Listing followed conversations", () => context.followed(MAX_FOLLOWED));
    if (gap.guessedSince === undefined && Object.values(gap.unplanned).includes(null)) {
      gap.guessedSince = guessSince(followed);
      // The next message to be stored would spoil a second guess.
      if (gap.guessedSince !== undefined) await context.saveNow();
    }
    return followed;
  }

  async function addChannels(workspace: string, guild?: ListedGuild): Promise<void> {
    const source = followedOnce;
    const [followed] = await Promise.all([source(), context.admits.autoRespondSettings?.refresh()]);
    // A newer session has begun meanwhile, and brings a newer list of channels.
    if (source !== followedOnce) return;
    const known = gap.unplanned[workspace];
    const since = known ?? gap.guessedSince;
    delete gap.unplanned[workspace];
    // On a bot's very first start, nothing was missed.
    if (since === undefined) return;
    const start = { since, isGuess: known === null };
    let room = MAX_REQUESTS - Object.keys(gap.channels).length;
    const planned = guild
      ? planGuild(start, followed, guild, (id) => respondsIn(context.admits, id))
      : planDMs(start, followed);
    for (const [id, channel] of planned) {
      const unfinished = gap.channels[id];
      if (unfinished || channel.isFollowed || room-- > 0) gap.channels[id] = { ...(unfinished ?? channel) };
    }
    if (room < 0) log.warn("The catch-up reached its limit, and left out Discord channels", { workspace });
    readMore();
  }

  function plan(workspace: string, guild?: ListedGuild): Promise<void> | undefined {
    if (!(workspace in gap.unplanned)) return undefined;
    const planned = addChannels(workspace, guild);
    planning.set(workspace, planned);
    planned.catch(() => {});
    return planned;
  }

  async function deliverMissed(id: string, channel: MissedChannel): Promise<void> {
    const events = await fetchMissed(context, id, channel).catch((error: unknown) => {
      signal.throwIfAborted();
      // Discord also lists the channels that the bot may not read.
      log[isLasting(error) ? "debug" : "warn"]("A Discord channel was not caught up", { channel: id, error });
      return [];
    });
    for (const event of events) {
      if (!delivered.has(event.id)) await deliverEvent(context, event, true);
      delivered.add(event.id);
      channel.after = event.id;
    }
  }

  async function readChannel(id: string): Promise<void> {
    // A second gap replaces the entry, and so has it read again.
    for (let channel = gap.channels[id]; channel; channel = gap.channels[id]) {
      await deliverMissed(id, channel);
      if (gap.channels[id] === channel) delete gap.channels[id];
    }
    reading.delete(id);
    readMore();
  }

  function read(id: string): Promise<void> | undefined {
    if (gap.channels[id] && !reading.has(id)) reading.set(id, readChannel(id));
    return reading.get(id);
  }

  function readMore(): void {
    const waiting = Object.entries(gap.channels).filter(([id]) => !reading.has(id));
    waiting.sort(([, one], [, other]) => Number(other.isFollowed) - Number(one.isFollowed));
    for (const [id] of waiting) if (reading.size < CHANNELS_AT_ONCE) read(id)?.catch(() => {});
  }

  /** Resolves once the event's channel has missed nothing. That channel jumps the queue. */
  async function caughtUp(event: Pick<MessageEvent, "guild_id" | "channel_id">): Promise<void> {
    await planning.get(event.guild_id ?? NO_GUILD);
    await read(event.channel_id);
  }

  // Without a session to resume, the coming one widens the gap first.
  if (state.session) {
    void plan(NO_GUILD);
    readMore();
  }

  return {
    /** A new session has begun. Without `since`, it is not known when the last one ended, or whether there was one. */
    open(since: number | undefined, guilds: string[]): void {
      const earlier = gap.unplanned;
      const sinceIn = (workspace: string) => (workspace in earlier ? earlier[workspace] : since) ?? null;
      gap.unplanned = Object.fromEntries([NO_GUILD, ...guilds].map((workspace) => [workspace, sinceIn(workspace)]));
      gap.requestsLeft = MAX_REQUESTS;
      for (const [id, channel] of Object.entries(gap.channels)) gap.channels[id] = { ...channel };
      followedOnce = lazily(readFollowed);
      delivered.clear();
      void plan(NO_GUILD);
      readMore();
    },

    /** Returns nothing for a server that has no gap. */
    planGuild: (guild: ListedGuild) => plan(guild.id, guild),

    caughtUp,

    /** Delivers a message or an edit from the socket, after what its channel missed. */
    async deliverInOrder(event: MessageEvent, mayRepeat: boolean): Promise<void> {
      await caughtUp(event);
      if (event.editedAt || !delivered.has(event.id)) await deliverEvent(context, event, mayRepeat);
    },
  };
}
