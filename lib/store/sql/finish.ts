import type { ContextMessage, Ending } from "../records.ts";
import { checkpointIn, type Details, type Input, messageRow } from "./calls.ts";
import { NEXT_CHECK, ON_EVERY_TURN } from "./claim.ts";
import { fields, has, isTrue, json, key, literal, pathTo, without } from "./json.ts";

const [{ details, place, author }, m, stop] = [messageRow(), messageRow("m."), messageRow("stop.")];
const checkpoint = checkpointIn("checkpoint");
const read = fields<NonNullable<Ending["files"]>[number]>("read");
const seen = fields<ContextMessage>("seen");

/** Stamps the lane, and stores a checkpoint if there is one. With `releaseMs` it also gives the turn up. */
export const save = (input: Input<"save">) => `
create function save(input jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  releases boolean := ${has(input.releaseMs)};
  turn bigint;
  passed bigint[];
  part record;
  verdict jsonb;
begin
  update threadline.lanes set
    fence = fence + releases::int,
    owner = case when not releases then owner end,
    stamped_at = case when not releases then clock_timestamp() end,
    wake_at = case when releases
      then clock_timestamp() + ${input.releaseMs}::int * interval '1 millisecond' else ${NEXT_CHECK} end
  where id = ${input.laneId} and fence = ${input.fence}::int returning turn_id, passed_turns into turn, passed;
  if not found then return 'false'; end if;
  if ${has(input.checkpoint)} then
    update threadline.turns set
      checkpoint = ${json(input.checkpoint)},
      attempts = case when ${isTrue(input.progressed)} then 1 else attempts end
    -- A write that timed out may still land after a newer one.
    where id = turn and coalesce(${checkpoint.revision}::int, 0) < ${input.checkpoint.revision}::int;
    if found then
      if ${isTrue(input.parts.isAll)} then delete from threadline.checkpoint_parts where turn_id = turn; end if;
      for part in select * from jsonb_each_text(${json(input.parts.changed)}) loop
        if part.value is null then
          delete from threadline.checkpoint_parts where turn_id = turn and path = part.key;
        else
          insert into threadline.checkpoint_parts (turn_id, path, value) values (turn, part.key, part.value::jsonb)
          on conflict (turn_id, path) do update set value = excluded.value;
        end if;
      end loop;
    end if;
  end if;
  if ${isTrue(input.blameless)} then
    update threadline.turns set attempts = attempts - 1 where id = turn;
  end if;
  select (case when is_stopped then '"stop"' else 'true' end)::jsonb into verdict from threadline.turns where id = turn;
  if verdict <> 'true' then perform blank_checkpoint(turn); end if;
  if verdict = 'true' and ${has(input.reader)} and not releases then
    return coalesce(unread_by(${json(input.reader)}, ${input.laneId}, turn), verdict);
  end if;
  if not ${isTrue(input.yields)} then return verdict; end if;

  update threadline.turns set resume_at = clock_timestamp() + ${input.releaseMs}::int * interval '1 millisecond' where id = turn;
  -- Others may be waiting for what it has reserved.
  perform release_holds(turn::text, coalesce(${json(input.checkpoint.spend)}, '{}'));
  if passing_click(${input.laneId}, passed || turn) is not null then verdict := '"click"'; end if;
  if verdict <> 'true' then update threadline.lanes set wake_at = clock_timestamp() where id = ${input.laneId}; end if;
  return verdict;
end $$`;

/** Ends the turn and claims the next under one row lock, so that no message can fall between the two. */
export const finish = (input: Input<"finish">) => `
create function finish(input jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  lane threadline.lanes;
  conversation text;
  taken_run text;
  its_audience text;
  redone text;
  person text := ${input.speaker};
  has_checkpoint boolean;
  recipe jsonb;
begin
  select * into lane from threadline.lanes where id = ${input.laneId} for update;
  if lane.fence <> ${input.fence}::int then
    return claim_again(lane, input);
  end if;

  select conversation_id, case when ${has(checkpoint.run.paused)} then ${checkpoint.run.id} end, checkpoint is not null
  into conversation, taken_run, has_checkpoint from threadline.turns where id = lane.turn_id;
  if has_checkpoint then delete from threadline.checkpoint_parts where turn_id = lane.turn_id; end if;
  perform close_run(lane, conversation, ${json(input.run)}, taken_run);
  if ${has(input.prompt)} then recipe := keep_prompt(lane.turn_id, ${json(input.prompt)}); end if;
  update threadline.turns set status = ${input.status}, shown_ids = ${json(input.shownIds)}, trace = ${json(input.trace)},
    reason = ${input.reason}, events = ${json(input.timeline.events)},
    input_tokens = coalesce(${input.timeline.inputTokens}::int, 0),
    output_tokens = coalesce(${input.timeline.outputTokens}::int, 0),
    cached_tokens = coalesce(${input.timeline.cachedTokens}::int, 0),
    cost_usd = ${input.timeline.costUsd}::float8, first_text_ms = ${input.timeline.firstTextMs}::int,
    continues = nullif(coalesce(${input.run.id}, taken_run), reference), side_effects = ${json(input.sideEffects)},
    prompt = recipe, checkpoint = null, finished_at = clock_timestamp()
  where id = lane.turn_id;

  -- An expiry has none of its own.
  select coalesce(nullif(m.audience, ''), c.audience), ${m.details.redo.of} into its_audience, redone
  from threadline.messages m join threadline.conversations c on c.id = m.conversation_id
  where m.conversation_id = conversation and m.turn_id = lane.turn_id limit 1;
  if redone is not null and ${input.status} in ('answered', 'resent', 'waiting') then
    perform mark_dealt_with(lane, conversation, redone);
  end if;

  if ${has(input.changes.withdraws)} then
    update threadline.messages set not_before = null, details = details || ${literal<Details>({ isWithdrawal: true })}
    where turn_id is null and key in (
      select conversation || '/expiry/' || id from jsonb_array_elements_text(${json(input.changes.withdraws)}) id);
  end if;

  if ${isTrue(input.servesStops)} then
    update threadline.messages m set details = m.details || ${literal<Details>({ isCancelled: true })} from threadline.messages stop
    where stop.lane_id = lane.id and stop.turn_id is null and stop.conversation_id = conversation
      and ${stop.details.control} = 'stop' and m.lane_id = lane.id and m.turn_id is null
      and m.conversation_id = conversation and m.position <= stop.position and ${m.author.userId} = ${stop.author.userId};
  end if;

  update threadline.messages set
    place = ${without(place.secret)},
    hidden = hidden or case when ${has(details.correction)} then ${isTrue(input.hidesCorrections)} else ${input.hideQuestion}::boolean end,
    details = case when ${has(details.correction)} then details when ${has(input.questionText)} then ${without(details.bareText)} || ${literal<Details>({ isRewritten: true })}
      when ${isTrue(input.dropsPost)} then details #- ${pathTo(details.proactive.post)} else details end
      #- ${pathTo(details.given.earlier)} #- ${pathTo(details.reserve)},
    author = case when ${author.userId} = ${input.author.userId} then ${json(input.author)} else author end,
    text = case when ${has(details.correction)} then text else coalesce(${input.questionText}, text) end
  where conversation_id = conversation and turn_id = lane.turn_id;

  if ${has(input.files)} then
    update threadline.messages m set details = m.details || jsonb_build_object(${key(details.attachments)}, ${json(read.attachments)})
    from jsonb_array_elements(${json(input.files)}) read
    where m.key = ${read.key} and m.conversation_id = conversation and not ${has(m.details.isDeleted)};
  end if;

  -- Context has keys of its own, so that it never makes a delayed mention look like a duplicate.
  insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, author, text, details)
  select conversation || '/context/' || ${seen.id}, conversation, lane.id, its_audience, lane.turn_id,
    ${seen.position}::numeric, 'context', ${json(seen.author)}, ${seen.text}, ${without(seen.author, seen.text)}
  from jsonb_array_elements(${json(input.context)}) seen on conflict do nothing;

  -- An answer that nobody saw is kept for a resend, out of prompts and search.
  if ${has(input.answer, input.unseenAnswer)} then
    insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, text, hidden, details)
    values (conversation || '/answer/' || lane.turn_id, conversation, lane.id, its_audience, lane.turn_id, 'infinity',
      'assistant', coalesce(${input.answer}, ${input.unseenAnswer}), not ${has(input.answer)},
      case when ${has(input.results)} then jsonb_build_object(${key(details.results)}, ${json(input.results)}) else '{}' end
        || case when ${has(input.partIds)} then jsonb_build_object(${key(details.partIds)}, ${json(input.partIds)}) else '{}' end);
  end if;
  update threadline.conversations set
    muted = coalesce(${input.changes.muted}::boolean, muted),
    is_handed_off = coalesce(${input.changes.isHandedOff}::boolean, is_handed_off),
    silences = coalesce(${input.changes.silences}::int, silences),
    pinned_agent = coalesce(${input.changes.pinnedAgent}, pinned_agent),
    forgotten_up_to = case when ${has(input.changes.forgets)} then lane.turn_id else forgotten_up_to end,
    summary = case when ${has(input.changes.forgets)} then null else summary end,
    summary_version = summary_version + coalesce(${has(input.changes.forgets)}, false)::int,
    speaker = coalesce(speaker, person),
    is_crowded = is_crowded or coalesce(speaker <> person, false),
    bot_turns = case when person is null then bot_turns + (${isTrue(input.countsBotTurn)})::int else 0 end,
    shown_up_to = greatest(shown_up_to, (
    select max(shown::numeric) from jsonb_array_elements_text(${json(input.shownIds)}) shown where shown ~ '^[0-9.]+$'))
  where id = conversation;
  if ${json(input.context)} <> '[]' then
    perform apply_early_changes(conversation, array(
      select conversation || '/context/' || ${seen.id} from jsonb_array_elements(${json(input.context)}) seen));
  end if;
  if has_checkpoint then perform apply_to_readings(lane.turn_id); end if;
  perform settle_amendments(lane.turn_id);
  perform settle_spend(lane, input);
  perform tally_turn(lane);
  return claim_next(lane, input);
end $$`;
