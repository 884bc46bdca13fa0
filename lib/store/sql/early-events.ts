import type { Quote } from "../../contract/message.ts";
import type { ToolCallDetail } from "../../contract/reply.ts";
import type { Arrival } from "../records.ts";
import { type Amendment, QUOTED_CHANNEL } from "./amend.ts";
import { messageRow } from "./calls.ts";
import { fields, has, isTrue, json, object, without } from "./json.ts";
import { CITING_TOOLS } from "./personal-data/redact.ts";
import { ofRun } from "./personal-data/scan.ts";

// Platforms deliver events in any order. What arrives before the message that it depends on waits for it here.

const input = fields<Arrival>("input");
const { message } = input;
const [kept, given] = [fields<Arrival["message"]>("e.message"), fields<Arrival["message"]>("excluded.message")];
const [m, quote, detail] = [messageRow("m."), fields<Quote>("quote"), fields<ToolCallDetail>("detail")];

/** Whichever of two events comes second sees what the first has stored. No row exists yet that could be locked. */
export const lockKey = (key: unknown) =>
  `perform pg_advisory_xact_lock(hashtext('threadline.events'), hashtext(${key}));`;

/** Stands for the replies in a thread that the bot did not follow when they came. */
export const repliesKey = (conversation: unknown) => `${conversation} || '/replies'`;

const AMENDMENT = object<Amendment>({ key: "e.key", message: "e.message" });

type Bare = Partial<Arrival["message"]>;
const IDS = { id: json(message.id), channelId: json(message.channelId) };

/** Chatter is never stored, so an edit keeps its words only where its message may be for the bot. */
const noteChange = `
create function note_change(input jsonb) returns void
language plpgsql as $$
begin
  if not ${isTrue(message.isDeleted)} and exists (select from threadline.messages where key = ${input.key}) then return; end if;
  insert into threadline.early_events as e (key, message) values (${input.key}, case
    when ${isTrue(message.isDeleted)} then ${object<Bare>({ ...IDS, isDeleted: "true", attachments: "'[]'::jsonb" })}
    when ${isTrue(input.mayBeAsked)} or exists (select from threadline.conversations where id = ${input.conversationId} and subscribed)
      then ${without(message.place, message.standing, message.reserve)}
    else ${object<Bare>({ sentAt: json(message.sentAt) })} end)
  on conflict (key) do update set message = excluded.message, created_at = now()
  where not ${has(kept.isDeleted)} and (${has(given.isDeleted)} or ${json(given.sentAt)} >= ${json(kept.sentAt)});

  -- The reply itself will be turned away for this edit, so it must be fetched if its thread comes to be followed.
  if ${isTrue(message.inThread)} and not exists (select from threadline.conversations where id = ${input.conversationId}) then
    insert into threadline.early_events (key) values (${repliesKey(input.conversationId)}) on conflict do nothing;
  end if;
end $$`;

/** With the lane's row locked: applies to rows that were just stored the changes that came before them, or before their quotes. */
const applyEarlyChanges = `
create function apply_early_changes(conversation text, keys text[]) returns void
language plpgsql set search_path from current as $$
begin
  perform amend_in(array[conversation], ${AMENDMENT})
  from threadline.early_events e where ${has(kept.id)} and e.key = any (array(
    select concat_ws('/', c.bot, c.adapter, coalesce(named.workspace, c.workspace_id), named.channel, named.id)
    from threadline.conversations c, threadline.messages m, lateral (
      -- A thread may be a channel of its own.
      select null as workspace, unnest(array[${m.details.channelId}, c.channel_id, split_part(c.id, '/', -1)]) as channel, ${m.details.id} as id
      union all select ${quote.original.workspaceId}, ${QUOTED_CHANNEL}, ${quote.original.id}
      from jsonb_array_elements(${json(m.details.quotes)}) quote) named
    where c.id = conversation and m.key = any (keys)));
end $$`;

/** With the lane's row locked: a search or a reading may have been stored only after the deletion of what it found. */
const applyToReadings = `
create function apply_to_readings(turn bigint) returns void
language plpgsql set search_path from current as $$
declare
  t threadline.turns;
  cited text[];
begin
  select * into t from threadline.turns where id = turn;
  cited := array(select unnest(threadline.cited_ids(detail)) from threadline.tool_calls
    where ${ofRun("coalesce(t.continues, t.reference)")} and ${detail.toolName} in (${CITING_TOOLS}));
  if cited = '{}' then return; end if;
  perform amend_in(array[t.conversation_id], ${AMENDMENT}) from threadline.early_events e
  where e.created_at > t.created_at - interval '1 minute' and ${has(kept.isDeleted)}
    and starts_with(e.key, substring(t.conversation_id from '^(?:[^/]*/){3}')) and cited && array[${kept.id}, threadline.search_id(e.key)];
end $$`;

export const EARLY_EVENT_FUNCTIONS = [noteChange, applyEarlyChanges, applyToReadings];
