ALTER TABLE "threadline"."web_channels" ADD COLUMN "active_at" timestamp with time zone DEFAULT now() NOT NULL;--> statement-breakpoint
ALTER TABLE "threadline"."web_preferences" ADD COLUMN "read_revision" bigint;--> statement-breakpoint
CREATE INDEX "web_channels_own" ON "threadline"."web_channels" USING btree ("workspace_key","owner") WHERE owner is not null;--> statement-breakpoint
UPDATE "threadline"."web_channels" c SET name = case name when 'Conversation' then '' else name end, active_at = coalesce((
	select created_at from threadline.web_entries where channel_key = c.key order by position desc limit 1), created_at)
WHERE owner is not null;
--> statement-breakpoint

-- The newest entries of one audience that hold all the needles: at least `wanted` of them, if there are as many.
create function threadline.search_all(
  reader text, conversation text, needles text[], since timestamptz, until timestamptz, left_out text[], wanted int)
returns table (id text, at timestamptz)
language plpgsql stable as $$
#variable_conflict use_column
declare
  grams int[] := array(
    select distinct gram from unnest(needles) word, unnest(threadline.search_grams(word)) gram order by 1 limit 24);
  needle text := needles[1];
  others text[] := array(select '%' || regexp_replace(word, '[\\%_]', '\\\&', 'g') || '%' from unnest(needles[2:]) word);
  place text := coalesce(conversation, reader);
  edge timestamptz;
  newest timestamptz;
  added int;
begin
  -- A common word is found soonest by reading the latest messages, and a small audience needs nothing more.
  edge := (select at from threadline.search_entries where audience = reader and at >= since and at < until
    order by at desc offset 2000 limit 1);
  return query select id, at from threadline.search_entries
    where audience = reader and at >= coalesce(edge, since) and at < until
      and conversation_id = coalesce(conversation, conversation_id) and conversation_id <> all (left_out)
      and strpos(folded, needle) > 0 and folded like all (others)
    order by at desc limit wanted;
  loop
    get diagnostics added = row_count;
    wanted := wanted - added;
    newest := (select at from threadline.search_entries where audience = reader and at >= since and at < edge order by at desc limit 1);
    exit when wanted <= 0 or newest is null;
    -- The offset keeps the other conditions from luring the planner to another index.
    return query select id, at from (
        select * from threadline.search_entries
        where threadline.search_keys(audience, conversation_id, at, folded) @> threadline.search_shelf(place, newest, false)
          and threadline.search_keys(audience, conversation_id, at, folded) @> (grams || threadline.search_shelf(place, newest, false))
          or threadline.search_keys(audience, conversation_id, at, folded) @> threadline.search_shelf(place, newest, true)
        offset 0) candidates
      where audience = reader and conversation_id = coalesce(conversation, conversation_id) and conversation_id <> all (left_out)
        and at between greatest(since, threadline.search_period(newest)) and newest
        and strpos(folded, needle) > 0 and folded like all (others)
      order by at desc limit wanted;
    edge := threadline.search_period(newest);
  end loop;
end $$;
--> statement-breakpoint
create or replace function threadline.search_audience(reader text, conversation text, needle text, since timestamptz, wanted int)
returns table (id text, at timestamptz)
language sql stable as $$
  select * from threadline.search_all(reader, conversation, array[needle], since, 'infinity', '{}', wanted)
$$;
--> statement-breakpoint

-- What the chat page shows is indexed under audiences that no turn has: a workspace's, and one for each person in it.
create function threadline.search_web_audience(workspace text, person text) returns text
language sql immutable parallel safe as $$ select 'web ' || workspace || coalesce('/' || person, '') $$;
--> statement-breakpoint

-- An entry's words, with those of a reply that came before its tool calls, and then the names of its files.
create function threadline.search_web_source(body jsonb) returns text
language sql immutable parallel safe as $$
  select string_agg(nullif(part #>> '{}', ''), e'\n') from jsonb_array_elements(
    jsonb_path_query_array(body, '$.parts[*].steps[*] ? (@.type == "text").text') || jsonb_path_query_array(body, '$.text')
    || jsonb_path_query_array(body, '$.files[*].name') || jsonb_path_query_array(body, '$.artifacts[*].name')) part
$$;
--> statement-breakpoint
create function threadline.search_web_is_whole(body jsonb) returns boolean
language sql immutable parallel safe as $$
  select body is not null and coalesce(body->>'status', '') not in ('pending', 'streaming')
$$;
--> statement-breakpoint
create function threadline.search_web_index(entry threadline.web_entries, is_gone boolean) returns void
language plpgsql as $$
declare
  its_id text := threadline.search_id('web ' || entry.channel_key || '/' || entry.id);
  source text := case when not is_gone and threadline.search_web_is_whole(entry.body) then threadline.search_web_source(entry.body) end;
  reader text := (
    select threadline.search_web_audience(workspace_key, coalesce(owner, case when entry.is_private then entry.user_id end))
    from threadline.web_channels where key = entry.channel_key);
begin
  if source is null or reader is null then
    delete from threadline.search_entries where id = its_id;
    return;
  end if;
  insert into threadline.search_entries as e (id, key, audience, conversation_id, at, folded)
  values (its_id, entry.id, reader, entry.channel_key, entry.created_at, threadline.search_fold(source))
  on conflict (id) do update set folded = excluded.folded where e.folded <> excluded.folded;
end $$;
--> statement-breakpoint
create function threadline.search_web_sync() returns trigger
language plpgsql as $$
begin
  if tg_op = 'DELETE' then perform threadline.search_web_index(old, true);
  else perform threadline.search_web_index(new, false);
  end if;
  return null;
end $$;
--> statement-breakpoint

-- The editions of a reply that is being written fire none of them.
create trigger search_insert after insert on threadline.web_entries
for each row when (threadline.search_web_is_whole(new.body)) execute function threadline.search_web_sync();
--> statement-breakpoint
create trigger search_update after update of body on threadline.web_entries
for each row when (threadline.search_web_is_whole(new.body) or threadline.search_web_is_whole(old.body))
execute function threadline.search_web_sync();
--> statement-breakpoint
create trigger search_delete after delete on threadline.web_entries
for each row execute function threadline.search_web_sync();
--> statement-breakpoint
select count(threadline.search_web_index(e, false)) from threadline.web_entries e;
