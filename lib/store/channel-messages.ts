import { sql } from "drizzle-orm";
import type { Platform } from "../config/platforms.ts";
import type { ChannelRef } from "../contract/directory.ts";
import type { MessageRef } from "../contract/listener.ts";
import { keyOf } from "./keys.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { messageRow } from "./sql/calls.ts";
import { has } from "./sql/json.ts";

const { details } = messageRow("m.");

/** The messages that are stored of a channel, or of a thread that is a channel of its own. Answers count too. */
export function messagesIn(db: Database, platform: Platform, where: ChannelRef): Promise<MessageRef[]> {
  const { workspaceId, channelId } = where;
  const { botId, name } = platform;
  return db
    .select({ channelId: sql<string>`channel_id`, id: sql<string>`id` })
    .from(sql`(
      select distinct held.* from threadline.conversations c join threadline.messages m on m.conversation_id = c.id,
        lateral (
          select coalesce(${sql.raw(`${details.channelId}`)}, ${channelId}) channel_id, ${sql.raw(`${details.id}`)} id
          where m.role <> 'assistant'
          union all
          select ${channelId}, jsonb_array_elements_text(t.shown_ids) from threadline.turns t
          where m.role = 'assistant' and t.id = m.turn_id) held
      where (c.id = ${keyOf(platform, where, channelId)}
          or (c.bot, c.adapter, c.workspace_id, c.channel_id) = (${botId}, ${name}, ${workspaceId}, ${channelId}))
        and not ${sql.raw(has(details.isDeleted))} and held.id is not null
        -- The message that a thread was started from outlasts it.
        and (held.id <> ${channelId} or held.channel_id = ${channelId})) stored`)
    .catch(rethrow);
}
