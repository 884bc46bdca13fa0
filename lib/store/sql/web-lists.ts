// What a person finds across the channels of a workspace.
import type { Channel, EntryBody, FoundEntry, ListedChannel } from "../web-records.ts";
import type { Input } from "./calls.ts";
import { fields, json, object } from "./json.ts";

const body = fields<EntryBody>("e.body");
const file = fields<NonNullable<EntryBody["files"]>[number]>(`(${json(body.files)}->0)`);

const TITLE_CHARS = 60;
/** Anything shorter is more likely a greeting than a subject. */
const SUBJECT_CHARS = 12;
/** How much of a found entry is given, on each side of its first hit. */
const EXCERPT = { before: 60, after: 240 };
const EXCERPT_CHARS = EXCERPT.before + EXCERPT.after;

/** A chat that nobody has named goes by its first question. That is not stored, so it follows edits and deletions. */
const channelName = `
create function channel_name(channel threadline.web_channels) returns text
language plpgsql stable as $$
declare
  title text;
begin
  if channel.name <> '' then return channel.name; end if;
  select words into title from (
    select position, btrim(regexp_replace(
      left(coalesce(nullif(btrim(${body.text}), ''), ${file.name}), 400), '(\\s|^#+\\s|\`{3,}\\w*|\\*\\*)+', ' ', 'g')) words
    from threadline.web_entries e where channel_key = channel.key and ${body.kind} = 'message' order by position limit 3) opening
  where words <> '' order by length(words) < ${SUBJECT_CHARS}, position limit 1;
  if length(title) > ${TITLE_CHARS} then
    title := coalesce(substring(title from '^(.{${TITLE_CHARS / 2},${TITLE_CHARS}}) '), left(title, ${TITLE_CHARS})) || '…';
  end if;
  return coalesce(title, 'New chat');
end $$`;

const channelJson = `
create function channel_json(channel threadline.web_channels, viewer text) returns jsonb
language sql stable set search_path from current as $$
  select jsonb_strip_nulls(${object<Channel>({
    id: "channel.id",
    name: "channel_name(channel)",
    type: "channel.type",
    ref: "channel.ref",
    isPrivate: "nullif(channel.owner is not null, false)",
    pinnedAgent: `case when channel.type = 'agent' then channel.ref
      else (select nullif(pinned_agent, '') from threadline.conversations where id = channel.key) end`,
    notifyOnComplete: `exists (
      select from threadline.web_preferences where channel_key = channel.key and user_id = viewer and notify_on_complete)`,
  })})
$$`;

/**
 * The shared channels, oldest first, and then the person's own chats, the latest first. A chat that was never opened in
 * the page has been read by whatever program made it.
 */
const listChannels = (input: Input<"list_channels">) => `
create function list_channels(input jsonb) returns jsonb
language sql stable set search_path from current set jit = off as $$
  select coalesce(jsonb_agg(channel_json(c, ${input.userId}) || ${object<Omit<ListedChannel, keyof Channel>>({
    isUnread: `coalesce((
      select true from threadline.web_entries e
      where e.channel_key = c.key and e.revision > coalesce(p.read_revision, case when c.owner is null then 0 end)
        and threadline.search_web_is_whole(e.body) and (not e.is_private or e.user_id = ${input.userId})
        and (${body.kind} <> 'message' or e.user_id <> ${input.userId} and e.position > coalesce(p.read_revision, 0))
      order by e.revision desc limit 1), false)`,
    needsDecision: `(select count(*) > 0 from threadline.requests
      where conversation_id = c.key and status = 'open' and kind <> 'job')`,
  })} order by c.owner is not null, case when c.owner is null then c.created_at end, c.active_at desc), '[]')
  from (
    (select * from threadline.web_channels where workspace_key = ${input.workspaceKey} and owner is null
    order by type <> 'general', created_at desc limit ${input.limit}::int)
    union all
    (select * from threadline.web_channels own where workspace_key = ${input.workspaceKey} and owner = ${input.userId}
      -- Retention may have left nothing of it.
      and (revision = 0 or name <> '' or (
        select true from threadline.web_entries where channel_key = own.key order by position limit 1))
    order by active_at desc limit ${input.limit}::int)) c
  left join threadline.web_preferences p on p.channel_key = c.key and p.user_id = ${input.userId}
$$`;

/**
 * Newest first. The index only proposes: the rows of the entry and its channel say who may read it, and one that they do
 * not give comes without a channel. The settings are those of `search_messages`.
 */
const searchChannels = (input: Input<"search_channels">) => `
create function search_channels(input jsonb) returns jsonb
language plpgsql stable set search_path from current set enable_seqscan = off set enable_sort = off set jit = off
set max_parallel_workers_per_gather = 0 set plan_cache_mode = force_generic_plan as $$
declare
  viewer text := ${input.userId};
  workspace text := ${input.workspaceKey};
  most int := ${input.limit};
  needles text[] := array(select threadline.search_fold(jsonb_array_elements_text(${json(input.words)})));
  left_out text[] := array(select jsonb_array_elements_text(${json(input.leftOut)}));
  until timestamptz := coalesce('epoch'::timestamptz + ${input.before}::bigint * interval '1 microsecond', 'infinity');
  ids text[];
begin
  ids := array(
    select hit.id from unnest(array[null, viewer]) person,
      threadline.search_all(threadline.search_web_audience(workspace, person), null, needles, '-infinity', until, left_out, most) hit
    order by hit.at desc limit most);
  return (
    select coalesce(jsonb_agg(${object<FoundEntry>({
      channelKey: "s.conversation_id",
      channel: "case when c.key is not null then channel_json(c, viewer) end",
      id: "e.id",
      position: "e.position",
      micros: "extract(epoch from s.at) * 1000000",
      author: body.author.name,
      agent: body.agent,
      excerpt: `concat(case when start > 1 then '…' end, substr(source, start, ${EXCERPT_CHARS}),
        case when length(source) >= start + ${EXCERPT_CHARS} then '…' end)`,
    })} order by s.at desc), '[]')
    from threadline.search_entries s
    join threadline.web_entries e on e.id = s.key and e.channel_key = s.conversation_id
    left join threadline.web_channels c on c.key = e.channel_key and c.workspace_key = workspace
      and coalesce(c.owner, viewer) = viewer and (not e.is_private or e.user_id = viewer),
    lateral (select threadline.search_web_source(e.body) source,
      greatest(1, strpos(s.folded, needles[1]) - ${EXCERPT.before}) start offset 0) split
    where s.id = any (ids));
end $$`;

export const WEB_LIST_FUNCTIONS = [channelName, channelJson, listChannels, searchChannels];
