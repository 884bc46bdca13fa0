import type { GatewayMessageDeleteBulkDispatchData, GatewayMessageDeleteDispatchData } from "discord-api-types/v10";
import * as z from "zod";
import type { Message } from "../../lib/contract/message.ts";
import type { Reads } from "../../lib/support/fields.ts";
import { snowflake } from "./content.ts";
import type { DiscordPlace } from "./place.ts";
import type { EventName } from "./protocol.ts";
import { NO_GUILD } from "./protocol.ts";

/** Discord also sends an update for an unfurl, a pin or a new thread. Those set no time, and may have no author. */
export const editedAtOf = (update: unknown): number | undefined =>
  Date.parse(Object(update).edited_timestamp) || undefined;

export const DELETION_EVENTS: EventName[] = ["MESSAGE_DELETE", "MESSAGE_DELETE_BULK"];

const where = z.object({ channel_id: snowflake, guild_id: snowflake.nullish() });

export const gatewayDeletion = z.union([where.extend({ id: snowflake }), where.extend({ ids: z.array(snowflake) })]);
gatewayDeletion satisfies Reads<
  typeof gatewayDeletion,
  GatewayMessageDeleteDispatchData | GatewayMessageDeleteBulkDispatchData
>;

export type DeletionEvent = z.infer<typeof gatewayDeletion>;

/** The event names neither an author nor a kind of channel, so every deletion is passed on as if in a thread. */
export function normaliseDeletion(event: DeletionEvent): Message<DiscordPlace>[] {
  const { channel_id: channel, guild_id: guild } = event;
  return ("id" in event ? [event.id] : event.ids).map((id) => ({
    id,
    position: id,
    sentAt: Date.now(),
    author: { userId: "" },
    text: "",
    attachments: [],
    quotes: [],
    kind: "subscribed",
    isDeleted: true,
    workspaceId: guild ?? NO_GUILD,
    channelId: channel,
    threadId: channel,
    isDM: !guild,
    inThread: false,
    place: { channel },
  }));
}
