import type { GatewayReadyDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import { WebhookError } from "../../../lib/contract/errors.ts";
import { looseList, type Reads } from "../../../lib/support/fields.ts";
import { parsePayload } from "../../../lib/support/parse.ts";
import { isSnowflake, snowflake, timeOf } from "../content.ts";
import { type DiscordChannel, discordChannel } from "../directory.ts";
import { type DeletionEvent, hearsReactions, normaliseDeletion, type ReactionEvent, readEvent } from "../events.ts";
import type { MessageEvent } from "../normalise.ts";
import { type EventName, NO_GUILD } from "../protocol.ts";
import { ratingOf } from "../ratings.ts";
import type { Backlog } from "./backlog.ts";
import { startCatchUp } from "./catch-up.ts";
import type { Dispatch } from "./connection.ts";
import { type Context, retry, store, storeRating } from "./context.ts";
import { serveInteraction } from "./interactions.ts";
import { guildCreate } from "./plan.ts";
import { socketUrl } from "./state.ts";

/** Messages of different channels may arrive a little out of the order of their ids. */
const OVERLAP_MS = 10_000;

const DESCRIBES_CHANNEL: EventName[] = ["CHANNEL_CREATE", "CHANNEL_UPDATE", "THREAD_CREATE", "THREAD_UPDATE"];

const ready = z.object({
  session_id: z.string(),
  resume_gateway_url: socketUrl,
  guilds: looseList(z.object({ id: snowflake })),
});
ready satisfies Reads<typeof ready, GatewayReadyDispatchData>;

/** Acts on each event and moves the state past it. The handler returns false for an event that is malformed. */
export function createEventHandler(context: Context, backlog: Backlog) {
  const { state, log, directory, normaliseReaction } = context;
  const catchUp = startCatchUp(context);

  function onReady({ session_id: id, resume_gateway_url: url, guilds }: z.infer<typeof ready>): void {
    const guildIds = guilds.map((guild) => guild.id);
    catchUp.open(backlog.storedState().heardUntil, guildIds);
    backlog.forgetOffsets();
    state.session = { id, url, seq: 0 };
    state.heardUntil = Date.now();
  }

  function onGuild(guild: z.infer<typeof guildCreate>): void {
    if (guild.unavailable) return;
    for (const channel of [...guild.threads, ...guild.channels]) directory.learn({ ...channel, guild_id: guild.id });
    const planned = catchUp.planGuild(guild);
    if (planned) backlog.add(`guild ${guild.id}`, () => planned);
  }

  function onMessage(event: MessageEvent, mayRepeat: boolean): void {
    // An event need not say what kind of channel it is from, and chatter that passed for a thread's would wake Postgres.
    event.channel_type ??= directory.knownChannel(event.channel_id)?.type;
    backlog.add(event.channel_id, () => catchUp.deliverInOrder(event, mayRepeat));
    state.heardUntil = Math.max(state.heardUntil ?? 0, timeOf(event.id) - OVERLAP_MS);
  }

  function onDeletion(event: DeletionEvent, mayRepeat: boolean): void {
    backlog.add(event.channel_id, async () => {
      await catchUp.caughtUp(event);
      for (const message of normaliseDeletion(event)) await store(context, message.id, async () => message, mayRepeat);
    });
  }

  /** Discord reports no deletion for the messages in it. */
  function onChannelDeletion({ id, guild_id: guild }: DiscordChannel, mayRepeat: boolean): void {
    backlog.add(id, async () => {
      const list = () => context.messagesIn({ workspaceId: guild ?? NO_GUILD, channelId: id });
      const stored = await retry(context, "Listing a deleted channel's messages", list);
      const deletions = stored
        .filter((each) => isSnowflake(each.id))
        .flatMap((each) => normaliseDeletion({ guild_id: guild, channel_id: each.channelId, id: each.id }));
      for (const message of deletions) await store(context, message.id, async () => message, mayRepeat);
    });
  }

  function onReaction(event: ReactionEvent, seq: number, mayRepeat: boolean): void {
    // A replay keeps its session and its number.
    const arrival = { key: `${state.session?.id.slice(0, 12)}-${seq}`, at: Date.now(), seq };
    const read = async () => normaliseReaction?.(event, arrival);
    // In a queue of their own, so that a look-up for one holds back no message.
    const queue = `reactions ${event.channel_id}`;
    const rating = context.admits.ratings && ratingOf(event, context.botId);
    if (rating) backlog.add(queue, () => storeRating(context, rating));
    if (normaliseReaction) backlog.add(queue, () => store(context, event.message_id, read, mayRepeat));
  }

  return ({ name, seq, data }: Dispatch, mayRepeat: boolean): boolean => {
    try {
      const { message, deletion, reaction } = readEvent(name, data, hearsReactions(context.admits));
      if (message) onMessage(message, mayRepeat);
      else if (deletion) onDeletion(deletion, mayRepeat);
      else if (reaction) onReaction(reaction, seq, mayRepeat);
      // It has three seconds, so it waits behind no message.
      else if (name === "INTERACTION_CREATE")
        backlog.add(`interaction ${seq}`, () => serveInteraction(context, data, mayRepeat));
      else if (name === "READY") onReady(parsePayload(ready, data));
      else if (name === "GUILD_CREATE") onGuild(parsePayload(guildCreate, data));
      else if (name === "THREAD_DELETE" || name === "CHANNEL_DELETE")
        onChannelDeletion(parsePayload(discordChannel, data), mayRepeat);
      else if (DESCRIBES_CHANNEL.includes(name)) directory.learn(parsePayload(discordChannel, data));
      return true;
    } catch (error) {
      if (!(error instanceof WebhookError)) throw error;
      log.warn("A malformed Discord event was skipped", { name, seq, why: error.message });
      return false;
    } finally {
      if (state.session) state.session.seq = seq;
    }
  };
}

export type EventHandler = ReturnType<typeof createEventHandler>;
