import type { Attachment } from "../../contract/attachment.ts";
import type { Quote } from "../../contract/message.ts";
import type { Arrival } from "../records.ts";
import { type Details, messageRow } from "./calls.ts";
import { fields, has, isTrue, json, key, literal, object, without } from "./json.ts";

type Amendment = Pick<Arrival, "key" | "message">;

const input = fields<Arrival & { bot: string }>("input");
const message = fields<Arrival["message"]>("message");
const kept = fields<Amendment>(`t.amendments->${message.id}`);
const [file, quote] = [fields<Attachment>("file"), fields<Quote>("quote")];
const [{ details }, m, original] = [messageRow(), messageRow("m."), messageRow("original.")];
const DELETED = literal<Details>({ isDeleted: true, isCancelled: true, attachments: [], quotes: [] });

/**
 * Applies an edit or a deletion wherever the message is stored: as itself, as context, or as a page of an answer.
 * A turn that is under way has yet to store what it read and wrote, so the change is also kept for its end.
 */
export const amend = `
create function amend(input jsonb) returns void
language plpgsql set search_path from current set plan_cache_mode = auto as $$
declare
  message jsonb := ${json(input.message)};
  is_deleted boolean := ${isTrue(message.isDeleted)};
  conversation threadline.conversations;
  running bigint;
  earliest bigint;
  changed bigint;
begin
  for conversation in
    -- The event cannot name the conversation of a command's answer, or of a message that was quoted elsewhere.
    select * from threadline.conversations where id = any (array[${input.conversationId}, ${input.ownThreadId}] || array(
      select c.id from threadline.conversations c join (
        select conversation_id from threadline.messages where key = ${input.key}
        union select conversation_id from threadline.messages where role = 'context' and ${details.id} = ${message.id}
        union select conversation_id from threadline.turns where is_deleted and shown_ids ? ${message.id}
      ) holder on holder.conversation_id = c.id
      where (c.bot, c.adapter, c.workspace_id, c.channel_id) =
        (${input.bot}, ${input.adapter}, ${message.workspaceId}, ${message.channelId})))
    order by id
  loop
    select turn_id into running from threadline.lanes where id = conversation.lane_id for update;
    update threadline.turns t set amendments = coalesce(t.amendments, '{}') || jsonb_build_object(
      ${message.id}, ${object<Amendment>({ key: json(input.key), message: without(message.place) })})
    where t.id = running and t.conversation_id = conversation.id and t.status = 'running'
      and ${json(kept.message.isDeleted)} is null
      and (is_deleted or coalesce(${json(kept.message.sentAt)}, '0') <= ${json(message.sentAt)});

    with amended as (
      update threadline.messages m set
        text = case when is_deleted or ${has(m.details.isRewritten)} then '' else ${message.text} end,
        -- An edit does not pass through the handler that rewrote the original, so it cannot be trusted in its place.
        hidden = m.hidden or is_deleted or ${has(m.details.isRewritten)},
        details = ${without(m.details.bareText)} || case
          when is_deleted then ${DELETED}
          else jsonb_build_object(
            ${key(details.editedAt)}, ${json(message.sentAt)},
            ${key(details.quotes)}, case when ${isTrue(m.author.isBot)} then ${json(message.quotes)} else (
              select coalesce(jsonb_agg(quote), '[]') from jsonb_array_elements(${json(m.details.quotes)}) quote
              where ${quote.kind} = 'reply' or ${json(message.quotes)} @> jsonb_build_array(quote)) end,
            ${key(details.attachments)}, (
              select coalesce(jsonb_agg(file), '[]') from jsonb_array_elements(${json(m.details.attachments)}) file
              where case when ${has(file.isLink)} then strpos(${message.text}, ${file.url}) > 0
                else ${json(message.attachments)} @> jsonb_build_array(case when ${has(file.id)}
                  then jsonb_build_object(${key(file.id)}, ${json(file.id)})
                  else jsonb_build_object(${key(file.name)}, ${json(file.name)}) end) end)
          ) || jsonb_strip_nulls(jsonb_build_object(${key(details.bareText)}, ${json(message.bareText)})) end
      where m.conversation_id = conversation.id and not ${has(m.details.isDeleted)}
        and (is_deleted or ${json(message.sentAt)} >=
          coalesce(${json(m.details.editedAt)}, case when ${has(m.details.isEdit)} then ${json(m.details.sentAt)} end, '0'))
        and m.key = any (
          array[${input.key}, ${input.key} || '/mention', conversation.id || '/context/' || ${message.id}] || array(
            select conversation.id || '/answer/' || t.id from threadline.turns t
            where is_deleted and t.conversation_id = conversation.id and t.shown_ids ? ${message.id}) || array(
            select key from threadline.messages
            where conversation_id = conversation.id and ${json(details.redo.ids)} ? ${message.id}))
      returning m.turn_id)
    select min(turn_id), count(*) into earliest, changed from amended;

    if changed > 0 then perform void_summary(conversation.id, earliest); end if;
  end loop;
end $$`;

const WAS_ANSWERED = "status in ('answered', 'waiting', 'stopped')";

/** For an edit that mentions the bot: the key under which it is a question of its own, or null if it is none. */
export const mentionKey = `
create function mention_key(input jsonb) returns text
language plpgsql set search_path from current as $$
declare
  original threadline.messages;
begin
  select * into original from threadline.messages where key = ${input.key};
  if not found then return ${input.key}; end if;
  if ${original.details.kind} <> 'subscribed' or ${has(original.details.isDeleted)}
    or exists (select from threadline.turns where id = original.turn_id and ${WAS_ANSWERED}) then return null;
  end if;
  if original.turn_id is null then
    update threadline.messages set alone = alone or ${input.alone}::boolean,
      details = ${without(details.isForOthers)} || ${literal<Details>({ kind: "mention" })}
    where key = original.key;
    return null;
  end if;
  update threadline.messages set hidden = true
  where key = original.key and exists (select from threadline.turns where id = original.turn_id and status <> 'running');
  return original.key || '/mention';
end $$`;

/** Once a turn has its status and has stored all else: applies again what changed while it ran. */
export const settleAmendments = `
create function settle_amendments(turn bigint) returns void
language plpgsql set search_path from current as $$
declare
  ended record;
begin
  select conversation_id, amendments, ${WAS_ANSWERED} as was_answered into ended from threadline.turns where id = turn;
  if ended.amendments is null then return; end if;
  update threadline.turns set amendments = null where id = turn;
  perform amend(value || jsonb_build_object(${key(input.conversationId)}, ended.conversation_id)) from jsonb_each(ended.amendments);

  -- Of a message and the mention that was added to it meanwhile, only one is kept.
  if ended.was_answered then
    delete from threadline.messages mention using threadline.messages m
    where m.conversation_id = ended.conversation_id and m.turn_id = turn and mention.key = m.key || '/mention';
  else
    update threadline.messages m set hidden = true from threadline.messages mention
    where m.conversation_id = ended.conversation_id and m.turn_id = turn and mention.key = m.key || '/mention';
  end if;
end $$`;
