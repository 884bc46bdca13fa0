import type { IncomingMessage } from "../records.ts";
import { type Input, messageRow, type Result } from "./calls.ts";
import { type Field, fields, has, isTrue, json, object, pathTo, without } from "./json.ts";

const message = fields<IncomingMessage>("message");
const [{ details }, m] = [messageRow(), messageRow("m.")];

/** How many occurrences in a row may come to nothing. A model or a budget is more likely to come back than a channel. */
const MAX_FAILURES = { undeliverable: 3, other: 10 };

const timeOf = (ms: Field) => `timestamptz 'epoch' + ${ms}::bigint * interval '1 millisecond'`;
const occurrenceId = (schedule: string) =>
  `'schedule-' || ${schedule}.id || '-' || floor(extract(epoch from ${schedule}.next_at) * 1000)`;

/** With its row locked: an idle lane is next due when its first waiting message is. */
const rearmLane = `
create function rearm_lane(lane text) returns void
language sql as $$
  update threadline.lanes set wake_at = case when passed_turns is not null then now() else (
    select min(coalesce(not_before, now())) from threadline.messages where lane_id = lane and turn_id is null) end
  where id = lane and turn_id is null
$$`;

/** Makes an arrival's conversation if need be, and locks its lane. The bot does not follow a thread for posting in it. */
const enterConversation = (input: Input<"queue_post">) => `
create function enter_conversation(input jsonb) returns threadline.conversations
language plpgsql set search_path from current as $$
declare
  conversation threadline.conversations;
begin
  insert into threadline.conversations
    (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm, resource_id, memory_thread_id)
  values (
    ${input.conversationId}, ${input.laneId}, ${input.bot}, ${input.adapter}, ${input.message.workspaceId},
    ${input.message.channelId}, ${input.audience}, ${input.message.isDM}::boolean, ${input.resourceId},
    case when ${has(input.resourceId)} then gen_random_uuid()::text end)
  on conflict (id) do nothing;
  select * into conversation from threadline.conversations where id = ${input.conversationId};
  insert into threadline.lanes (id, bot) values (conversation.lane_id, conversation.bot) on conflict do nothing;
  perform from threadline.lanes where id = conversation.lane_id for update;
  return conversation;
end $$`;

/** With the lane's row locked: lets a message wait for its time. False if its key is taken. */
const queueMessage = `
create function queue_message(conversation text, its_key text, message jsonb, due timestamptz) returns boolean
language plpgsql set search_path from current as $$
declare
  lane text;
begin
  insert into threadline.messages
    (key, conversation_id, lane_id, audience, position, role, author, text, details, place, alone, not_before)
  select its_key, id, lane_id, audience, ${message.position}::numeric, 'user', ${json(message.author)}, ${message.text},
    ${without(message.author, message.text, message.place)}, ${json(message.place)}, true, due
  from threadline.conversations where id = conversation
  on conflict do nothing returning lane_id into lane;
  if not found then return false; end if;
  perform rearm_lane(lane);
  return true;
end $$`;

const queuePost = (input: Input<"queue_post">) => `
create function queue_post(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  conversation threadline.conversations;
  exhausted jsonb;
begin
  -- Before a conversation is made, as a repeat may name another than the first try did.
  if not exists (select from threadline.messages where key = ${input.key}) then
    conversation := enter_conversation(input);
    if ${has(input.counts)} and not exists (select from threadline.messages where key = ${input.key}) then
      exhausted := count_message(set_accounts(${json(input.counts.accounts)}, conversation.id, ${json(input.counts.admission)}, true));
    end if;
    if exhausted is not null then return ${object<Partial<Result<"queue_post">>>({ exhausted: "exhausted" })}; end if;
    perform queue_message(conversation.id, ${input.key}, ${json(input.message)}, now());
    update threadline.conversations set subscribed = true where id = conversation.id and ${isTrue(input.subscribes)};
  end if;
  return (
    select ${object<Result<"queue_post">>({
      conversationId: "conversation_id",
      fingerprint: json(details.fingerprint),
      attempt: json(details.attempt),
    })}
    from threadline.messages where key = ${input.key});
end $$`;

const queueOccurrence = `
create function queue_occurrence(schedule threadline.schedules, its_position text) returns boolean
language sql set search_path from current as $$
  select queue_message(schedule.conversation_id, schedule.conversation_id || '/' || ${occurrenceId("schedule")},
    jsonb_set(schedule.message, ${pathTo(message.proactive.scheduleId)}, to_jsonb(schedule.id::text)) || ${object<
      Partial<IncomingMessage>
    >({
      id: occurrenceId("schedule"),
      position: "its_position",
      sentAt: "floor(extract(epoch from schedule.next_at) * 1000)",
      cron: "schedule.cron",
      timeZone: "schedule.time_zone",
    })},
    schedule.next_at)
$$`;

/** Returns nothing when its owner has as many as they may. */
const addSchedule = (input: Input<"add_schedule">) => `
create function add_schedule(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  schedule threadline.schedules;
begin
  perform pg_advisory_xact_lock(hashtext('threadline.schedules'), hashtext(${input.owner}));
  select * into schedule from threadline.schedules where bot = ${input.bot} and key = ${input.key};
  if found then return ${object<Result<"add_schedule">>({ id: "schedule.id", isRepeat: "true" })}; end if;
  if (select count(*) from threadline.schedules where bot = ${input.bot} and owner = ${input.owner} and next_at is not null)
    >= ${input.most}::int then return null;
  end if;
  perform enter_conversation(input);
  insert into threadline.schedules (bot, key, owner, conversation_id, text, cron, time_zone, message, next_at)
  values (${input.bot}, ${input.key}, ${input.owner}, ${input.conversationId}, ${input.text}, ${input.cron},
    ${input.timeZone}, ${json(input.message)}, ${timeOf(input.first.at)})
  returning * into schedule;
  perform queue_occurrence(schedule, ${input.first.position});
  return ${object<Result<"add_schedule">>({ id: "schedule.id", isRepeat: "false" })};
end $$`;

/** The lane comes first, as it does for every other writer. */
const lockSchedule = `
create function lock_schedule(its_id bigint) returns threadline.schedules
language plpgsql set search_path from current as $$
declare
  schedule threadline.schedules;
begin
  perform from threadline.lanes where id = (
    select c.lane_id from threadline.schedules s join threadline.conversations c on c.id = s.conversation_id
    where s.id = its_id) for update;
  select * into schedule from threadline.schedules where id = its_id for update;
  return schedule;
end $$`;

/** Queues the occurrence after the one that fired. Only the first call for an occurrence does anything. */
const advanceSchedule = (input: Input<"advance_schedule">) => `
create function advance_schedule(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  schedule threadline.schedules := lock_schedule(${input.id}::bigint);
begin
  update threadline.schedules
  set next_at = ${timeOf(input.next.at)}, ended_at = case when not ${has(input.next)} then now() end
  where id = schedule.id and next_at = ${timeOf(input.firedAt)} returning * into schedule;
  if schedule.next_at is not null then perform queue_occurrence(schedule, ${input.next.position}); end if;
  return null;
end $$`;

/** Withdraws its waiting occurrence. Without a reason to keep for its maker, it is deleted. */
const endSchedule = `
create function end_schedule(its_id bigint, reason text) returns void
language plpgsql set search_path from current as $$
declare
  schedule threadline.schedules := lock_schedule(its_id);
  lane text;
begin
  delete from threadline.messages
  where key = schedule.conversation_id || '/' || ${occurrenceId("schedule")} and turn_id is null returning lane_id into lane;
  perform rearm_lane(lane);
  delete from threadline.schedules where id = its_id and reason is null;
  update threadline.schedules set next_at = null, stopped_for = reason, ended_at = now() where id = its_id;
end $$`;

const cancelSchedule = (input: Input<"cancel_schedule">) => `
create function cancel_schedule(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  perform from threadline.schedules
  where id = ${input.id}::bigint and bot = ${input.bot} and owner = coalesce(${input.owner}, owner)
    and (next_at is not null or stopped_for is not null);
  if not found then return 'false'; end if;
  perform end_schedule(${input.id}::bigint, null);
  return 'true';
end $$`;

const stopWorkspaceSchedules = (input: Input<"stop_workspace_schedules">) => `
create function stop_workspace_schedules(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  perform end_schedule(s.id, 'undeliverable')
  from threadline.schedules s join threadline.conversations c on c.id = s.conversation_id
  where (s.bot, c.adapter, c.workspace_id) = (${input.bot}, ${input.adapter}, ${input.workspaceId}) and s.next_at is not null;
  return null;
end $$`;

/** Counts how an occurrence's turn ended. A pause or a limit passes, so it counts neither way. Returns its status if that stopped the schedule. */
const judgeOccurrence = (input: Input<"judge_occurrence">) => `
create function judge_occurrence(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  schedule threadline.schedules := lock_schedule(${input.id}::bigint);
  ending text;
  is_failure boolean;
begin
  select status, status in ('undeliverable', 'failed', 'refused') into ending, is_failure from threadline.turns t
  where reference = ${input.reference} and conversation_id = schedule.conversation_id and status <> 'running'
    and (status <> 'refused' or exists (
      select from threadline.messages m
      where m.conversation_id = t.conversation_id and m.turn_id = t.id and ${has(m.details.standing.refusal)}));
  if not found or schedule.next_at is null then return null; end if;
  update threadline.schedules set failures = case when is_failure then failures + 1 else 0 end
  where id = schedule.id returning * into schedule;
  if schedule.failures < (case ending when 'undeliverable' then ${MAX_FAILURES.undeliverable} else ${MAX_FAILURES.other} end)
    then return null;
  end if;
  perform end_schedule(schedule.id, ending);
  return to_jsonb(ending);
end $$`;

export const SCHEDULE_FUNCTIONS = [
  rearmLane,
  enterConversation,
  queueMessage,
  queuePost,
  queueOccurrence,
  addSchedule,
  lockSchedule,
  advanceSchedule,
  endSchedule,
  cancelSchedule,
  stopWorkspaceSchedules,
  judgeOccurrence,
];
