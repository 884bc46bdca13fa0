import { sql } from "drizzle-orm";
import { type Database, rethrow } from "./postgres/index.ts";
import { messageRow } from "./sql/calls.ts";
import { has, json } from "./sql/json.ts";

const { details } = messageRow("m.");

/** A message on the platform, with the keys under which the bot may know it. */
export interface Sought {
  id: string;
  position?: string | undefined;
  keys: string[];
  conversationId?: string | undefined;
}

/** What the bot keeps out of prompts of one message. */
export interface LeftOut {
  id: string;
  /** It was written before a `new` in its conversation. */
  isForgotten: boolean;
  /** It was refused or withheld, or a handler has yet to pass it on. */
  isWithheld: boolean;
  /** What a handler passed on in its place. */
  text: string | null;
  withholdsFiles: boolean;
}

/** `workspaceKey` begins the ids of the workspace's conversations. */
export function leftOutOf(db: Database, workspaceKey: string, sought: Sought[]): Promise<LeftOut[]> {
  return db
    .select({
      id: sql<string>`id`,
      isForgotten: sql<boolean>`is_forgotten`,
      isWithheld: sql<boolean>`is_withheld`,
      text: sql<string | null>`rewritten`,
      withholdsFiles: sql<boolean>`withholds_files`,
    })
    .from(sql`(
      select s.id, stored.rewritten, stored.is_withheld is true is_withheld, stored.withholds_files is true withholds_files,
        stored.is_forgotten is true or exists (
          select from threadline.conversations c
            join threadline.messages m on m.conversation_id = c.id and m.turn_id = c.forgotten_up_to
          where c.id = s."conversationId" and m.role = 'user' and s.position::numeric <= m.position
        ) or exists (
          -- The answer to a command is not in its conversation's thread.
          select from threadline.turns t join threadline.conversations c on c.id = t.conversation_id
          where t.shown_ids ? s.id and starts_with(c.id, ${workspaceKey}) and t.id <= c.forgotten_up_to
        ) is_forgotten
      from jsonb_to_recordset(${JSON.stringify(sought)}::text::jsonb) s(id text, position text, keys text[], "conversationId" text),
        lateral (
          select bool_or(m.turn_id <= c.forgotten_up_to) is_forgotten,
            bool_or(m.hidden or (m.alone and (m.turn_id is null or (t.id is not null and t.finished_at is null)))) is_withheld,
            max(m.text) filter (where ${sql.raw(has(details.isRewritten))}) rewritten,
            bool_or(${sql.raw(json(details.attachments))} @> '[{"reading": {"kind": "withheld"}}]') withholds_files
          from threadline.messages m join threadline.conversations c on c.id = m.conversation_id
            left join threadline.turns t on t.id = m.turn_id
          where m.key = any(s.keys)) stored) judged`)
    .where(sql`is_forgotten or is_withheld or withholds_files or rewritten is not null`)
    .catch(rethrow);
}
