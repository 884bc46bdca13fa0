import type { Attachment } from "../../contract/attachment.ts";
import { type Fact, factsKey } from "../facts.ts";
import type { GivenPrompt, Recipe } from "../prompts.ts";
import type { Ingredients, PromptEntry } from "../records.ts";
import { type Input, messageRow } from "./calls.ts";
import { FILES_REACH_TURNS, HAS_FILES, historyEntry, ON_EVERY_TURN, SENDER } from "./claim.ts";
import { fields, has, json, key, object } from "./json.ts";

const given = fields<GivenPrompt>("given");
const recipe = fields<Recipe>("t.prompt");
const file = fields<Attachment>("file");
const [h, m] = [messageRow("h."), messageRow("m.")];

/** The id of a summary among `prompt_texts`, after its conversation's. The last turn that it covers follows. */
export const PAST_SUMMARY = "/summary/";

/** With the lane's row locked: stores what a turn's recipe needs, and returns the recipe. */
const keepPrompt = `
create function keep_prompt(turn bigint, given jsonb) returns jsonb
language plpgsql ${ON_EVERY_TURN} as $$
declare
  t record;
  setup text;
begin
  select conversation_id, audience, is_forgotten, amendments is not null as was_amended into t
  from threadline.turns join threadline.conversations c on c.id = conversation_id where turns.id = turn;
  if t.is_forgotten then return null; end if;
  setup := t.audience || '/setup/' || left(encode(sha256(convert_to(${given.setup}, 'UTF8')), 'hex'), 32);
  -- An upsert alone would make a channel's turns wait for each other.
  if not exists (select from threadline.prompt_texts where id = setup and used_at > now() - interval '1 day') then
    insert into threadline.prompt_texts (id, text) values (setup, ${given.setup}) on conflict (id) do update set used_at = now();
  end if;
  if ${has(given.own)} and not t.was_amended then
    insert into threadline.prompt_texts (id, conversation_id, turn_id, text)
    values (t.conversation_id || '/own/' || turn, t.conversation_id, turn, ${given.own}) on conflict do nothing;
  end if;
  return ${json(given.recipe)} || jsonb_build_object(${key(recipe.setupId)}, right(setup, 32));
end $$`;

const textOf = (id: string) => `(select text from threadline.prompt_texts where id = ${id})`;

const readPrompt = (input: Input<"read_prompt">) => `
create function read_prompt(input jsonb) returns jsonb
language plpgsql stable set search_path from current as $$
begin
  return (
    select ${object<Ingredients>({
      recipe: "t.prompt",
      setup: textOf(`c.audience || '/setup/' || ${recipe.setupId}`),
      own: textOf("c.id || '/own/' || t.id"),
      summary: `case when c.summary_up_to = ${recipe.summaryUpTo}::bigint and c.summary is not null then c.summary
        else ${textOf(`c.id || '${PAST_SUMMARY}' || ${recipe.summaryUpTo}`)} end`,
      facts: `(
        select coalesce(jsonb_agg(${object<Fact>({ id: "f.id", text: "f.text" })} order by f.id), '[]') from threadline.facts f
        where (f.bot, f.audience, f.owner) = (${factsKey(SENDER)}) and ${json(recipe.factIds)} @> to_jsonb(f.id))`,
      history: `(
        select coalesce(jsonb_agg(${historyEntry("true")} || ${object<Partial<PromptEntry>>({ editedAt: json(h.details.editedAt) })}
          order by h.turn_id, h.position), '[]')
        from threadline.messages h
        where h.conversation_id = c.id and h.turn_id >= (${json(recipe.history)}->>0)::bigint and h.turn_id < t.id and not h.hidden)`,
      files: `(
        select coalesce(jsonb_agg(file - ${key(file.reading)} order by m.turn_id, m.position, number), '[]')
        from (
          select * from threadline.messages m
          where ${has(recipe.olderFileIds)} and m.conversation_id = c.id and m.turn_id < t.id and not m.hidden and ${HAS_FILES}
          order by m.turn_id desc limit ${FILES_REACH_TURNS}) m,
          jsonb_array_elements(${json(m.details.attachments)}) with ordinality files (file, number))`,
      messages: `(
        select coalesce(jsonb_agg(m.details || ${object<Partial<Ingredients["messages"][number]>>({
          role: "m.role",
          author: "m.author",
          text: "m.text",
          place: "m.place",
        })} order by m.turn_id, m.position), '[]')
        from threadline.messages m
        where m.conversation_id = c.id and m.role <> 'assistant' and not ${has(m.details.isCancelled)}
          and m.turn_id in (select jsonb_array_elements_text(${json(input.turnIds)})::bigint)
          and (m.turn_id = t.id or ${has(m.details.correction)}))`,
    })}
    from threadline.turns t join threadline.conversations c on c.id = t.conversation_id
    where t.id = (${json(input.turnIds)}->>0)::bigint and t.prompt is not null);
end $$`;

export const PROMPT_FUNCTIONS = [keepPrompt, readPrompt];
