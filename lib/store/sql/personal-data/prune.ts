import type { Input } from "../calls.ts";
import type { Field } from "../json.ts";
import { discardUploads } from "./remove.ts";
import { STEP_DEADLINE } from "./scan.ts";

const BATCH = 1000;
/** Far longer than any platform redelivers. */
const KEEP_KEYS_DAYS = 30;
/** Slack delivers an event up to a day late. */
const KEEP_EARLY_EVENTS_DAYS = 2;
const KEEP_UNSENT_DAYS = 7;
const KEEP_ENDED_SCHEDULES_DAYS = 30;

const daysAgo = (days: Field | number) => `now() - (${days})::int * interval '1 day'`;
const own = (column: string) => `starts_with(${column}, its_bot || '/')`;
const isWaiting = (run: string) => `exists (select from threadline.runs where runs.id = ${run})`;

/** Rows that someone is using are left for the next day. */
const some = (table: string, chosen: string) =>
  `ctid = any (array(select ctid from threadline.${table} old where ${chosen} limit ${BATCH} for update skip locked))`;
const orMore = `get diagnostics changed = row_count; if changed = ${BATCH} then return 'false'; end if;`;
const purge = (table: string, chosen: string) =>
  `delete from threadline.${table} where ${some(table, chosen)}; ${orMore}`;

const IS_EMPTY = `
  not exists (select from threadline.turns where conversation_id = c.id)
  and not exists (select from threadline.messages where lane_id = c.lane_id and turn_id is null)
  and not exists (select from threadline.schedules where conversation_id = c.id)`;

/** Removes some of what has expired. True when nothing is left. What a waiting run needs stays until it has ended. */
export const pruneStep = (input: Input<"prune_step">) => `
create function prune_step(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  its_bot text := ${input.bot};
  details_until timestamptz := ${daysAgo(input.toolDetailDays)};
  kept_from timestamptz := ${daysAgo(input.retentionDays)};
  deadline timestamptz;
  changed int := 0;
  r record;
  idle text[];
begin
  ${purge("vault", "bot = its_bot and expires_at < now()")}
  ${purge("jobs", `${own("conversation_id")} and expires_at < now() and not ${isWaiting("old.run_id")} and (result is null or expires_at < ${daysAgo(KEEP_UNSENT_DAYS)})`)}
  ${purge("admin_actions", `bot = its_bot and created_at < ${daysAgo(input.adminActionDays)}`)}
  ${purge("web_sessions", `${own("scope")} and expires_at < now()`)}
  ${purge("web_invites", `${own("workspace_key")} and expires_at < now()`)}
  ${purge("schedules", `bot = its_bot and ended_at < greatest(kept_from, ${daysAgo(KEEP_ENDED_SCHEDULES_DAYS)})`)}
  ${purge("messages", `conversation_id = '' and turn_id = 0 and ${own("key")} and created_at < ${daysAgo(KEEP_KEYS_DAYS)}`)}
  ${purge("early_events", `${own("key")} and created_at < greatest(kept_from, ${daysAgo(KEEP_EARLY_EVENTS_DAYS)})`)}
  ${discardUploads(
    "its_bot",
    some(
      "web_files",
      `${own("channel_key")} and created_at < greatest(kept_from, case when not is_sent then ${daysAgo(KEEP_UNSENT_DAYS)} end)`,
    ),
  )} ${orMore}
  ${purge("prompt_texts", `${own("id")} and used_at < greatest(details_until, kept_from) - interval '1 day'`)}
  if details_until is not null then
    ${purge("tool_calls", `created_at < details_until and ${own("conversation_id")} and not ${isWaiting("split_part(old.id, '-', 1)")}`)}
    update threadline.requests set input = null where ${some(
      "requests",
      `status <> 'open' and old.input is not null and decided_at < details_until and ${own("conversation_id")}`,
    )}; ${orMore}
  end if;
  if kept_from is null then return 'true'; end if;

  ${purge("facts", "bot = its_bot and created_at < kept_from")}
  ${purge("web_entries", `created_at < kept_from and ${own("channel_key")} and not ${isWaiting("substring(old.id from '^reply-(.*)')")}`)}
  for r in
    select id, conversation_id from threadline.turns old
    where created_at < kept_from and status <> 'running' and ${own("conversation_id")}
      and not ${isWaiting("coalesce(old.continues, old.reference)")} limit ${BATCH}
  loop
    deadline := coalesce(deadline, ${STEP_DEADLINE});
    perform drop_turn(r.id, r.conversation_id);
    exit when clock_timestamp() > deadline;
  end loop;
  if found then return 'false'; end if;

  -- One that holds a setting stays, and so does that of a web channel.
  idle := array(
    select c.id from threadline.conversations c join threadline.lanes l on l.id = c.lane_id
    where c.bot = its_bot and c.created_at < kept_from and not c.muted and coalesce(c.pinned_agent, '') = '' and ${IS_EMPTY}
      and not exists (select from threadline.web_channels where key = c.id)
    limit ${BATCH} for update of l skip locked);
  -- A message may have come between that look and the lock.
  perform drop_conversations(array(select id from threadline.conversations c where id = any (idle) and ${IS_EMPTY}));
  return to_jsonb(cardinality(idle) < ${BATCH});
end $$`;
