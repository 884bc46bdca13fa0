import type { Attachment } from "../../../contract/attachment.ts";
import type { Author, Quote, Written } from "../../../contract/message.ts";
import type { ReplyPart, ToolCallDetail } from "../../../contract/reply.ts";
import type { StoredRun } from "../../checkpoints.ts";
import type { CorrectedRun } from "../../corrections.ts";
import { fields, has, isTrue, json, literal, pathTo, without } from "../json.ts";
import { gistOf } from "./remove.ts";

const item = fields<Written | Attachment | Quote>("item");
const data = fields<Author | ReplyPart | StoredRun | Pick<CorrectedRun, "corrections"> | ToolCallDetail>("data");

export const ERASED = "erased";

/** Anything shorter may well be an ordinary word or number in someone else's text. */
const MIN_CHARS = { id: 6, name: 8, gist: 20 };

/** A model may nest a tool's input deeper than Postgres can recurse. */
const MAX_DEPTH = 100;

/** They tell the code what a record is and where it belongs, whatever a person is called. */
const STRUCTURAL = "{kind,type,status,role,control,toolName,agent,workspaceId,channelId,threadId,channel,channelKey}";

/** Their results are other people's messages, by id. */
export const CITING_TOOLS = "'search_history', 'read_conversation'";
export const FILE_TOOL = "'read_attachment'";
export const READING_TOOLS = `${CITING_TOOLS}, ${FILE_TOOL}`;

/** A pattern for any of these strings as a whole word, also after a line break in JSON. Null if there are none. */
const anyWord = String.raw`
create function any_word(words text[]) returns text
language sql immutable as $$
  select '(?:(?<![A-Za-z0-9])|(?<=\\n))(?:' || string_agg(
    regexp_replace(word, '([][\\.^$*+?(){}|])', '\\\1', 'g'), '|' order by length(word) desc) || ')(?![A-Za-z0-9])'
  from unnest(words) word
$$`;

/** What an erasure knows of its person so far. */
const whoOf = `
create function who_of(job threadline.erasures) returns jsonb
language sql stable set search_path from current as $$
  select jsonb_build_object(
    'job', job.id, 'userId', user_id, 'scope', job.bot || '/' || split_part(job.subject, ':', 1) || '/', 'names', names,
    'byId', any_word(ids), 'byAnyName', any_word(ids || names),
    'byRareName', any_word(ids || array(select n from unnest(names) n where length(n) >= ${MIN_CHARS.name} or n like '_% _%')))
  from substr(job.subject, strpos(job.subject, ':') + 1) user_id,
    lateral (select array(select user_id where length(user_id) >= ${MIN_CHARS.id}) ids,
      array(select value from threadline.erasure_marks where erasure_id = job.id and kind = 'name') names) known
$$`;

/**
 * Others may have the same name. So it is taken out of people's own words (`prose`) only in the conversations that the
 * person was part of, and tells of a copy of theirs (`copy`) only in their workspaces.
 */
const whoIn = `
create function who_in(who jsonb, conversation text) returns jsonb
language sql stable set search_path from current as $$
  select who || jsonb_build_object('isNear', is_near, 'isTouched', is_marked(job, 'touched', conversation),
    'prose', who->(case when is_marked(job, 'conversation', conversation) then 'byRareName' else 'byId' end),
    'copy', who->(case when is_near then 'byAnyName' else 'byId' end))
  from cast(who->>'job' as bigint) job, is_marked(job, 'workspace', split_part(conversation, '/', 3)) is_near
$$`;

/** A mention may be followed by its name, which goes with it however short it is. */
const redactText = String.raw`
create function redact_text(words text, who jsonb) returns text
language sql immutable as $$
  select coalesce(regexp_replace(regexp_replace(words, who->>'prose', '${ERASED}', 'g'),
    '(<@${ERASED}>) \(@[^)\n]*\)', '\1', 'g'), words)
$$`;

/** Whether an item of a list is their message, their file, or a quote of them or of an answer to them. */
const isTheirs = `
create function is_theirs(item jsonb, who jsonb) returns boolean
language sql stable set search_path from current as $$
  select coalesce(${item.author.userId} = who->>'userId' or (who @> '{"isNear": true}' and (
    (${has(item.name)} and is_marked(job, 'file', ${item.id}))
    or (${isTrue(item.author.isMe)} and is_marked(job, 'shown', ${item.id}))
    or (${has(item.original.channelId)} and is_marked(job, 'message', ${item.original.id}))
    or (${item.kind} in ('reply', 'forward', 'embed') and (who->'names' ? ${item.author}
      or ((not ${has(item.author)} or strpos(${item.text} || chr(10), chr(10)) > ${MIN_CHARS.gist})
        and is_marked(job, 'gist', ${gistOf(item.text)})))))), false)
  from cast(who->>'job' as bigint) job
$$`;

/** Someone else's record, without the person. It keeps its shape, so that the code can still use it. */
const redact = `
create function redact(data jsonb, who jsonb, depth int default 0) returns jsonb
language plpgsql stable set search_path from current as $$
begin
  if depth > ${MAX_DEPTH} then return case when data::text ~ (who->>'copy') then '"${ERASED}"' else data end; end if;
  case jsonb_typeof(data)
  when 'string' then return to_jsonb(redact_text(data #>> '{}', who));
  when 'array' then return (
    select coalesce(jsonb_agg(redact(item, who, depth + 1) order by number), '[]')
    from jsonb_array_elements(data) with ordinality items (item, number) where not is_theirs(item, who));
  when 'object' then null;
  else return data;
  end case;

  if ${data.userId} = who->>'userId' then
    data := ${without(data.name, data.roles)} || ${literal<Author>({ userId: ERASED })};
  end if;
  if ${data.decidedBy} = who->>'userId' then data := ${without(data.decidedBy, data.decidedByName)}; end if;
  if ${has(data.output)} and (${data.output} ~ (who->>'copy')
    or (who @> '{"isNear": true}' and ${data.toolName} in (${READING_TOOLS}))) then
    data := jsonb_set(data, ${pathTo(data.output)}, case jsonb_typeof(${json(data.output)})
      when 'object' then '{"type": "text", "value": "${ERASED}"}' else '"${ERASED}"' end::jsonb);
  end if;
  -- A waiting run's prompt holds the history as plain text. The run goes on with its instructions and its question.
  if ${has(data.paused.prompt)} and (${data.paused.prompt} ~ (who->>'copy') or who @> '{"isTouched": true}') then
    data := jsonb_set(data, ${pathTo(data.paused.prompt)}, jsonb_build_array(${json(data.paused.prompt)}->0, jsonb_build_object(
      'role', 'user', 'content', jsonb_build_array(jsonb_build_object('type', 'text', 'text', ${json(data.asked.text)})))));
  end if;
  -- So do a run's corrections, with what they quote. It reads them anew.
  if ${has(data.asked.text)} and (${data.corrections} ~ (who->>'copy') or who @> '{"isTouched": true}') then
    data := ${without(data.corrections)};
  end if;
  return (
    select coalesce(jsonb_object_agg(key, case when key = any ('${STRUCTURAL}') then value else redact(value, who, depth + 1) end), '{}')
    from jsonb_each(data));
end $$`;

export const REDACT_FUNCTIONS = [anyWord, whoOf, whoIn, redactText, isTheirs, redact];
