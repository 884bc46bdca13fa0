import type { Attachment } from "../../../contract/attachment.ts";
import { STAMP_MS } from "../../coordinator.ts";
import type { Fenced } from "../../records.ts";
import { type Details, messageRow } from "../calls.ts";
import { type Field, fields, json, literal, object } from "../json.ts";
import { ofRun } from "./scan.ts";

const m = messageRow("m.");
const file = fields<Attachment>("file");

// What erasure and pruning share. `job` is an erasure's id, or null for pruning, which leaves no marks.

/** A quote may add lines to the words that it quotes. */
export const gistOf = (text: Field | string) => `md5(split_part(${text}, chr(10), 1))`;

const mark = `
create function mark(job bigint, its_kind text, its_value text) returns void
language sql as $$
  insert into threadline.erasure_marks (erasure_id, kind, value) select job, its_kind, its_value
  where job is not null and length(its_value) between 1 and 600 on conflict do nothing
$$`;

const isMarked = `
create function is_marked(job bigint, its_kind text, its_value text) returns boolean
language plpgsql stable as $$
begin
  return exists (select from threadline.erasure_marks where erasure_id = job and kind = its_kind and value = its_value);
end $$`;

const lockLaneOf = `
create function lock_lane_of(conversation text) returns threadline.lanes
language sql as $$
  select * from threadline.lanes where id = (select lane_id from threadline.conversations where id = conversation) for update
$$`;

/** Drops the summaries and other prompt texts that cover the turn, and voids a summary that is being written. */
const voidSummary = `
create function void_summary(conversation text, turn bigint) returns void
language sql as $$
  update threadline.conversations set summary_version = summary_version + 1,
    summary = case when turn <= summary_up_to then null else summary end,
    summary_up_to = case when turn <= summary_up_to then null else summary_up_to end
  where id = conversation;
  delete from threadline.prompt_texts where conversation_id = conversation and turn_id >= turn
$$`;

/** With the lane's row locked: deletes a message. Its bare key stays for a while, so that a redelivery is still a duplicate. */
const bury = `
create function bury(job bigint, its_key text) returns void
language plpgsql set search_path from current as $$
declare
  m threadline.messages;
begin
  delete from threadline.messages where key = its_key and conversation_id <> '' returning * into m;
  if not found then return; end if;
  if m.turn_id is null then perform rearm_lane(m.lane_id); else perform void_summary(m.conversation_id, m.turn_id); end if;
  perform mark(job, 'gist', ${gistOf("words")}) from unnest(array[m.text, ${m.details.bareText}]) words where words <> '';
  perform mark(job, 'message', ${m.details.id});
  perform mark(job, 'file', ${file.id}) from jsonb_path_query(${json(m.details.attachments)}, '$[*]') file;
  if m.role = 'user' and ${m.details.kind} <> 'expiry' and ${json(m.details.proactive.scheduleId)} is null
    and strpos(m.key, '/' || ${m.author.userId}) = 0 then
    insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, text, details, hidden)
    values (m.key, '', '', '', 0, 0, 'user', '', ${literal<Details>({ isDeleted: true })}, true);
  end if;
end $$`;

/** With the lane's row locked: ends a turn if it is running. Its owner's fenced writes are refused from here on. */
const haltTurn = `
create function halt_turn(job bigint, lane threadline.lanes, turn bigint) returns void
language plpgsql set search_path from current as $$
begin
  update threadline.lanes set fence = fence + 1, turn_id = null, owner = null, stamped_at = null, user_id = null
  where id = lane.id and turn_id = turn;
  if not found then
    lane.stamped_at := null;
    update threadline.lanes set passed_turns = nullif(array_remove(passed_turns, turn), '{}')
    where id = lane.id and turn = any (passed_turns);
  end if;
  if not found then return; end if;
  update threadline.turns set status = 'stopped', checkpoint = null, finished_at = now() where id = turn;
  delete from threadline.checkpoint_parts where turn_id = turn;
  lane.turn_id := turn;
  perform rearm_lane(lane.id), tally_turn(lane);
  if lane.stamped_at is null then return; end if;
  perform mark(job, 'halted', ${object<Fenced>({ laneId: "lane.id", fence: "lane.fence" })}::text);
  update threadline.erasures set quiet_at = clock_timestamp() + interval '${STAMP_MS} milliseconds' where id = job;
end $$`;

/** Removes all that a turn and its run said and did. The row keeps its figures, and the context that it read stays. */
const clearTurn = `
create function clear_turn(job bigint, turn bigint, conversation text) returns void
language plpgsql set search_path from current as $$
declare
  lane threadline.lanes := lock_lane_of(conversation);
  t threadline.turns;
  run text;
begin
  select * into t from threadline.turns where id = turn;
  if not found then return; end if;
  perform halt_turn(job, lane, turn);
  perform mark(job, 'run', t.reference);
  perform mark(job, 'shown', shown #>> '{}') from jsonb_path_query(t.shown_ids, '$[*]') shown;
  perform bury(job, key) from threadline.messages where conversation_id = conversation and turn_id = turn and role <> 'context';
  update threadline.turns set trace = null, prompt = null, checkpoint = null, amendments = null, shown_ids = null where id = turn;
  -- A comment may repeat the question or the answer.
  update threadline.ratings set comment = null where turn_id = turn and comment is not null;

  -- A turn that went on with a run may have stored it again since its first turn was cleared.
  foreach run in array array[t.reference, case when is_marked(job, 'run', t.continues) then t.continues end] loop
    continue when run is null;
    perform bury(job, m.key) from threadline.requests r
      join threadline.messages m on m.key = conversation || '/expiry/' || r.id and m.turn_id is null where r.run_id = run;
    delete from threadline.requests where run_id = run;
    delete from threadline.runs where id = run;
    delete from threadline.jobs where run_id = run;
    delete from threadline.tool_calls where ${ofRun("run")};
    delete from threadline.artifacts where ${ofRun("run")};
  end loop;
end $$`;

const dropTurn = `
create function drop_turn(turn bigint, conversation text) returns void
language plpgsql set search_path from current as $$
begin
  perform clear_turn(null, turn, conversation);
  perform bury(null, key) from threadline.messages where conversation_id = conversation and turn_id = turn;
  delete from threadline.turns where id = turn;
end $$`;

/** With their lanes' rows locked: deletes conversations that hold nothing, and the lanes that no other shares. */
const dropConversations = `
create function drop_conversations(ids text[]) returns void
language plpgsql as $$
declare
  lane_ids text[];
begin
  with gone as (delete from threadline.conversations where id = any (ids) returning lane_id)
  select array_agg(lane_id) into lane_ids from gone;
  if lane_ids is null then return; end if;
  delete from threadline.lanes where id = any (array(
    select unnest(lane_ids) except select lane_id from threadline.conversations where lane_id = any (lane_ids)));
end $$`;

/** Sets an upload aside under the bot's id. Its row goes only after its bytes, which no transaction covers. */
export const discardUploads = (bot: string, chosen: string) =>
  `update threadline.web_files set channel_key = ${bot}, user_id = '', name = '', mime_type = '' where ${chosen};`;

export const REMOVE_FUNCTIONS = [
  mark,
  isMarked,
  lockLaneOf,
  voidSummary,
  bury,
  haltTurn,
  clearTurn,
  dropTurn,
  dropConversations,
];
