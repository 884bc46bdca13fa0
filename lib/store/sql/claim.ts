import type { Attachment } from "../../contract/attachment.ts";
import type { ToolCallDetail } from "../../contract/reply.ts";
import type { Reservation } from "../budgets.ts";
import { checkpointWithParts } from "../checkpoints.ts";
import { LOCK_MS } from "../coordinator.ts";
import { type Fact, factsKey } from "../facts.ts";
import type { Claim, Ending, HistoryEntry, HistoryWindow, PastResult, StoredMessage } from "../records.ts";
import { type Claimed, type Claiming, checkpointIn, type Input, messageRow } from "./calls.ts";
import { fields, has, isTrue, json, key, literal, object } from "./json.ts";

const input = fields<Claiming>("input");
const history = fields<HistoryWindow>("history");
const results = fields<Ending["results"]>("results");
const call = fields<ToolCallDetail & { output: { type: string } }>("unpacked.detail");
const claim = fields<Claim>("claim");
const saved = checkpointIn("saved");
const [m, h, head, waiting] = [messageRow("m."), messageRow("h."), messageRow("head."), messageRow("waiting.")];

const MAX_MESSAGES_IN_TURN = 20;
export const MAX_HISTORY_MESSAGE_CHARS = 40_000;

/** These statements find rows by key, so one plan suits all values. Planning them afresh cost a fifth of their time. */
export const ON_EVERY_TURN = "set search_path from current set plan_cache_mode = force_generic_plan";

export const NEXT_CHECK = `clock_timestamp() + interval '${LOCK_MS} milliseconds'`;

/** Longer results give only a stub. */
const MAX_RESULT_CHARS = 2000;

/** What an earlier answer's tools returned, if the person who asked then is the sender of this turn. */
export const pastResults = `
create function past_results(results jsonb, conversation text, turn bigint) returns jsonb
language plpgsql stable as $$
begin
  if ${results.userId} is distinct from (
    select ${m.author.userId} from threadline.messages m where conversation_id = conversation and turn_id = turn limit 1
  ) then return null; end if;
  return (
    select jsonb_agg(${object<PastResult>({
      id: "c.id",
      toolName: call.toolName,
      input: `left(nullif(${json(call.input)}, 'null')::text, 500)`,
      chars: `length(${call.raw})`,
      text: `left(${call.raw}, ${MAX_RESULT_CHARS})`,
      isError: `${call.output.type} like 'error%'`,
    })} order by named.number)
    from jsonb_array_elements_text(${json(results.ids)}) with ordinality named (id, number)
      join threadline.tool_calls c on c.id = named.id,
      -- Unpacked once, however many of its fields are read.
      lateral (select c.detail || '{}' as detail offset 0) unpacked);
end $$`;

const attachment = fields<Attachment>("file");
const MAX_OLDER_WITH_FILES = 20;
/** Within `TURNS_REACHED`, so that a deletion finds all that was read of a file. */
export const FILES_REACH_TURNS = 400;

/** The messages that the conversation still remembers. */
const REMEMBERED = `m.conversation_id = c.id and m.turn_id < t.id and not m.hidden
  and m.turn_id > coalesce(c.forgotten_up_to, -9223372036854775807)`;
const isYoung = (createdAt: string) => `(${history.ttlMs} is null
  or ${createdAt} > clock_timestamp() - ${history.ttlMs}::float8 * interval '1 millisecond')`;
/** As the index messages_with_files has it, so that a conversation without files pays one look at that. */
export const HAS_FILES = "m.details @? '$.attachments[*].name'";
const WITH_FILES = `${REMEMBERED} and ${HAS_FILES}`;

const OLDER_FILES = `case when exists (select from threadline.messages m where ${WITH_FILES}) then (
  select jsonb_agg(${object<NonNullable<Claim["olderFiles"]>[number]>({ id: "h.id", attachments: "h.files" })} order by h.turn_id, h.position)
  from (
    select ${json(m.details.id)} as id, m.turn_id, m.position, (
      select jsonb_agg(file - ${key(attachment.reading)}) from jsonb_array_elements(${json(m.details.attachments)}) file
      where not ${isTrue(attachment.isVoice)} and coalesce(${attachment.reading.kind}, '') <> 'withheld') as files
    from threadline.messages m
    where ${WITH_FILES} and ${isYoung("m.created_at")} and (m.turn_id, m.position) <= (
      select m.turn_id, m.position from threadline.messages m where ${REMEMBERED}
      order by m.turn_id desc, m.position desc offset ${history.maxMessages}::int limit 1)
      and m.turn_id > coalesce((
        select id from threadline.turns where conversation_id = c.id order by id desc offset ${FILES_REACH_TURNS} limit 1), -9223372036854775807)
    order by m.turn_id desc, m.position desc limit ${MAX_OLDER_WITH_FILES}
  ) h) end`;

export const MESSAGE_COLUMNS = object<Partial<StoredMessage>>({
  key: "m.key",
  author: "m.author",
  text: "m.text",
  place: "m.place",
  opens: "m.opens",
  storedAt: "floor(extract(epoch from m.created_at) * 1000)",
});
export const SENDER = `(select ${m.author.userId} from threadline.messages m where m.conversation_id = c.id and m.turn_id = t.id limit 1)`;

/** The row `h` of `messages`, for the turn `t` of the conversation `c`. */
export const historyEntry = (hasResults: string) =>
  object<HistoryEntry>({
    key: "h.key",
    turnId: "h.turn_id",
    role: "h.role",
    author: "h.author",
    id: json(h.details.id),
    gapAfter: json(h.details.gapAfter),
    sentAt: json(h.details.sentAt),
    attachments: json(h.details.attachments),
    quotes: json(h.details.quotes),
    ageMs: "floor(extract(epoch from clock_timestamp() - h.created_at) * 1000)",
    results: `case when ${has(h.details.results)} and not ${has(h.details.isDeleted)} and ${hasResults}
            then past_results(${json(h.details.results)}, c.id, t.id) end`,
    text: `case when length(h.text) > ${MAX_HISTORY_MESSAGE_CHARS}
            then left(h.text, ${MAX_HISTORY_MESSAGE_CHARS}) || ' [cut]' else h.text end`,
  });

/** All that the lane's current turn needs, as a `Claim`. */
export const describeClaim = `
create function describe_claim(lane threadline.lanes, history jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  return (
    select ${object<Claimed>({
      laneId: "lane.id",
      fence: "lane.fence",
      turn: {
        reference: "t.reference",
        attempts: "t.attempts",
        isStopped: "t.is_stopped",
        checkpoint: checkpointWithParts("t"),
        startedAt: "floor(extract(epoch from t.created_at) * 1000)",
        ageMs: "floor(extract(epoch from clock_timestamp() - t.created_at) * 1000)",
      },
      conversation: {
        id: "c.id",
        adapter: "c.adapter",
        channelId: "c.channel_id",
        parentId: "c.parent_id",
        memoryThreadId: "c.memory_thread_id",
        audience: "c.audience",
        hasOwner: "c.has_owner",
        summary: "c.summary",
        summaryUpTo: "c.summary_up_to",
        summaryVersion: "c.summary_version",
        muted: "c.muted",
        isHandedOff: "c.is_handed_off",
        silences: "c.silences",
        pinnedAgent: "c.pinned_agent",
        speaker: "c.speaker",
        isCrowded: "c.is_crowded",
        botTurns: "c.bot_turns",
        resourceId: "c.resource_id",
        shownUpTo: `(
          select greatest(c.shown_up_to, min(m.position))::text from threadline.messages m
          where m.conversation_id = c.id and m.turn_id = t.id)`,
      },
      pauses: "array(select name from threadline.pauses where bot = lane.bot)",
      // A run that a click lets go on is paid for by the person who asked.
      settings: `settings_in(c.id, array(
        select c.adapter || ':' || ${SENDER} union
        select c.adapter || ':' || r.requester from threadline.requests r where r.conversation_id = c.id and r.status = 'open'))`,
      limits: `(
        select jsonb_object_agg(name, ceil(extract(epoch from ends_at - clock_timestamp()) * 1000))
        from threadline.rate_limits where bot = lane.bot and ends_at > now())`,
      hasPast: `exists (
        select from threadline.messages m where m.conversation_id = c.id and m.turn_id = t.id
          and ${isTrue(m.details.inThread)} and (m.opens or ${m.details.kind} = 'mention')
      ) and exists (select from threadline.messages m where m.conversation_id = c.id and m.turn_id < t.id)`,
      facts: `(
        select coalesce(jsonb_agg(${object<Fact>({ id: "f.id", text: "f.text" })} order by f.id), '[]')
        from threadline.facts f
        where (f.bot, f.audience, f.owner) = (${factsKey(SENDER)}))`,
      openRequests: `(
        select coalesce(jsonb_agg(${object<Claim["openRequests"][number]>({
          id: "r.id",
          kind: "r.kind",
          requester: "r.requester",
          askedAt: "extract(epoch from r.asked_at) * 1000",
          isBotsJob: `r.kind = 'job' and exists (
            select from threadline.messages m where m.key = c.id || '/expiry/' || r.id and ${isTrue(m.author.isBot)})`,
        })} order by r.asked_at), '[]')
        from threadline.requests r where r.conversation_id = c.id and r.status = 'open')`,
      messages: `(
        select jsonb_agg(m.details || ${MESSAGE_COLUMNS} order by ${has(m.details.correction)}, m.position)
        from threadline.messages m where m.conversation_id = c.id and m.turn_id = t.id)`,
      history: `(
        select coalesce(jsonb_agg(${historyEntry(`not history @> ${literal<HistoryWindow>({ hasResults: false })}`)} order by h.turn_id, h.position), '[]')
        from (
          select * from threadline.messages m where ${REMEMBERED}
          order by m.turn_id desc, m.position desc limit ${history.maxMessages}::int
        ) h
        where ${isYoung("h.created_at")})`,
      olderFiles: OLDER_FILES,
    })}
    from threadline.turns t join threadline.conversations c on c.id = t.conversation_id
    where t.id = lane.turn_id);
end $$`;

/**
 * With the lane's row locked: the first waiting click that may pass these turns, which are put off. One for a run that
 * they have taken up may not, as the stored run does not show what they have done.
 */
export const passingClick = `
create function passing_click(lane text, passed bigint[]) returns text
language sql stable as $$
  select m.key from threadline.messages m
  where m.lane_id = lane and m.turn_id is null and ${m.details.kind} = 'click' and not exists (
    select from threadline.turns where id = any (passed)
      and (is_stopped or ${checkpointIn("checkpoint").run.id} = split_part(${m.details.click.requestId}, '-', 1)))
  order by m.position limit 1
$$`;

/** With the lane's row locked: makes a turn of the next waiting messages, or leaves the lane idle. */
export const claimNext = `
create function claim_next(lane threadline.lanes, input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  head threadline.messages;
  waiting threadline.messages;
  turn bigint;
  claim jsonb;
  click text;
begin
  if lane.passed_turns is not null then
    click := passing_click(lane.id, lane.passed_turns);
    if click is null then
      update threadline.lanes set fence = fence + 1, owner = null, stamped_at = null,
        turn_id = passed_turns[1], passed_turns = nullif(passed_turns[2:], '{}'), wake_at = coalesce(
          (select resume_at from threadline.turns where id = passed_turns[1] and not is_stopped), clock_timestamp())
      where id = lane.id;
      return null;
    end if;
  end if;

  for waiting in
    select * from threadline.messages where lane_id = lane.id and turn_id is null and key = coalesce(click, key)
      and (not_before is null or not_before <= clock_timestamp())
    -- An expiry goes last, so that a click made in time is not too late for having waited.
    order by not_before is not null, position limit ${MAX_MESSAGES_IN_TURN}
  loop
    if turn is null then
      head := waiting;
      if ${isTrue(input.mustWait)} then
        update threadline.lanes set wake_at = least(wake_at, clock_timestamp()), user_id = ${head.author.userId} where id = lane.id;
        return null;
      end if;
      insert into threadline.turns (conversation_id) values (head.conversation_id) returning id into turn;
    else
      exit when head.alone or waiting.alone or waiting.conversation_id <> head.conversation_id
        or ${waiting.author.userId} <> ${head.author.userId} or waiting.place <> head.place;
    end if;
    update threadline.messages set turn_id = turn where key = waiting.key;
  end loop;

  if turn is null then
    update threadline.lanes set fence = fence + 1, turn_id = null, owner = null, stamped_at = null, user_id = null,
      wake_at = (select min(not_before) from threadline.messages where lane_id = lane.id and turn_id is null)
    where id = lane.id;
    return null;
  end if;
  update threadline.lanes
  set fence = fence + 1, turn_id = turn, owner = ${input.owner}, stamped_at = clock_timestamp(), wake_at = ${NEXT_CHECK},
    user_id = ${head.author.userId}
  where id = lane.id returning * into lane;
  claim := describe_claim(lane, ${json(input.history)});
  if not ${has(head.details.reserve)} then return claim; end if;
  return claim || jsonb_build_object(${key(claim.reserved)}, reserve_for_claim(turn, ${json(head.details.reserve)} || ${object<
    Pick<Reservation, "accounts">
  >({
    accounts: `set_accounts(${json(head.details.reserve.accounts)}, head.conversation_id, ${json(head.details.standing)}, false)`,
  })}, claim));
end $$`;

/**
 * With the lane's row locked: the claim that an earlier try of this call won, if it still holds. Its owner counts the
 * stamp's age from this try, so the lane is stamped anew.
 */
export const claimAgain = `
create function claim_again(lane threadline.lanes, input jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  update threadline.lanes set stamped_at = clock_timestamp(), wake_at = ${NEXT_CHECK}
  where id = lane.id and owner = ${input.owner};
  return case when found then describe_claim(lane, ${json(input.history)}) end;
end $$`;

/** Claims an idle lane whose time has come, or takes a turn from an owner that is gone. */
export const takeOver = (input: Input<"take_over">) => `
create function take_over(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  lane threadline.lanes;
  was_released boolean;
  saved jsonb;
begin
  select * into lane from threadline.lanes where id = ${input.laneId} for update;
  if not found then return null; end if;
  if lane.fence <> ${input.fence}::int then return claim_again(lane, input) || ${literal<Claim>({ isResumed: true })}; end if;
  if lane.turn_id is null then return claim_next(lane, input); end if;
  was_released := lane.stamped_at is null;
  if was_released and exists (select from threadline.turns where id = lane.turn_id and resume_at is not null)
    and passing_click(lane.id, lane.passed_turns || lane.turn_id) is not null then
    update threadline.lanes set passed_turns = array(select unnest(passed_turns || turn_id) order by 1)
    where id = lane.id returning * into lane;
    return claim_next(lane, input);
  end if;

  update threadline.lanes
  set fence = fence + 1, owner = ${input.owner}, stamped_at = clock_timestamp(), wake_at = ${NEXT_CHECK}
  where id = lane.id and (was_released
    or stamped_at <= clock_timestamp() - ${input.silentMs}::int * interval '1 millisecond')
  returning * into lane;
  if not found then return null; end if;
  update threadline.turns set attempts = greatest(attempts + 1, ${input.leastAttempt}::int), resume_at = null
  where id = lane.turn_id returning checkpoint into saved;
  -- An owner that died at work may have spent all that it had reserved.
  perform release_holds(lane.turn_id::text,
    case when was_released or ${has(saved.outcome)} then coalesce(${json(saved.spend)}, '{}') end);
  return describe_claim(lane, ${json(input.history)}) || ${literal<Claim>({ isResumed: true })};
end $$`;
