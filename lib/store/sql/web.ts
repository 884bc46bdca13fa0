import type {
  Access,
  ChannelView,
  EntryBody,
  EntryStamp,
  EntryWrite,
  Item,
  Membership,
  Patch,
  ReachedChannel,
  Todo,
  Viewer,
} from "../web-records.ts";
import { FOR_GOOD } from "../web-records.ts";
import { type Input, messageRow, type Result } from "./calls.ts";
import { fields, has, isTrue, json, key, literal, object } from "./json.ts";

const body = fields<EntryBody>("entry.body");
const file = fields<NonNullable<EntryBody["files"]>[number]>("file");
const draft = fields<ChannelView<never>["draft"]>("draft");
const [patch, item] = [fields<Patch>("patch"), fields<Item>("item")];
const [value, space] = [fields<Membership>("value"), fields<Membership>("space")];
const stored = fields<EntryWrite & EntryStamp>("entry");
const viewer = fields<Viewer>("viewer");
const [m, joined] = [messageRow("m."), messageRow("joined.")];

const entryJson = `
create function entry_json(entry threadline.web_entries) returns jsonb
language sql stable as $$
  select coalesce(entry.body, ${literal<EntryBody>({ kind: "removed" })}) || ${object<EntryStamp>({
    id: "entry.id",
    position: "entry.position",
    revision: "entry.revision",
    at: "floor(extract(epoch from entry.created_at) * 1000)",
  })}
$$`;

/**
 * Adds or changes an entry. The channel's row lock makes revisions visible in their order. An entry that a later turn
 * takes up moves to the end. Returns nothing if the channel is gone, a later write is there or the writer has lost its turn.
 */
const putEntry = (input: Input<"put_entry">) => `
create function put_entry(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  next bigint;
  entry threadline.web_entries;
begin
  select revision + 1 into next from threadline.web_channels where key = ${input.channelKey} for update;
  if not found then return null; end if;
  if ${has(input.reference)} and ${has(input.fence)} then
    perform from threadline.turns t join threadline.conversations c on c.id = t.conversation_id
      join threadline.lanes l on l.id = c.lane_id
    where t.reference = ${input.reference} having min(l.fence) > ${input.fence}::int;
    if found then return null; end if;
  end if;
  insert into threadline.web_entries as old
    (channel_key, id, position, revision, user_id, is_private, cause, reference, fence, sequence, body)
  values (${input.channelKey}, ${input.id}, next, next, ${input.userId}, ${isTrue(input.body.isPrivate)},
    ${input.cause}, ${input.reference}, coalesce(${input.fence}::int, 0), coalesce(${input.sequence}::bigint, 0),
    ${json(input.body)})
  on conflict (channel_key, id) do update set
    position = case when old.reference is not distinct from excluded.reference then old.position else next end,
    revision = next, cause = excluded.cause, reference = excluded.reference, fence = excluded.fence,
    sequence = excluded.sequence, body = excluded.body
  where (old.fence, old.sequence) < (excluded.fence, excluded.sequence)
  returning * into entry;
  -- A turn whose reply has gone with its question must still come to its end.
  if not found then
    return (select entry_json(e) from threadline.web_entries e
      where channel_key = ${input.channelKey} and id = ${input.id} and fence = ${FOR_GOOD});
  end if;
  update threadline.web_channels set revision = next, active_at = now() where key = entry.channel_key;
  if ${json(body.files)} <> '[]' then
    update threadline.web_files set is_sent = true
    where id in (select ${file.id} from jsonb_array_elements(${json(body.files)}) file);
  end if;
  -- A draft that has become this message is done with, even if the page that sent it is gone.
  if ${body.kind} = 'message' then
    update threadline.web_preferences set draft = null
    where channel_key = entry.channel_key and user_id = entry.user_id and ${json(draft.text)} = ${json(body.text)};
  end if;
  return entry_json(entry);
end $$`;

/** Applies a `Patch`, as its namesake in web/server/store/patch.ts does. */
const patched = `
create function patched(old jsonb, patch jsonb) returns jsonb
language plpgsql immutable set search_path from current as $$
begin
  if ${has(patch.set)} then return ${json(patch.set)}; end if;
  if ${has(patch.add)} then return to_jsonb((old #>> '{}') || ${patch.add}); end if;
  if ${has(patch.fields)} then
    return old || (select coalesce(jsonb_object_agg(key, patched(old->key, value)), '{}') from jsonb_each(${json(patch.fields)}));
  end if;
  return (
    select coalesce(jsonb_agg(case when ${has(item.to)} then old->source else patched(old->source, item) end
      order by place, source), '[]')
    from jsonb_array_elements(${json(patch.items)}) with ordinality items (item, place),
      generate_series(${item.from}::int, coalesce(${item.to}, ${item.from})::int) source);
end $$`;

/** Returns the entry's new revision, or nothing unless it is at the one that the patch was made for. */
const patchEntry = (input: Input<"patch_entry">) => `
create function patch_entry(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  old jsonb;
begin
  perform from threadline.web_channels where key = ${input.channelKey} for update;
  select body into old from threadline.web_entries
  where channel_key = ${input.channelKey} and id = ${input.id} and revision = ${input.base}::bigint;
  if old is null then return null; end if;
  return put_entry(input || jsonb_build_object(${key(stored.body)}, patched(old, ${json(input.patch)})))->${key(stored.revision)};
end $$`;

/** Finds a caller, their workspaces, and the channel that they ask for if it is theirs to reach. */
const webAccess = (input: Input<"web_access">) => `
create function web_access(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  who text := ${input.userId};
  spaces jsonb := ${json(input.workspaces)};
  space jsonb;
  space_key text;
  own_id text;
  channel threadline.web_channels;
begin
  if who is null then
    select s.user_id, jsonb_agg(
      ${object<Membership>({ id: "w.id", name: "w.name", role: "m.role", userName: "m.name" })} order by m.created_at)
    into who, spaces
    from threadline.web_sessions s join threadline.web_members m using (user_id)
      join threadline.web_workspaces w on w.key = m.workspace_key and w.scope = s.scope
    where s.hash = ${input.hash} and s.scope = ${input.scope} and coalesce(s.expires_at > now(), true)
    group by s.user_id;
    if not found then return null; end if;
    update threadline.web_sessions set seen_at = now()
    where hash = ${input.hash} and coalesce(seen_at < now() - interval '1 hour', true);
  end if;
  select value into space from jsonb_array_elements(spaces)
  where ${value.id} = coalesce(${input.workspaceId}, ${value.id}) limit 1;
  space_key := ${input.scope} || '/' || ${space.id};

  select * into channel from threadline.web_channels
  where key = space_key || '/' || ${input.channelId} and coalesce(owner, who) = who;
  if not found and space is not null and ${has(input.ownName)} then
    own_id := 'chat-' || left(encode(sha256(convert_to(jsonb_build_array(who, ${json(input.ownName)})::text, 'UTF8')), 'hex'), 32);
    if ${isTrue(input.opens)} then
      insert into threadline.web_channels (key, workspace_key, id, name, type, owner)
      values (space_key || '/' || own_id, space_key, own_id, '', 'general', who) on conflict do nothing;
    end if;
    select * into channel from threadline.web_channels where key = space_key || '/' || own_id;
  end if;
  return ${object<Access>({
    userId: "who",
    workspaces: "spaces",
    workspace: "space",
    channel: `case when channel.key is not null then ${object<ReachedChannel>({
      key: "channel.key",
      id: "channel.id",
      name: "channel.name",
      type: "channel.type",
      ref: "channel.ref",
      isPrivate: "channel.owner is not null",
      isEmpty: "channel.revision = 0",
    })} end`,
  })};
end $$`;

/** Whether the channel is still there, and the session, if the viewer has one, still gives them its workspace and role. */
const reachesChannel = `
create function reaches_channel(viewer jsonb) returns boolean
language plpgsql stable as $$
begin
  return exists (
    select from threadline.web_channels c where c.key = ${viewer.channelKey} and (not ${has(viewer.hash)} or exists (
      select from threadline.web_sessions s join threadline.web_members m using (user_id)
      where s.hash = ${viewer.hash} and coalesce(s.expires_at > now(), true) and m.workspace_key = c.workspace_key
        and m.role = coalesce(${viewer.role}, m.role))));
end $$`;

/**
 * A channel as one person sees it, with the entries that changed after a revision, those of some causes, or a page.
 * It is stable, so all of it comes from one snapshot. Returns nothing once the person has lost the channel.
 */
const readChannel = (input: Input<"read_channel">) => `
create function read_channel(input jsonb) returns jsonb
language plpgsql stable set search_path from current as $$
declare
  viewer text := ${input.userId};
  most int := ${input.limit};
  causes text[] := array(select jsonb_array_elements_text(${json(input.causes)}));
  channel threadline.web_channels;
  entries threadline.web_entries[];
begin
  if not reaches_channel(input) then return null; end if;
  select * into channel from threadline.web_channels where key = ${input.channelKey};

  if ${has(input.causes)} then
    -- A correction is answered by the turn that it joined.
    causes := causes || array(
      select ${m.details.id} from unnest(causes) asked
      join threadline.messages joined on joined.key = channel.key || '/' || asked and ${has(joined.details.correction)}
      join threadline.messages m on m.conversation_id = joined.conversation_id and m.turn_id = joined.turn_id and m.role = 'user');
    entries := array(select e from threadline.web_entries e where channel_key = channel.key
      and (not is_private or user_id = viewer) and (cause = any (causes) or id = any (array(
        -- A reply that went on after a wait has a later cause.
        select 'reply-' || t.reference from unnest(causes) asked
        join threadline.messages m on m.key = channel.key || '/' || asked join threadline.turns t on t.id = m.turn_id)))
      order by position limit most + 1);
  elsif ${has(input.revision)} then
    entries := array(select e from threadline.web_entries e where channel_key = channel.key
      and revision > ${input.revision}::bigint and (not is_private or user_id = viewer)
      order by revision limit most + 1);
  elsif ${has(input.after)} then
    entries := array(select e from threadline.web_entries e where channel_key = channel.key
      and position > ${input.after}::bigint and body is not null and (not is_private or user_id = viewer)
      order by position limit most + 1);
  else
    entries := array(select e from threadline.web_entries e where channel_key = channel.key
      and position < coalesce(${input.before}::bigint, channel.revision + 1) and body is not null
      and (not is_private or user_id = viewer)
      order by position desc limit most + 1);
  end if;

  return ${object<Result<"read_channel">>({
    revision: "channel.revision",
    channel: "channel_json(channel, viewer)",
    hasMore: "cardinality(entries) > most",
    entries: "(select coalesce(jsonb_agg(entry_json(e) order by e.position), '[]') from unnest(entries[:most]) e)",
    isRefused: `case when ${has(input.causes)} then exists (
      select from unnest(causes) asked join threadline.messages m on m.key = channel.key || '/' || asked
      join threadline.turns t on t.id = m.turn_id and t.status = 'refused') end`,
    draft: `(select draft from threadline.web_preferences
      where channel_key = channel.key and user_id = viewer and ${has(input.withDraft)})`,
    ratings: `(select jsonb_object_agg(t.reference, case when r.is_good then 'good' else 'bad' end)
      from threadline.ratings r join threadline.turns t on t.id = r.turn_id and t.conversation_id = channel.key
      where r.user_id = viewer and r.channel_id = channel.id and ${has(input.withDraft)})`,
    todos: `(select coalesce(jsonb_agg(${object<Todo>({ id: "id", text: "text", done: "done" })} order by created_at, id), '[]')
      from threadline.web_todos where channel_key = channel.key)`,
    waiting: `(select coalesce(jsonb_agg(${json(m.details.id)} order by m.position), '[]') from (
      select details, position from threadline.messages where lane_id = channel.key and turn_id is null and not_before is null
      union all
      select m.details, m.position from threadline.lanes l
      join threadline.messages m on m.conversation_id = l.id and m.turn_id = any (l.passed_turns || l.turn_id) where l.id = channel.key) m)`,
  })};
end $$`;

export const WEB_FUNCTIONS = [entryJson, putEntry, patched, patchEntry, webAccess, reachesChannel, readChannel];
