import type { ToolCallDetail } from "../../../contract/reply.ts";
import type { CorrectedRun } from "../../corrections.ts";
import { factsKey } from "../../facts.ts";
import type { Run } from "../../run.ts";
import { checkpointIn, type Details, messageRow } from "../calls.ts";
import { type Field, fields, has, isTrue, json, key, literal, pathTo, without } from "../json.ts";
import { FILE_TOOL } from "../personal-data/redact.ts";
import { ofRun } from "../personal-data/scan.ts";
import { DELETED } from "./words.ts";

/** What a change took away. A turn that is under way keeps this until its end. */
export interface Gone {
  /** Looked for in what the message's own run wrote. */
  words: string[];
  /** The rare words and whole sentences, which are looked for in what others wrote. */
  telltales: string[];
  /** With either, its own run loses all that it wrote. What a file showed need not be among the words. */
  isDeleted: boolean;
  lostFile: boolean;
  /** The runs that found it by a search or read it on the platform. */
  readers: string[];
}

const gone = fields<Gone>("gone");
const detail = fields<ToolCallDetail>("detail");
const [{ details }, m] = [messageRow(), messageRow("m.")];
const [checkpoint, state] = [checkpointIn("t.checkpoint"), fields<CorrectedRun>("state")];
const corrected = fields<{ run: CorrectedRun }>("t.checkpoint");

/** A message is in prompts for at most 60 more, and its files can be opened for 400 turns. After that only a summary has it. */
export const TURNS_REACHED = 500;
/** A long file among large results must not make the whole deletion time out. */
const WORDS_IN_A_HURRY = 20;

export const textsOf = (list: Field) => `array(select jsonb_array_elements_text(${json(list)}))`;

/** Of a row of `tool_calls`. */
export const WITHOUT_RESULT = `strike(detail, null) || jsonb_build_object(${key(detail.input)}, ${json(detail.input)})`;

/** Of the row `t` of `turns`. A click's turn names its run only once it has taken that up. */
export const RUN = `coalesce(t.continues, ${checkpoint.run.id}, case when t.status = 'running' then (
  select split_part(${m.details.click.requestId}, '-', 1) from threadline.messages m
  where m.conversation_id = t.conversation_id and m.turn_id = t.id limit 1) end, t.reference)`;

/** With the lane's row locked: the conversation's unfinished turns, those that are put off included. */
const runningTurns = `
create function running_turns(conversation threadline.conversations) returns bigint[]
language sql stable as $$
  select array(select t.id from threadline.lanes l join threadline.turns t on t.id = any (l.passed_turns || l.turn_id)
    where l.id = conversation.lane_id and t.conversation_id = conversation.id and t.status = 'running')
$$`;

/** With the lane's row locked: closes a run's open requests. A turn of their own then takes the cards down. */
const withdrawRun = `
create function withdraw_run(run text, conversation threadline.conversations) returns void
language plpgsql set search_path from current as $$
begin
  update threadline.runs set state = state || ${literal<Run>({ isWithdrawn: true })} where id = run;
  update threadline.messages m set not_before = null, details = m.details || ${literal<Details>({ isWithdrawal: true })}
  from threadline.requests r
  where r.run_id = run and r.status = 'open' and m.key = conversation.id || '/expiry/' || r.id and m.turn_id is null;
  if found then perform rearm_lane(conversation.lane_id); end if;
end $$`;

/** Strikes words, or with null all, from what is stored under a run's id. */
const strikeRun = `
create function strike_run(run text, conversation threadline.conversations, words text[]) returns void
language plpgsql set search_path from current as $$
begin
  -- The tool would get other input than its card shows.
  if exists (select from threadline.requests where run_id = run and status = 'open'
    and (words is null or input <> strike(input, words, 'input'))) then
    perform withdraw_run(run, conversation);
  end if;
  update threadline.requests set input = strike(input, words, 'input') where run_id = run and input <> strike(input, words, 'input');
  update threadline.runs set state = strike(state, words) where id = run and state <> strike(state, words);
  update threadline.tool_calls set detail = strike(detail, words) where ${ofRun("run")} and detail <> strike(detail, words);
  delete from threadline.artifacts where ${ofRun("run")}
    and (words is null or held(name || encode(decode(data, 'base64'), 'escape'), words) <> '{}');
end $$`;

/** A turn that was stopped for a deletion needs only what it has yet to show. */
const blankCheckpoint = `
create function blank_checkpoint(turn bigint) returns void
language plpgsql set search_path from current as $$
begin
  update threadline.turns t set checkpoint = (
    select jsonb_object_agg(key, case when key in (${key(checkpoint.delivery)}, ${key(checkpoint.context)}) then value
      else strike(value, null, key) end)
    from jsonb_each(checkpoint))
  where id = turn and is_forgotten and checkpoint is not null;
  if not found then return; end if;
  update threadline.checkpoint_parts set value = strike(value, null) where turn_id = turn and starts_with(path, 'run.');
end $$`;

/** Returns the turns of their past occurrences. A text with holes would be a useless reminder, or another task. */
const forgetSchedules = `
create function forget_schedules(conversation text, run text, words text[]) returns bigint[]
language plpgsql set search_path from current as $$
declare
  schedule bigint;
  occurrences bigint[] := '{}';
begin
  for schedule in
    select id from threadline.schedules
    where conversation_id = conversation and starts_with(key, conversation || '/' || run) and text <> strike_text(text, words)
  loop
    perform end_schedule(schedule, 'deleted');
    update threadline.schedules set text = '${DELETED}', message = strike(message, null) where id = schedule;
    with blanked as (
      update threadline.messages set text = '', hidden = true, details = strike(details, null)
      where conversation_id = conversation and turn_id is not null and ${details.proactive.scheduleId} = schedule::text
      returning turn_id)
    select occurrences || array_agg(turn_id) into occurrences from blanked;
  end loop;
  return occurrences;
end $$`;

/** Removes all that a turn said and did, and keeps who asked, who decided, the tools, the times and the outcome. */
const blankTurn = `
create function blank_turn(t threadline.turns, run text, conversation threadline.conversations, words text[]) returns void
language plpgsql set search_path from current as $$
declare
  -- Other questions that it answered must not look unanswered.
  is_shared boolean := exists (
    select from threadline.messages where conversation_id = conversation.id and turn_id = t.id and role = 'user' and not hidden);
begin
  update threadline.turns set trace = strike(trace, null), prompt = null, is_forgotten = true where id = t.id;
  update threadline.ratings set comment = null where turn_id = t.id;
  perform strike_run(run, conversation, null), blank_checkpoint(t.id);
  update threadline.messages set
    text = case when is_shared then strike_text(text, words) else '' end, hidden = hidden or not is_shared
  where key = conversation.id || '/answer/' || t.id and text <> strike_text(text, words);
  update threadline.messages set details = ${without(details.results)} where key = conversation.id || '/answer/' || t.id;
end $$`;

/**
 * With the lane's row locked: clears a conversation of what a change took away. `asked` are the turns that answered
 * the message, and `seen` all those through which it came into the conversation. Returns the turns that it stopped.
 */
const forgetCopies = `
create function forget_copies(conversation threadline.conversations, asked bigint[], seen bigint[], gone jsonb) returns bigint[]
language plpgsql set search_path from current as $$
declare
  is_whole boolean := ${isTrue(gone.isDeleted)} or ${isTrue(gone.lostFile)};
  own_words text[] := ${textsOf(gone.words)} || ${textsOf(gone.telltales)};
  own_runs text[] := array(select ${RUN} from threadline.turns t where id = any (asked));
  since bigint := (select min(id) from unnest(seen) id);
  lane threadline.lanes := lock_lane_of(conversation.id);
  running bigint[] := running_turns(conversation);
  running_runs text[] := array(select ${RUN} from threadline.turns t where id = any (running));
  -- No message is left of those that it answered.
  is_orphan boolean := is_whole and not exists (
    select from threadline.messages
    where conversation_id = conversation.id and turn_id = any (asked) and role = 'user' and not ${has(details.isDeleted)});
  stopped bigint[] := array(select id from threadline.turns t where is_orphan and id = any (running) and ${RUN} = any (own_runs));
  occurrences bigint[] := '{}';
  hurries_at timestamptz := clock_timestamp() + interval '1 second';
  standing text;
  telltales text[];
  words text[];
  r record;
  is_own boolean;
begin
  if since is null then return '{}'; end if;
  delete from threadline.prompt_texts where conversation_id = conversation.id and turn_id >= since;
  update threadline.turns set is_stopped = true where id = any (stopped);
  if lane.turn_id = any (stopped) then perform stop_turn(lane); end if;
  seen := seen || array(
    select m.turn_id from threadline.messages m where ${has(m.details.redo)} and ${m.details.redo.of} = any (own_runs));

  -- What another message also says was not necessarily copied from this one.
  select coalesce(lower(string_agg(text, ' ')), '') into standing from (
    select text from threadline.messages
    where conversation_id = conversation.id and turn_id is not null and not hidden
      and (turn_id < since or (role <> 'assistant' and not ${has(details.proactive)}))
    order by turn_id desc limit ${TURNS_REACHED}) latest;
  telltales := array(select word from unnest(${textsOf(gone.telltales)}) word where strpos(standing, lower(word)) = 0);

  for r in
    select t as turn, ${RUN} as run, ${m.details.redo.of} as redone
    from threadline.turns t left join lateral (
      select * from threadline.messages where conversation_id = t.conversation_id and turn_id = t.id and role = 'user' limit 1) m on true
    where t.id = any (array(select later.id from (select distinct unnest(seen) as first) firsts, lateral (
      select id from threadline.turns where conversation_id = conversation.id and id >= first order by id limit ${TURNS_REACHED}) later))
    order by t.id
  loop
    -- It would act on words with holes. Its end comes here again.
    continue when r.run = any (running_runs) and not (is_orphan and r.run = any (own_runs));
    -- A call does not say for certain which file it read, and the others can be read again.
    update threadline.tool_calls set detail = ${WITHOUT_RESULT}
    where ${isTrue(gone.lostFile)} and ${ofRun("r.run")} and ${detail.toolName} = ${FILE_TOOL};
    is_own := r.run = any (own_runs) or coalesce(r.redone = any (own_runs), false);
    if clock_timestamp() > hurries_at then telltales := telltales[:${WORDS_IN_A_HURRY}]; end if;
    words := case when is_own then own_words else telltales end;
    if (r.turn).id = any (occurrences) or (is_own and is_whole) then
      perform blank_turn(r.turn, r.run, conversation,
        case when is_own and not ${isTrue(gone.lostFile)} then nullif(words, '{}') end);
    elsif words <> '{}' then
      update threadline.turns set trace = strike(trace, words) where id = (r.turn).id and trace <> strike(trace, words);
      perform strike_run(r.run, conversation, words);
      update threadline.ratings set comment = strike_text(comment, words) where turn_id = (r.turn).id and comment is not null;
      update threadline.messages set text = strike_text(text, words), details = strike(details, words)
      where conversation_id = conversation.id and turn_id = (r.turn).id and (role = 'assistant' or ${has(details.proactive)})
        and held(text || details::text, words) <> '{}';
      if found then perform void_summary(conversation.id, (r.turn).id); end if;
      update threadline.messages set details = details || jsonb_build_object(${key(details.quotes)}, strike(${json(details.quotes)}, telltales))
      where conversation_id = conversation.id and turn_id = (r.turn).id and held(${details.quotes}, telltales) <> '{}';
    end if;

    if is_own and is_orphan then words := null; end if;
    continue when words = '{}';
    occurrences := occurrences || forget_schedules(conversation.id, r.run, case when is_whole then words else telltales end);
    -- A fact does not name its turn, so it is known by its owner and its time.
    delete from threadline.facts f using threadline.conversations c, threadline.turns first, threadline.messages m
    where c.id = conversation.id and first.reference = r.run and (m.conversation_id, m.turn_id, m.role) = (c.id, first.id, 'user')
      and (f.bot, f.audience, f.owner) = (${factsKey(`${m.author.userId}`)})
      and f.created_at between (r.turn).created_at and coalesce((r.turn).finished_at, 'infinity')
      and f.text <> strike_text(f.text, words);
  end loop;

  -- A run that waits or is put off reads its corrections anew, as they stand then.
  update threadline.turns t set checkpoint = t.checkpoint #- ${pathTo(corrected.run.corrections)}
  where id = any (running) and ${has(corrected.run.corrections)};
  update threadline.runs set state = ${without(state.corrections)}
  where id in (select run_id from threadline.requests where conversation_id = conversation.id and status = 'open')
    and id <> all (running_runs) and ${has(state.corrections)};

  -- A waiting run's prompt holds the history as plain text. It goes on without that, or without what it has read.
  words := array(select word from unnest(own_words) word where strpos(standing, lower(word)) = 0);
  update threadline.runs set state = redact(state, jsonb_build_object('isNear', ${json(gone.readers)} ? id or ${isTrue(gone.lostFile)},
    'isTouched', is_whole and held((${json(state.paused.prompt)} - 0)::text, words) <> '{}'))
  where id in (select run_id from threadline.requests where conversation_id = conversation.id and status = 'open')
    and id <> all (running_runs) and id <> all (own_runs) and (is_whole or ${json(gone.readers)} ? id);
  return stopped;
end $$`;

export const COPY_FUNCTIONS = [
  runningTurns,
  withdrawRun,
  strikeRun,
  blankCheckpoint,
  forgetSchedules,
  blankTurn,
  forgetCopies,
];
