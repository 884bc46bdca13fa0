import type { GatewayReadyDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import { looseList, type Reads } from "../../../lib/support/fields.ts";
import { snowflake, timeOf } from "../content.ts";
import { discordChannel } from "../directory.ts";
import {
  DELETION_EVENTS,
  type DeletionEvent,
  editedAtOf,
  gatewayDeletion,
  gatewayMessage,
  type MessageEvent,
  normaliseDeletion,
} from "../normalise.ts";
import { gatewayReaction, REACTION_EVENTS, type ReactionEvent } from "../reactions.ts";
import type { Backlog } from "./backlog.ts";
import { startCatchUp } from "./catch-up.ts";
import type { Dispatch } from "./connection.ts";
import { type Context, store } from "./context.ts";
import { guildCreate } from "./plan.ts";
import { socketUrl } from "./state.ts";

/** Messages of different channels may arrive a little out of the order of their ids. */
const OVERLAP_MS = 10_000;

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
    catchUp.open(
      backlog.storedState().heardUntil,
      guilds.map((guild) => guild.id),
    );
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

  function onReaction(event: ReactionEvent, added: boolean, seq: number, mayRepeat: boolean): void {
    if (!normaliseReaction) return;
    // A replay keeps its session and its number.
    const arrival = { added, key: `${state.session?.id.slice(0, 12)}-${seq}`, at: Date.now(), seq };
    const read = () => normaliseReaction(event, arrival);
    // In a queue of their own, so that a look-up for one holds back no message.
    backlog.add(`reactions ${event.channel_id}`, () => store(context, event.message_id, read, mayRepeat));
  }

  return ({ name, seq, data }: Dispatch, mayRepeat: boolean): boolean => {
    function handle<T>(schema: z.ZodType<T>, act: (event: T) => void): boolean {
      const result = schema.safeParse(data);
      if (result.success) act(result.data);
      else log.warn("A malformed Discord event was skipped", { name, seq, field: result.error.issues[0]?.path });
      return result.success;
    }

    const added = REACTION_EVENTS.get(name);
    const editedAt = name === "MESSAGE_UPDATE" && editedAtOf(data);
    let isValid = true;
    if (name === "READY") isValid = handle(ready, onReady);
    else if (name === "GUILD_CREATE") isValid = handle(guildCreate, onGuild);
    else if (name === "MESSAGE_CREATE") isValid = handle(gatewayMessage, (event) => onMessage(event, mayRepeat));
    else if (editedAt) isValid = handle(gatewayMessage, (event) => onMessage({ ...event, editedAt }, mayRepeat));
    else if (DELETION_EVENTS.includes(name)) isValid = handle(gatewayDeletion, (event) => onDeletion(event, mayRepeat));
    else if (name === "THREAD_CREATE") isValid = handle(discordChannel, directory.learn);
    else if (added !== undefined)
      isValid = handle(gatewayReaction, (event) => onReaction(event, added, seq, mayRepeat));
    if (state.session) state.session.seq = seq;
    return isValid;
  };
}

export type EventHandler = ReturnType<typeof createEventHandler>;
