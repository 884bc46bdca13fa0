// A model may copy a message's words into anything that it writes, so those copies are found by their text.

export const DELETED = "[deleted]";

/** Of each kind, for one change. A message's own text comes before that of its files. */
const MAX_WORDS = 200;
const MAX_SOURCE_CHARS = 100_000;
/** Rewording takes out short words that stand everywhere. A word with a digit needs only three characters. */
export const MIN_WORD_CHARS = { deletion: 4, edit: 6 };
const MIN_PHRASE_CHARS = 16;
/** Anything longer is slow as a pattern, and needs no check for its ends. */
const MAX_PATTERN_CHARS = 100;

/** Neither holds a quotation mark or a backslash, so each reads the same inside JSON. */
const BETWEEN_WORDS = String.raw`[\s"\\<>|''(),;{}\[\]*=&\u0060\u2018-\u201f\u3001\u3002\uff0c]+`;
const BETWEEN_PHRASES = String.raw`[\u0001-\u001f"\\<>&\u3002]+|[.!?]\s`;

/** Keys, numbers, addresses and names of files: what does not turn up by chance. */
const IS_RARE = `length(word) >= 16 or (length(word) >= 6 and word ~ '[0-9_@]|[a-z][A-Z]|[A-Z]{6}|[A-Za-z][.:/!#$%][A-Za-z]|-.*-')`;

/** In their order, and without the mentions of people and channels. */
const pieces = String.raw`
create function pieces(source text, separator text) returns table (word text, place bigint)
language sql immutable as $$
  select btrim(piece, ' .:!?_~-'), min(number)
  from regexp_split_to_table(regexp_replace(left(source, ${MAX_SOURCE_CHARS}), '<[@#!][^>]*>( \([@#][^)]*\))?', chr(10), 'g'), separator)
    with ordinality split (piece, number)
  group by 1
$$`;

const lost = (name: string, separator: string, condition: string) => `
create function ${name}(before text, after text, min_chars int) returns text[]
language sql immutable set search_path from current as $$
  select array(
    select word from pieces(before, '${separator}') old
      left join (select distinct lower(word) as kept from pieces(after, '${separator}')) new on kept = lower(word)
    where kept is null and (${condition}) order by place limit ${MAX_WORDS})
$$`;

const held = `
create function held(source text, words text[]) returns text[]
language sql immutable as $$
  select array(
    select word from (select lower(source) as folded offset 0) once, unnest(words) word
    where strpos(folded, lower(word)) > 0 order by length(word) desc)
$$`;

/** Null stands for all words. */
const strikeText = `
create function strike_text(source text, words text[]) returns text
language plpgsql immutable set search_path from current as $$
declare
  word text;
begin
  if words is null then return case when source <> '' then '${DELETED}' else source end; end if;
  foreach word in array held(source, words) loop
    source := case when length(word) > ${MAX_PATTERN_CHARS} then replace(source, word, '${DELETED}')
      else regexp_replace(source, any_word(array[word]), '${DELETED}', 'gi') end;
  end loop;
  return source;
end $$`;

/** The fields of runs, traces, calls and messages that hold words. All others tell the code what a record is. */
const TEXTS =
  "{text,bareText,post,content,raw,output,command,task,question,choices,answer,begun,title,note,code,details,own}";
/** Lists whose items are of no use with a part missing. */
const LISTS = "{files,artifacts,sources,lostFiles,requestContext,keyOrder}";

/** A record without these words, or with null without any. It keeps its shape, so that the code can still use it. */
const strike = `
create function strike(data jsonb, words text[], field text default '') returns jsonb
language plpgsql immutable set search_path from current as $$
begin
  if data is null then return null; end if;
  if words is not null then
    words := held(data::text, words);
    if words = '{}' or data @> '{"role": "system"}' then return data; end if;
  end if;

  -- A tool's input and result have any shape.
  if field in ('input', 'value', 'providerMetadata') then
    begin
      if words is not null then return strike_text(data::text, words)::jsonb; end if;
    exception when data_exception then null;
    end;
    return case when field = 'providerMetadata' then '{}' when data ? 'question' then '{"question": "${DELETED}"}'
      else '"${DELETED}"' end;
  end if;

  case jsonb_typeof(data)
  when 'string' then
    return case when field = any ('${TEXTS}') then to_jsonb(strike_text(data #>> '{}', words)) else data end;
  when 'array' then
    if words is null and field in ('prompt', 'content', 'choices') then return '[]'; end if;
    return (
      select coalesce(jsonb_agg(strike(item, words, field) order by number), '[]')
      from jsonb_array_elements(data) with ordinality items (item, number)
      where not ((field = any ('${LISTS}') or item @> '{"type": "source"}') and (words is null or held(item::text, words) <> '{}')));
  when 'object' then
    if words is null and field = 'output' then
      return jsonb_build_object('type', case when data->>'type' like 'error%' then 'error-text' else 'text' end, 'value', '${DELETED}');
    end if;
    return (select coalesce(jsonb_object_agg(key, strike(value, words, key)), '{}') from jsonb_each(data));
  else return data;
  end case;
end $$`;

export const WORD_FUNCTIONS = [
  pieces,
  lost("lost_words", BETWEEN_WORDS, "length(word) >= min_chars or (length(word) >= 3 and word ~ '[0-9]')"),
  lost("lost_rare_words", BETWEEN_WORDS, `length(word) >= min_chars and (${IS_RARE})`),
  lost("lost_phrases", BETWEEN_PHRASES, `length(word) >= greatest(min_chars, ${MIN_PHRASE_CHARS})`),
  held,
  strikeText,
  strike,
];
