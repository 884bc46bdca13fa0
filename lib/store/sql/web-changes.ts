import type { Arrival } from "../records.ts";
import { type EntryBody, type EntryWrite, FOR_GOOD } from "../web-records.ts";
import { type Amendment, editKey } from "./amend.ts";
import { messageRow } from "./calls.ts";
import { RUN, TURNS_REACHED } from "./forget/copies.ts";
import { MIN_WORD_CHARS } from "./forget/words.ts";
import { fields, has, isTrue, json, object, pathTo } from "./json.ts";
import { discardUploads } from "./personal-data/remove.ts";

// Web chat is its own platform, so an edit or a deletion also takes down what the bot has shown for the message.

const input = fields<Arrival & { bot: string }>("input");
const { message } = input;
const { details } = messageRow();
const body = fields<EntryBody & { status: string }>("e.body");

/** Before `amend`, with the channel's row locked: later replies lose the rare words that go, as their stored answers do. */
const strikeReplies = `
create function strike_replies(input jsonb) returns void
language plpgsql set search_path from current set plan_cache_mode = auto as $$
declare
  channel text := ${input.conversationId};
  since bigint := (select position from threadline.web_entries where channel_key = channel and id = ${message.id});
  words text[] := (select lost_rare_words(text, ${message.text}, ${MIN_WORD_CHARS.edit}) from threadline.messages where key = ${input.key});
  later threadline.web_entries[];
  struck record;
  next bigint;
begin
  if coalesce(words, '{}') = '{}' then return; end if;
  later := array(select e from threadline.web_entries e where channel_key = channel and position > since and body is not null
    order by position limit ${2 * TURNS_REACHED});
  words := array(select unnest(words) except select unnest(held(${body.text}, words)) from unnest(later) e where ${body.kind} = 'message');
  for struck in
    select e.id, strike(e.body, words) as body from unnest(later) e
    where ${body.status} in ('completed', 'error') and held(e.body::text, words) <> '{}'
  loop
    update threadline.web_channels set revision = revision + 1 where key = channel returning revision into next;
    update threadline.web_entries set body = struck.body, revision = next where channel_key = channel and id = struck.id;
  end loop;
end $$`;

/** With the lane's row locked: ends the runs that a message began, and removes and forgets all that answered it. */
const removeAnswers = `
create function remove_answers(conversation threadline.conversations, message_id text, runs text[], turns bigint[]) returns void
language plpgsql set search_path from current as $$
declare
  lane threadline.lanes := lock_lane_of(conversation.id);
  stopped bigint[] := array(select unnest(running_turns(conversation)) intersect select unnest(turns));
  entry record;
begin
  update threadline.turns set is_stopped = true where id = any (stopped);
  if lane.turn_id = any (stopped) then perform stop_turn(lane); end if;
  perform withdraw_run(run, conversation) from unnest(runs) run;
  for entry in
    -- A reply that has yet to be written is removed too.
    select 'reply-' || run as id from unnest(runs) run
    union select id from threadline.web_entries where channel_key = conversation.id and cause = message_id
      and id not like 'reply-%' and body is not null
  loop
    perform put_entry(${object<EntryWrite>({ channelKey: "conversation.id", id: "entry.id", userId: "''", fence: `${FOR_GOOD}` })});
    perform amend_in(array[conversation.id], ${object<
      Pick<Amendment, "key"> & { message: Partial<Arrival["message"]> }
    >({
      key: "conversation.id || '/' || entry.id",
      message: {
        id: "entry.id",
        channelId: "conversation.channel_id",
        isDeleted: "true",
        text: "''",
        attachments: "'[]'::jsonb",
      },
    })});
  end loop;
end $$`;

/**
 * After `amend`. Returns its input, with `tookEffect` if the message is to be asked again. One that is still waiting
 * is not, as its turn reads it as it stands then.
 */
const replaceAnswers = `
create function replace_answers(input jsonb) returns jsonb
language plpgsql set search_path from current set plan_cache_mode = auto as $$
declare
  conversation threadline.conversations;
  keys text[];
  runs text[];
  own_runs text[];
  took_effect jsonb;
begin
  -- The same call, made again.
  if exists (select from threadline.messages where key = ${editKey(input.key)} || ${message.asksAgain}) then
    return jsonb_set(input, ${pathTo(message.tookEffect)}, '[]');
  end if;
  select * into conversation from threadline.conversations where id = ${input.conversationId};
  keys := keys_of(conversation.id, ${object<Amendment>({ key: json(input.key), message: json(input.message) })});

  -- A correction, or the answer to a question, has only joined the run of another message.
  select array_agg(distinct ${RUN}), array_agg(distinct t.reference) filter (where not is_correction and ${RUN} = t.reference)
  into runs, own_runs
  from (select turn_id, ${has(details.correction)} as is_correction from threadline.messages where key = any (keys) and role = 'user') asked
  join threadline.turns t on t.id = asked.turn_id;
  select coalesce(jsonb_agg(distinct tool), '[]') into took_effect
  from threadline.turns t, jsonb_array_elements(case when t.status = 'running' then '["*"]' else t.side_effects end) tool
  where t.conversation_id = conversation.id and ${RUN} = any (runs);
  -- A retry has brought along what was done before it.
  took_effect := took_effect || coalesce((select ${json(details.tookEffect)} from threadline.messages where key = ${input.key}), '[]');
  perform remove_answers(conversation, ${message.id}, own_runs,
    array(select id from threadline.turns t where conversation_id = conversation.id and ${RUN} = any (own_runs)));

  if ${isTrue(message.isDeleted)} then
    ${discardUploads(
      `${input.bot}`,
      `channel_key = conversation.id and ${json(message.discards)} ? id
      and not exists (select from threadline.web_entries e where e.channel_key = conversation.id
        and ${json(body.files)} @> jsonb_build_array(jsonb_build_object('id', web_files.id)))`,
    )}
    return input;
  end if;
  if exists (select from threadline.messages where key = any (keys) and (turn_id is null or ${has(details.isDeleted)})) then
    return input;
  end if;
  update threadline.messages set hidden = true where key = any (keys);
  -- Without its turns, nobody knows what was done for it.
  return jsonb_set(input, ${pathTo(message.tookEffect)}, case when runs is null then '["*"]' else took_effect end);
end $$`;

export const WEB_CHANGE_FUNCTIONS = [strikeReplies, removeAnswers, replaceAnswers];
