import type { Admission, Payer } from "../budgets.ts";
import { BOT_TARGET, type SettingsInForce, type Values } from "../setting-records.ts";
import type { Input } from "./calls.ts";
import { fields, has, json, object, pathTo, without } from "./json.ts";

// The helpers here run with the search path of the function that calls them.

const [ofBot, ofChannel, own] = [fields<Values>("of_bot"), fields<Values>("of_channel"), fields<Values>("s.value")];
const inForce = fields<SettingsInForce>("in_force");
const admission = fields<Admission>("admission");
const payer = fields<Payer>("payer");

/** Turns `{ user: { tokensPerDay: 5 } }` into `SetLimits`. */
const flatLimits = `
create function flat_limits(limits jsonb) returns jsonb
language sql immutable as $$
  select coalesce(jsonb_object_agg(scope.key || '/' || lower(replace(named.key, 'Per', '/')), named.value), '{}')
  from jsonb_each(limits) scope, jsonb_each(scope.value) named
$$`;

/** The `SettingsInForce` in a conversation. `people` are `adapter:userId`. Most bots have none, and stop at the first look. */
const settingsIn = `
create function settings_in(conversation text, people text[]) returns jsonb
language plpgsql stable as $$
declare
  c threadline.conversations;
  its_bot text := split_part(conversation, '/', 1);
  of_bot jsonb;
  of_channel jsonb;
begin
  if not exists (select from threadline.settings where bot = its_bot) then return null; end if;
  select * into c from threadline.conversations where id = conversation;
  select value into of_bot from threadline.settings where bot = its_bot and target = '${BOT_TARGET}';
  select value into of_channel from threadline.settings where bot = its_bot and target in (
    'channels/' || c.adapter || ':' || coalesce(c.parent_id, c.channel_id),
    'channels/' || c.adapter || ':' || c.workspace_id || '/' || c.channel_id);
  return ${object<SettingsInForce>({
    bot: without(ofBot.limits),
    channel: without(ofChannel.limits),
    limits: `flat_limits(${json(ofBot.limits)}) || flat_limits(${json(ofChannel.limits)})`,
    people: `(
      select jsonb_object_agg(person, flat_limits(${json(own.limits)}) || flat_limits(
        case when ${own.day} = to_char(now() at time zone 'UTC', 'YYYY-MM-DD') then jsonb_build_object('user', ${json(own.today)}) end))
      from unnest(people) person join threadline.settings s on s.bot = its_bot and s.target = 'people/' || person)`,
  })};
end $$`;

/** The configuration's accounts for a message, either for its count or for its spending, as the settings change them. */
const setAccounts = `
create function set_accounts(accounts jsonb, conversation text, admission jsonb, counts_messages boolean) returns jsonb
language plpgsql stable as $$
declare
  payer jsonb := ${json(admission.payer)};
  in_force jsonb := settings_in(conversation, array[${payer.user}]);
begin
  if in_force is null then return accounts; end if;
  if ${has(admission.refusal)} then payer := ${without(payer.app, payer.channel, payer.workspace)}; end if;
  return jsonb_strip_nulls(accounts || (
    select coalesce(jsonb_object_agg(split_part(conversation, '/', 1) || '/' || key || '/' || subject, nullif(value, 'false')), '{}')
    from jsonb_each(${json(inForce.limits)} || coalesce(${json(inForce.people)}->${payer.user}, '{}')),
      lateral (select payer->>split_part(key, '/', 1) as subject) paying
    where subject is not null and (split_part(key, '/', 2) = 'messages') = counts_messages
      -- An app's messages have limits of their own.
      and not (counts_messages and ${has(payer.app)} and starts_with(key, 'user/'))));
end $$`;

/** A thread that is a channel of its own is paid for by the channel that holds it, which its replies do not name. */
const paidByParent = `
create function paid_by_parent(admission jsonb, c threadline.conversations, written_in text) returns jsonb
language plpgsql immutable as $$
declare
  parent text := coalesce(c.parent_id, c.channel_id);
begin
  if parent = written_in or ${admission.payer.channel} is null then return admission; end if;
  return jsonb_set(admission, ${pathTo(admission.payer.channel)}, to_jsonb(${admission.payer.workspace} || '/' || parent));
end $$`;

const settingsFor = (input: Input<"settings_for">) => `
create function settings_for(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  return settings_in(${input.conversationId}, array[${input.person}]);
end $$`;

const changeSettings = (input: Input<"change_settings">) => `
create function change_settings(input jsonb) returns jsonb
language plpgsql as $$
declare
  change bigint;
begin
  insert into threadline.settings as kept (bot, target, value, version, workspace_id)
  values (${input.bot}, ${input.was.target}, ${json(input.after)}, ${input.was.version}::int + 1, ${input.was.workspaceId})
  on conflict (bot, target) do update
  set value = excluded.value, version = excluded.version, workspace_id = coalesce(excluded.workspace_id, kept.workspace_id)
  where kept.version = excluded.version - 1;
  if not found then return null; end if;
  insert into threadline.setting_changes (bot, target, before, after, undoes)
  values (${input.bot}, ${input.was.target}, ${json(input.was.settings)}, ${json(input.after)}, ${input.undoes}::bigint)
  returning id into change;
  return to_jsonb(change);
end $$`;

export const SETTINGS_FUNCTIONS = [flatLimits, settingsIn, setAccounts, paidByParent, settingsFor, changeSettings];
