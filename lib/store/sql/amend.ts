import type { Attachment } from "../../contract/attachment.ts";
import type { Quote } from "../../contract/message.ts";
import type { ToolCallDetail } from "../../contract/reply.ts";
import type { Arrival } from "../records.ts";
import { type Details, messageRow } from "./calls.ts";
import { MAX_HISTORY_MESSAGE_CHARS } from "./claim.ts";
import { type Gone, textsOf, WITHOUT_RESULT } from "./forget/copies.ts";
import { DELETED, MIN_WORD_CHARS } from "./forget/words.ts";
import { fields, has, isTrue, json, key, literal, object, pathTo, without } from "./json.ts";
import { CITING_TOOLS } from "./personal-data/redact.ts";

/** An edit or a deletion, as a running turn or `early_events` keeps it. */
export type Amendment = Pick<Arrival, "key" | "message"> & { gone?: Gone };

const input = fields<Arrival & { bot: string }>("input");
const change = fields<Amendment>("change");
const { message } = change;
const kept = fields<Amendment>(`t.amendments->${message.id}`);
const [file, quote, gone] = [fields<Attachment>("file"), fields<Quote>("quote"), fields<Gone>("gone")];
const detail = fields<ToolCallDetail>("detail");
const [{ details }, m, old, original] = [messageRow(), messageRow("m."), messageRow("old."), messageRow("original.")];
const BLANK = literal<Details>({ isDeleted: true, isCancelled: true, attachments: [], quotes: [] });

const sourceOf = (row: string) => `threadline.search_source(${row}.text, ${row}.details)`;
const countFiles = (row: typeof m) =>
  `(select count(*) from jsonb_path_query(${json(row.details.attachments)}, '$[*]') file where not ${has(file.isLink)})`;
/** A message that is too long for a prompt is read like a file. */
const LOST_FILE = `${countFiles(old)} > ${countFiles(m)} or (length(old.text) > ${MAX_HISTORY_MESSAGE_CHARS} and m.text = '')`;

/** Of the row `m`, as the index `messages_quoting` has it. */
const QUOTED_IDS = "'$.quotes[*].original.id'";
const MAY_QUOTE = `m.details @? ${QUOTED_IDS} and jsonb_path_query_array(m.details, ${QUOTED_IDS}) ? ${message.id}`;
/** Of `quote`, in the row `m` of the conversation `c`. */
export const QUOTED_CHANNEL = `coalesce(${quote.original.channelId}, ${m.details.channelId}, c.channel_id)`;
const IS_QUOTE = `(${quote.original.id}, ${QUOTED_CHANNEL}) = (${message.id}, ${message.channelId})`;
/** Of a row of `tool_calls`, as the index `tool_calls_citing` has it. */
const CITES = `${detail.toolName} in (${CITING_TOOLS}) and threadline.cited_ids(detail) && cited`;

/** With the edit's own token after it, the key under which an edited message is asked again. */
export const editKey = (key: unknown) => `${key} || '/edit/'`;

/** The keys under which a conversation may hold a message: as itself, as context, as a page of an answer, or asked again. */
const keysOf = `
create function keys_of(conversation text, change jsonb) returns text[]
language sql stable as $$
  select array[${change.key}, ${change.key} || '/mention', conversation || '/context/' || ${message.id}] || array(
    select conversation || '/answer/' || t.id from threadline.turns t
    where ${isTrue(message.isDeleted)} and t.conversation_id = conversation and t.shown_ids ? ${message.id}) || array(
    select key from threadline.messages where conversation_id = conversation
      and (${json(details.redo.ids)} ? ${message.id} or starts_with(key, ${editKey(change.key)})))
$$`;

/** The ids by which a search or a reading may have returned it. */
const idsOf = `
create function ids_of(reached text[], change jsonb) returns text[]
language sql stable set search_path from current as $$
  select ${message.id} || array(
    select threadline.search_id(key) from unnest(reached) conversation, unnest(keys_of(conversation, change)) key)
$$`;

/** Changes the rows that are the message itself, and returns what each said before and says now. */
const amendRows = `
create function amend_rows(reached text[], change jsonb)
returns table (turn bigint, its_role text, before text, after text, lost_file boolean)
language sql set search_path from current as $$
  update threadline.messages m set
    text = case when is_deleted or ${has(m.details.isRewritten)} then '' else ${message.text} end,
    -- An edit does not pass through the handler that rewrote the original, so it cannot be trusted in its place.
    hidden = m.hidden or is_deleted or ${has(m.details.isRewritten)},
    details = case when m.turn_id is not null or ${m.details.control} = ${message.control} then ${without(m.details.bareText)}
      else ${without(m.details.bareText, m.details.control)} end || case
      when is_deleted then ${BLANK}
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
  from threadline.messages old, (select ${isTrue(message.isDeleted)} as is_deleted) given
  where old.key = m.key and m.conversation_id = any (reached)
    and m.key = any (array(select unnest(keys_of(conversation, change)) from unnest(reached) conversation))
    and (not ${has(m.details.isDeleted)} or (is_deleted and ${has(change.gone)}))
    and (is_deleted or ${json(message.sentAt)} >=
      coalesce(${json(m.details.editedAt)}, case when ${has(m.details.isEdit)} then ${json(m.details.sentAt)} end, '0'))
  returning m.turn_id, m.role, ${sourceOf("old")}, ${sourceOf("m")}, ${LOST_FILE}
$$`;

/** A quote never gains words by an edit, as it may stand before other people than its original does. */
const amendQuotes = `
create function amend_quotes(reached text[], change jsonb) returns table (turn bigint, before text, after text, lost_file boolean)
language sql set search_path from current as $$
  update threadline.messages m set details = m.details || jsonb_build_object(
    ${key(details.quotes)}, (
      select jsonb_agg(case when ${IS_QUOTE} then jsonb_set(quote, ${pathTo(quote.text)}, to_jsonb(case
        when ${isTrue(message.isDeleted)} then '${DELETED}'
        else strike_text(${quote.text}, lost_words(${quote.text}, threadline.search_source(${message.text}, ${json(message)}), 3)) end))
        else quote end order by number)
      from jsonb_array_elements(${json(m.details.quotes)}) with ordinality quotes (quote, number)),
    ${key(details.attachments)}, (
      select coalesce(jsonb_agg(file), '[]') from jsonb_array_elements(${json(m.details.attachments)}) file
      where not exists (select from jsonb_array_elements(${json(m.details.quotes)}) quote
        where ${IS_QUOTE} and ${json(quote.original.fileIds)} ? ${file.id}
          and not ${json(message.attachments)} @> jsonb_build_array(jsonb_build_object(${key(file.id)}, ${json(file.id)})))))
  from threadline.messages old, threadline.conversations c
  where old.key = m.key and c.id = m.conversation_id and c.id = any (reached) and ${MAY_QUOTE}
  returning m.turn_id, ${sourceOf("old")}, ${sourceOf("m")}, ${LOST_FILE}
$$`;

/**
 * With their lanes' rows locked: applies an edit or a deletion to some conversations, and forgets the words that it took
 * away. A turn that is under way has yet to store what it read and wrote, so the change is also kept for its end.
 */
const amendIn = `
create function amend_in(reached text[], change jsonb) returns void
language plpgsql set search_path from current set plan_cache_mode = auto as $$
declare
  is_deleted boolean := ${isTrue(message.isDeleted)};
  min_chars int := case when is_deleted then ${MIN_WORD_CHARS.deletion} else ${MIN_WORD_CHARS.edit} end;
  cited text[] := ids_of(reached, change);
  -- An app updates its messages as things go on, and the bot's own words came from elsewhere.
  takes_words boolean := not ${isTrue(message.author.isBot)};
  lost_file boolean := ${isTrue(change.gone.lostFile)};
  readers text[] := ${textsOf(change.gone.readers)};
  asked bigint[] := '{}';
  seen bigint[] := '{}';
  before text := '';
  after text := ${message.text};
  gone jsonb;
  r record;
  conversation threadline.conversations;
  running bigint[];
  stopped bigint[];
begin
  for r in select * from amend_rows(reached, change) where turn is not null loop
    takes_words := takes_words and r.its_role <> 'assistant';
    lost_file := lost_file or r.lost_file;
    if r.its_role = 'user' then asked := asked || r.turn; end if;
    seen := seen || r.turn;
    before := concat_ws(chr(10), before, r.before);
    after := concat_ws(chr(10), after, r.after);
  end loop;
  if not ${isTrue(message.author.isBot)} then
    for r in select * from amend_quotes(reached, change) where turn is not null loop
      lost_file := lost_file or r.lost_file;
      seen := seen || r.turn;
      before := concat_ws(chr(10), before, r.before);
      after := concat_ws(chr(10), after, r.after);
    end loop;
  end if;
  perform void_summary(conversation_id, min(id)) from threadline.turns where id = any (seen) group by conversation_id;
  for r in
    select id, split_part(id, '-', 1) as run, jsonb_path_query_first(${json(detail.output)},
      '$.value.messages[*] ? (@.id == $id).text', jsonb_build_object('id', ${message.id}), true) #>> '{}' as words
    from threadline.tool_calls where conversation_id = any (reached) and ${CITES} and not ${isTrue(message.author.isBot)}
  loop
    update threadline.tool_calls set detail = ${WITHOUT_RESULT} where id = r.id;
    readers := readers || r.run;
    before := concat_ws(chr(10), before, r.words);
  end loop;
  seen := seen || array(select id from threadline.turns where reference = any (readers));

  if not takes_words then before := ''; end if;
  gone := ${object<Gone>({
    words: `${textsOf(change.gone.words)} || lost_words(before, after, min_chars)`,
    telltales: `${textsOf(change.gone.telltales)} || lost_rare_words(before, after, min_chars)
      || case when is_deleted or lost_file then lost_phrases(before, after, min_chars) end`,
    isDeleted: "is_deleted",
    lostFile: "lost_file",
    readers: "readers",
  })};

  for conversation in select * from threadline.conversations where id = any (reached) loop
    running := running_turns(conversation);
    stopped := forget_copies(conversation,
      array(select id from threadline.turns where id = any (asked) and conversation_id = conversation.id),
      array(select id from threadline.turns where id = any (seen) and conversation_id = conversation.id)
        || case when ${has(change.gone)} then running end,
      gone);
    update threadline.turns t set amendments = coalesce(t.amendments, '{}') || jsonb_build_object(${message.id}, ${object<Amendment>(
      {
        key: json(change.key),
        message: `case when ${json(kept.message.isDeleted)} is null
          and (is_deleted or coalesce(${json(kept.message.sentAt)}, '0') <= ${json(message.sentAt)})
          then ${without(message.place)} else ${json(kept.message)} end`,
        gone: `case when t.id = any (stopped) then ${literal<Gone>({})} else ${object<Gone>({
          words: `${textsOf(kept.gone.words)} || ${textsOf(gone.words)}`,
          telltales: `${textsOf(kept.gone.telltales)} || ${textsOf(gone.telltales)}`,
          isDeleted: "is_deleted",
          lostFile: `lost_file or coalesce(${kept.gone.lostFile}::boolean, false)`,
          readers: `${textsOf(kept.gone.readers)} || readers`,
        })} end`,
      },
    )})
    where t.id = any (running);
  end loop;
end $$`;

/** Applies an edit or a deletion wherever the message or a copy of it is stored. Returns the lanes, which it has locked. */
const amend = `
create function amend(input jsonb) returns text[]
language plpgsql set search_path from current set plan_cache_mode = auto as $$
declare
  change jsonb := ${object<Amendment>({ key: json(input.key), message: json(input.message) })};
  workspace text := concat_ws('/', ${input.bot}, ${input.adapter}, ${message.workspaceId}, '');
  reached text[];
  cited text[];
  lane_ids text[];
begin
  -- The event cannot name the conversation of a command's answer, or of a message that was read as context elsewhere.
  reached := array[${input.conversationId}, ${input.ownThreadId}] || array(
    select c.id from threadline.conversations c join (
      select conversation_id from threadline.messages where key = ${change.key}
      union select conversation_id from threadline.messages where role = 'context' and ${details.id} = ${message.id}
      union select conversation_id from threadline.turns where ${isTrue(message.isDeleted)} and shown_ids ? ${message.id}
    ) holder on holder.conversation_id = c.id
    where starts_with(c.id, workspace) and c.channel_id = ${message.channelId});
  cited := ids_of(reached, change);
  reached := reached || array(
    select c.id from threadline.messages m join threadline.conversations c on c.id = m.conversation_id,
      jsonb_array_elements(${json(m.details.quotes)}) quote
    where ${MAY_QUOTE} and ${IS_QUOTE} and (c.bot, c.adapter) = (${input.bot}, ${input.adapter})
    union select conversation_id from threadline.tool_calls where ${CITES} and starts_with(conversation_id, workspace));

  select array_agg(id), array_agg(distinct lane_id) into reached, lane_ids from threadline.conversations where id = any (reached);
  if reached is null then return '{}'; end if;
  perform from threadline.lanes where id = any (lane_ids) order by id for update;
  -- A repeated deletion would count against a turn that began after the first, and never saw the words.
  if not exists (select from threadline.messages
    where key = ${change.key} and conversation_id = any (reached) and ${has(details.isDeleted)}) then
    perform amend_in(reached, change);
  end if;
  return lane_ids;
end $$`;

const WAS_ANSWERED = "status in ('answered', 'waiting', 'stopped')";

/** For an edit that mentions the bot: the key under which it is a question of its own, or null if it is none. */
const mentionKey = `
create function mention_key(input jsonb) returns text
language plpgsql set search_path from current as $$
declare
  original threadline.messages;
begin
  select * into original from threadline.messages where key = ${input.key};
  if not found then return ${input.key}; end if;
  if (${original.details.kind} <> 'subscribed' and not ${isTrue(original.details.isAutomatic)}) or ${has(original.details.isDeleted)}
    or exists (select from threadline.turns where id = original.turn_id and ${WAS_ANSWERED}) then return null;
  end if;
  if original.turn_id is null then
    update threadline.messages set alone = alone or ${input.alone}::boolean,
      details = ${without(details.isForOthers, details.isAutomatic)} || ${literal<Details>({ kind: "mention" })}
    where key = original.key;
    return null;
  end if;
  update threadline.messages set hidden = true
  where key = original.key and exists (select from threadline.turns where id = original.turn_id and status <> 'running');
  return original.key || '/mention';
end $$`;

/** Once a turn has its status and has stored all else: applies again what changed while it ran. */
const settleAmendments = `
create function settle_amendments(turn bigint) returns void
language plpgsql set search_path from current as $$
declare
  ended record;
begin
  select conversation_id, amendments, ${WAS_ANSWERED} as was_answered into ended from threadline.turns where id = turn;
  if ended.amendments is null then return; end if;
  update threadline.turns set amendments = null where id = turn;
  perform amend_in(array[ended.conversation_id], value) from jsonb_each(ended.amendments);

  -- Of a message and the mention that was added to it meanwhile, only one is kept.
  if ended.was_answered then
    delete from threadline.messages mention using threadline.messages m
    where m.conversation_id = ended.conversation_id and m.turn_id = turn and mention.key = m.key || '/mention';
  else
    update threadline.messages m set hidden = true from threadline.messages mention
    where m.conversation_id = ended.conversation_id and m.turn_id = turn and mention.key = m.key || '/mention';
  end if;
end $$`;

export const AMEND_FUNCTIONS = [keysOf, idsOf, amendRows, amendQuotes, amendIn, amend, mentionKey, settleAmendments];
