import type { Unread } from "../corrections.ts";
import type { Reader } from "../records.ts";
import { type Details, type Input, messageRow } from "./calls.ts";
import { MESSAGE_COLUMNS } from "./claim.ts";
import { fields, has, isTrue, json, key, literal, object, without } from "./json.ts";

const reader = fields<Reader>("reader");
const [{ details }, m, later] = [messageRow(), messageRow("m."), messageRow("fresh.")];
const checkpoint = fields<{ handoff: { text: string } }>("t.checkpoint");

const VERSION = `concat(m.key, '@', ${m.details.editedAt})`;
const { control, proactive, redo, asksAgain, isCancelled, standing, correction } = m.details;

/**
 * With the lane's row locked: what a run's requester has written since it began, and it has not read. That is in the
 * queue, in a turn of the run, or in a turn that came while the run waited. Of other people's words it is only those that
 * were answered meanwhile. Each message of a bot's counts as a turn, so that two cannot talk for ever. Null if there is none.
 */
const unreadBy = `
create function unread_by(reader jsonb, lane text, turn bigint) returns jsonb
language plpgsql stable set search_path from current as $$
declare
  conversation text := (select conversation_id from threadline.turns where id = turn);
  began bigint := (select min(id + 0) from threadline.turns where reference = ${reader.runId});
begin
  return (
    select jsonb_agg(m.details || ${MESSAGE_COLUMNS} || ${object<Partial<Unread>>({
      version: VERSION,
      isRevision: `is_own and not ${has(correction)}`,
      state: "case when t.id is null then 'waiting' when is_own then 'joined' else 'apart' end",
      // A turn that is put off has yet to store what its handler made of the words.
      text: `coalesce(case when not ${has(correction)} then ${checkpoint.handoff.text} end, m.text)`,
      // Its own run may have waited too, and ended in a later turn.
      answer: `(
        select said.text from threadline.turns part
        join threadline.messages said on said.key = conversation || '/answer/' || part.id and not said.hidden
        where part.conversation_id = conversation and part.id >= t.id and t.reference in (part.reference, part.continues)
        order by part.id desc limit 1)`,
    })} order by m.turn_id, m.position)
    from (
      select * from threadline.messages where lane_id = lane and turn_id is null and conversation_id = conversation
      union all
      select * from threadline.messages where conversation_id = conversation and turn_id >= coalesce(began, turn)
    ) m left join threadline.turns t on t.id = m.turn_id,
      lateral (select t.id = turn or coalesce(t.continues, t.reference) = ${reader.runId} as is_own) own
    where m.role = 'user' and not ${isTrue(m.author.isBot)} and ${m.details.kind} in ('mention', 'dm', 'subscribed')
      and (${m.author.userId} = ${reader.userId} or (not is_own and t.status in ('answered', 'waiting')))
      and not ${has(control, proactive, redo, asksAgain, isCancelled, standing.refusal, standing.exhausted)}
      and not ${json(reader.versions)} ? ${VERSION}
      and case when t.id is null then (not m.hidden or ${isTrue(standing.isUnchecked)}) and not exists (
          select from threadline.messages fresh where fresh.lane_id = lane and fresh.turn_id is null
            and fresh.conversation_id = conversation and ${later.details.control} = 'new' and fresh.position < m.position)
        when is_own then (${correction} = 'passed' and not m.hidden) or (${correction} = 'unhandled' and t.id = turn)
          -- The question itself. A turn that has ended no longer tells whether an edit came before it began.
          or (not ${has(correction)} and ${has(m.details.editedAt)} and not m.hidden and (t.id <> turn or t.amendments ? ${m.details.id}))
        else not m.hidden end);
end $$`;

/** Moves waiting messages into the running turn, and records what a handler made of one. Returns what is unread now. */
const takeCorrections = (input: Input<"take_corrections">) => `
create function take_corrections(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  turn bigint;
begin
  select turn_id into turn from threadline.lanes where id = ${input.laneId} and fence = ${input.fence}::int for update;
  if not found then return null; end if;
  if exists (select from threadline.turns where id = turn and is_stopped) then return '[]'; end if;

  -- Until its handler has passed it on, it stays out of every prompt.
  update threadline.messages set turn_id = turn, hidden = wanted.value = 'unhandled',
    details = details || jsonb_build_object(${key(details.correction)}, wanted.value)
  from jsonb_each_text(${json(input.joins)}) wanted
  where messages.key = wanted.key and lane_id = ${input.laneId} and turn_id is null and not hidden;

  update threadline.messages set
    hidden = not ${isTrue(input.handled.isPassed)},
    text = coalesce(${input.handled.text}, text),
    details = case when ${has(input.handled.text)} then ${without(details.bareText)} || ${literal<Details>({ isRewritten: true })} else details end
      || jsonb_strip_nulls(${object<Partial<Details>>({
        correction: `case when ${isTrue(input.handled.isPassed)} then 'passed' else 'kept' end`,
        attachments: json(input.handled.attachments),
      })})
  where key = ${input.handled.key} and turn_id = turn and ${details.correction} = 'unhandled' and not ${has(details.isDeleted)};

  return coalesce(unread_by(${json(input.reader)}, ${input.laneId}, turn), '[]');
end $$`;

export const CORRECTION_FUNCTIONS = [unreadBy, takeCorrections];
