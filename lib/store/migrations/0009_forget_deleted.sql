-- The ids of the messages in a result of search_history or read_conversation.
create function threadline.cited_ids(detail jsonb) returns text[]
language sql immutable parallel safe as $$
  select array(select found[1] from regexp_matches(detail->>'raw', '[{,]"(?:message_)?id":"([^"]{1,200})"', 'g') found)
$$;
--> statement-breakpoint
CREATE TABLE "threadline"."early_events" (
	"key" text PRIMARY KEY NOT NULL,
	"message" jsonb,
	"created_at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
ALTER TABLE "threadline"."turns" ADD COLUMN "is_forgotten" boolean DEFAULT false NOT NULL;--> statement-breakpoint
CREATE INDEX "messages_quoting" ON "threadline"."messages" USING gin (jsonb_path_query_array(details, '$.quotes[*].original.id')) WHERE details @? '$.quotes[*].original.id';--> statement-breakpoint
CREATE INDEX "tool_calls_citing" ON "threadline"."tool_calls" USING gin (threadline.cited_ids(detail)) WHERE detail->>'toolName' in ('search_history', 'read_conversation');--> statement-breakpoint

-- What `new` leaves out of prompts is left out of searches too.
create or replace function threadline.search_sync() returns trigger
language plpgsql as $$
declare
  entry text := threadline.search_id(coalesce(new.key, old.key));
  source text := case when not new.hidden then threadline.search_source(new.text, new.details) end;
begin
  if coalesce(source, '') = ''
    or new.turn_id <= (select forgotten_up_to from threadline.conversations where id = new.conversation_id) then
    delete from threadline.search_entries where id = entry;
    return null;
  end if;
  insert into threadline.search_entries as e (id, key, audience, conversation_id, at, folded)
  values (entry, new.key, new.audience, new.conversation_id,
    -- Context is stored when it is read, which may be long after it was written.
    least(new.created_at, case when new.role = 'context' then to_timestamp((jsonb_path_query_first(
      new.details, '$.sentAt ? (@ > 0 && @ < 1e14)', silent => true) #>> '{}')::float8 / 1000) end),
    threadline.search_fold(source))
  on conflict (id) do update set at = excluded.at, folded = excluded.folded
  where (e.at, e.folded) <> (excluded.at, excluded.folded);
  return null;
end $$;
--> statement-breakpoint
create function threadline.search_forget() returns trigger
language plpgsql as $$
begin
  delete from threadline.search_entries where id = any (array(
    select threadline.search_id(key) from threadline.messages
    where conversation_id = new.id and turn_id > coalesce(old.forgotten_up_to, 0) and turn_id <= new.forgotten_up_to));
  return null;
end $$;
--> statement-breakpoint
create trigger search_forget after update of forgotten_up_to on threadline.conversations
for each row when (new.forgotten_up_to is distinct from old.forgotten_up_to) execute function threadline.search_forget();
--> statement-breakpoint
delete from threadline.search_entries e using threadline.conversations c, threadline.messages m
where m.conversation_id = c.id and m.turn_id <= c.forgotten_up_to and e.id = threadline.search_id(m.key);
