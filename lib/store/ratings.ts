import { and, eq, sql } from "drizzle-orm";
import { MAX_COMMENT_CHARS, type Rating } from "../contract/rating.ts";
import { clip, wellFormed } from "../support/text.ts";
import { type Database, rethrow } from "./postgres/index.ts";
import { ratings } from "./tables/console.ts";

/** Stores a rating of a turn, or takes one back. Doing so twice changes nothing. */
export async function storeRating(db: Database, turn: { id: number; agent: string | null }, rating: Rating) {
  const { author, isGood, comment } = rating;
  if (rating.isWithdrawn || isGood === undefined) {
    const isAlike = isGood === undefined ? undefined : eq(ratings.isGood, isGood);
    const isTheirs = and(eq(ratings.turnId, turn.id), eq(ratings.userId, author.userId), isAlike);
    return void (await db.delete(ratings).where(isTheirs).catch(rethrow));
  }
  const words = clip(wellFormed(comment ?? "").trim(), MAX_COMMENT_CHARS) || null;
  await db
    .execute(sql`
      insert into ${ratings} as kept
        (turn_id, user_id, bot, adapter, workspace_id, channel_id, is_dm, agent, is_good, comment, answered_at)
      select t.id, ${author.userId}, c.bot, c.adapter, c.workspace_id, coalesce(c.parent_id, c.channel_id), c.is_dm, ${turn.agent}, ${isGood},
        ${words}, t.created_at
      from threadline.turns t join threadline.conversations c on c.id = t.conversation_id where t.id = ${turn.id}
      on conflict (turn_id, user_id) do update set is_good = excluded.is_good,
        comment = case when ${comment === undefined} and kept.is_good = excluded.is_good then kept.comment else excluded.comment end,
        created_at = case when kept.is_good = excluded.is_good then kept.created_at else now() end`)
    .catch(rethrow);
}
