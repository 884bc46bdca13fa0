import type { Message } from "../../../contract/message.ts";
import type { ToolCallDetail } from "../../../contract/reply.ts";
import { BLIND_TAKEOVER_MS } from "../../coordinator.ts";
import { OWNERS_AUDIENCE } from "../../facts.ts";
import type { EntryBody } from "../../web-records.ts";
import { checkpointIn, type Details, messageRow } from "../calls.ts";
import { fields, isTrue, json, key, literal } from "../json.ts";
import { ERASED, READING_TOOLS } from "./redact.ts";
import { discardUploads } from "./remove.ts";
import { inScope, scan } from "./scan.ts";

const { author } = messageRow();
const early = fields<Message>("message");
/** The row that a phase is at. */
const r = {
  ...messageRow("r."),
  checkpoint: checkpointIn("r.checkpoint"),
  detail: fields<ToolCallDetail>("r.detail"),
  body: fields<EntryBody>("r.body"),
};

const BATCH = 1000;
const RATED_IN_SCOPE = "bot || '/' || adapter || '/' = in_scope";

/** The first test of a row, which is cheap. */
const mayName = (text: string) => `${text} ~ by_name or strpos(${text}, '"' || person || '"') > 0`;

const marked = (kind: string) =>
  `(select value from threadline.erasure_marks where erasure_id = job.id and kind = '${kind}')`;

/** Runs statements for each mark of a kind that comes after the cursor, until the deadline. */
const eachMarked = (kind: string, statements: string) => `
  for r in select value from ${marked(kind)} marks where value > coalesce(cursor->>0, '') order by value loop
    ${statements}
    if clock_timestamp() > deadline then return jsonb_build_array(r.value); end if;
  end loop;
  cursor := null;`;

/**
 * The body of each phase of an erasure. It leaves in `cursor` where to go on, or null when it is done.
 *
 * The marks are: `conversation` and `workspace`, where the person was; `touched`, a conversation that was changed;
 * `drop`, one to delete whole; and their `name`, `run`, `message`, `file`, `facts`, the `gist` of their words and the ids under
 * which answers were `shown` to them.
 */
export const PHASES = {
  /** What would let the person, or a schedule of theirs, add more. */
  account: `
    perform end_schedule(id, null) from threadline.schedules where bot = job.bot and owner = job.subject;
    delete from threadline.web_sessions where scope || '/' = in_scope and user_id = person;
    delete from threadline.web_invites where user_id = person and ${inScope("workspace_key")};
    delete from threadline.web_accounts where user_id = person and ${inScope("workspace_key")};
    for r in delete from threadline.web_members where user_id = person and ${inScope("workspace_key")} returning * loop
      perform mark(job.id, 'name', r.name), mark(job.id, 'workspace', split_part(r.workspace_key, '/', 3));
    end loop;
    delete from threadline.web_preferences where user_id = person and ${inScope("channel_key")};
    for r in delete from threadline.ratings where user_id = person and ${RATED_IN_SCOPE} returning workspace_id loop
      perform mark(job.id, 'workspace', r.workspace_id);
    end loop;
    delete from threadline.web_todos where user_id = person and ${inScope("channel_key")};
    ${discardUploads("job.bot", `user_id = person and ${inScope("channel_key")}`)}
    update threadline.early_events set message = jsonb_build_object(${key(early.sentAt)}, ${json(early.sentAt)})
    where ${inScope("key")} and ${early.id} is not null and (${early.author.userId} = person or ${mayName("message::text")});
    delete from threadline.early_events where ${inScope("key")} and strpos(key, '/' || person || '/') > 0;
    -- Pruning may have taken the messages that would lead to these.
    perform mark(job.id, 'conversation', id) from threadline.conversations
    where ${inScope("id")} and (resource_id = job.subject or speaker = person);
    perform mark(job.id, 'drop', key) from threadline.web_channels where owner = person and ${inScope("key")};`,

  messages: scan({
    table: "messages",
    key: { key: "text" },
    each: `
    if not ${inScope("r.conversation_id")} then null;
    elsif ${r.author.userId} = person then
      perform lock_lane_of(r.conversation_id);
      perform mark(job.id, 'name', ${r.author.name}), mark(job.id, 'workspace', split_part(r.conversation_id, '/', 3)),
        mark(job.id, 'conversation', r.conversation_id), mark(job.id, 'touched', r.conversation_id);
      perform mark(job.id, 'facts', jsonb_build_array(case when is_dm then '${OWNERS_AUDIENCE}' else audience end, resource_id)::text)
      from threadline.conversations where id = r.conversation_id and has_owner and r.role = 'user';
      -- The turn of a click may be that of someone else's run, which must be able to end.
      if ${r.details.kind} = 'click' then
        update threadline.messages m set author = redact(author, who), place = redact(place, who_in(who, r.conversation_id))
        where key = r.key and exists (select from threadline.turns where id = m.turn_id and status = 'running');
        if not found then perform bury(job.id, r.key); end if;
      else
        perform clear_turn(job.id, turn_id, conversation_id) from threadline.messages where key = r.key and role = 'user';
        perform bury(job.id, r.key);
      end if;
    elsif r.role = 'context' and is_theirs(r.details || jsonb_build_object(${key(r.details.author)}, r.author), who_in(who, r.conversation_id)) then
      perform lock_lane_of(r.conversation_id);
      perform bury(job.id, r.key), mark(job.id, 'touched', r.conversation_id);
    elsif ${json(r.details.quotes)} <> '[]' or ${json(r.details.attachments)} <> '[]' or ${mayName("(r.text || r.details::text)")} then
      here := who_in(who, r.conversation_id);
      if (r.text, r.details) <> (redact_text(r.text, here), redact(r.details, here)) then
        perform lock_lane_of(r.conversation_id);
        update threadline.messages set text = redact_text(text, here), details = redact(details, here) where key = r.key;
        perform void_summary(r.conversation_id, r.turn_id), mark(job.id, 'touched', r.conversation_id);
      end if;
    end if;`,
  }),

  turns: scan({
    table: "turns",
    key: { id: "bigint" },
    each: `
    if ${inScope("r.conversation_id")} and strpos(r.prompt::text, person) > 0 then
      update threadline.turns set prompt = redact(prompt, who_in(who, conversation_id)) where id = r.id;
    end if;
    if not ${inScope("r.conversation_id")} then null;
    elsif (r.continues is not null or r.checkpoint is not null)
      and is_marked(job.id, 'run', coalesce(r.continues, ${r.checkpoint.run.id})) then
      perform clear_turn(job.id, r.id, r.conversation_id);
    elsif r.checkpoint is not null or ${mayName("r.trace::text")} then
      here := who_in(who, r.conversation_id);
      if (r.trace, r.checkpoint) is distinct from (redact(r.trace, here), redact(r.checkpoint, here))
        or exists (select from threadline.checkpoint_parts where turn_id = r.id and value <> redact(value, here)) then
        perform lock_lane_of(r.conversation_id), mark(job.id, 'touched', r.conversation_id);
        update threadline.turns set trace = redact(trace, here), checkpoint = redact(checkpoint, here) where id = r.id;
        update threadline.checkpoint_parts set value = redact(value, here) where turn_id = r.id;
      end if;
    end if;`,
  }),

  /** A conversation that is named after the person, or a DM in which nobody else wrote, goes whole. */
  conversations: eachMarked(
    "conversation",
    `perform lock_lane_of(r.value);
    perform mark(job.id, 'drop', id) from threadline.conversations c where id = r.value and (
      right(id, length(person) + 1) = ':' || person or (is_dm and not exists (
        select from threadline.messages
        where conversation_id = c.id and turn_id is not null and role = 'user' and not ${isTrue(author.isBot)})));
    -- The resolvers pick again for the next person who writes.
    update threadline.conversations set resource_id = null, memory_thread_id = null, has_owner = false
    where id = r.value and (resource_id = job.subject or speaker = person);
    update threadline.conversations set speaker = null where id = r.value and speaker = person;`,
  ),

  workspace: `
    insert into threadline.erasure_marks (erasure_id, kind, value)
    select job.id, 'drop', id from (select id from threadline.conversations union select key from threadline.web_channels) known
    where starts_with(id, workspace || '/') on conflict do nothing;
    delete from threadline.early_events where starts_with(key, workspace || '/');
    delete from threadline.prompt_texts where starts_with(id, workspace || '/');
    delete from threadline.web_invites where workspace_key = workspace;
    for r in with members as (delete from threadline.web_members where workspace_key = workspace returning user_id),
      accounts as (delete from threadline.web_accounts where workspace_key = workspace returning user_id)
      select user_id from members union select user_id from accounts
    loop
      delete from threadline.web_sessions where scope || '/' = in_scope and user_id = r.user_id
        and not exists (select from threadline.web_members where user_id = r.user_id);
    end loop;
    delete from threadline.web_workspaces where key = workspace;`,

  conversation: "perform mark(job.id, 'drop', job.subject);",

  /** Lets nothing more happen in the conversations that are to go. */
  halt: eachMarked(
    "drop",
    `delete from threadline.web_channels where key = r.value;
    lane := lock_lane_of(r.value);
    perform end_schedule(id, null) from threadline.schedules where conversation_id = r.value;
    perform bury(null, key) from threadline.messages where lane_id = lane.id and turn_id is null and conversation_id = r.value;
    perform halt_turn(job.id, lane, id) from threadline.turns where id = lane.turn_id and conversation_id = r.value;`,
  ),

  /** For halted turns to notice, and for others' turns that have read what is erased to store what they will. */
  wait: `
    cursor := coalesce(cursor, to_jsonb(clock_timestamp()));
    if job.quiet_at > clock_timestamp() or exists (
      select from threadline.lanes l join threadline.turns t on t.id = l.turn_id
      where l.bot = job.bot and l.wake_at is not null and l.stamped_at > now() - interval '${BLIND_TAKEOVER_MS} milliseconds'
        and t.created_at <= (cursor #>> '{}')::timestamptz and is_marked(job.id, 'touched', t.conversation_id)
    ) then return cursor; end if;
    cursor := null;`,

  requests: scan({
    table: "requests",
    key: { id: "text" },
    each: `
    if ${inScope("r.conversation_id")} and (r.decided_by = person or ${mayName("r.input::text")}) then
      here := who_in(who, r.conversation_id);
      lane := lock_lane_of(r.conversation_id);
      update threadline.requests set input = redact(input, here),
        decided_by_name = case when decided_by <> person then decided_by_name end,
        decided_by = case when decided_by = person then '${ERASED}' else decided_by end where id = r.id;
      -- The tool would get other input than its card shows, so the request is withdrawn.
      update threadline.messages set not_before = null, details = details || ${literal<Details>({ isWithdrawal: true })}
      where key = r.conversation_id || '/expiry/' || r.id and turn_id is null and r.input <> redact(r.input, here);
      perform rearm_lane(lane.id);
    end if;`,
  }),

  runs: scan({
    table: "runs",
    key: { id: "text" },
    each: `
    if ${inScope("r.conversation_id")} then
      update threadline.runs set state = redact(state, who_in(who, conversation_id))
      where id = r.id and state <> redact(state, who_in(who, conversation_id));
    end if;`,
  }),

  calls: scan({
    table: "tool_calls",
    key: { id: "text" },
    each: `
    if ${inScope("r.conversation_id")} then
      here := who_in(who, r.conversation_id);
      if is_marked(job.id, 'run', split_part(r.id, '-', 1)) or r.detail::text ~ (here->>'copy')
        or (here @> '{"isNear": true}' and ${r.detail.toolName} in (${READING_TOOLS})) then
        delete from threadline.tool_calls where id = r.id;
      end if;
    end if;`,
  }),

  artifacts: scan({
    table: "artifacts",
    key: { id: "text" },
    each: `
    if is_marked(job.id, 'run', split_part(r.id, '-', 1)) then delete from threadline.artifacts where id = r.id; end if;`,
  }),

  facts: scan({
    table: "facts",
    key: { id: "bigint" },
    each: `
    if r.bot = job.bot and (r.owner = job.subject or is_marked(job.id, 'facts', jsonb_build_array(r.audience, r.owner)::text)
      or (r.text ~ (who->>'byRareName') and ${inScope("r.audience")}
        and (r.text ~ (who->>'byId') or is_marked(job.id, 'workspace', split_part(r.audience, '/', 3))))) then
      delete from threadline.facts where id = r.id;
    end if;`,
  }),

  schedules: scan({
    table: "schedules",
    key: { id: "bigint" },
    each: `
    if ${inScope("r.conversation_id")} and r.text ~ by_name then
      here := who_in(who, r.conversation_id);
      perform lock_lane_of(r.conversation_id);
      update threadline.schedules set text = redact_text(text, here), message = redact(message, here) where id = r.id;
    end if;`,
  }),

  entries: scan({
    table: "web_entries",
    key: { channel_key: "text", id: "text" },
    each: `
    if not ${inScope("r.channel_key")} then null;
    elsif r.user_id = person then delete from threadline.web_entries where (channel_key, id) = (r.channel_key, r.id);
    elsif starts_with(r.cause, person || '~') or ${json(r.body.files)} <> '[]' or ${mayName("r.body::text")} then
      update threadline.web_entries set body = redact(body, who_in(who, channel_key)),
        cause = case when not starts_with(cause, person || '~') then cause end
      where (channel_key, id) = (r.channel_key, r.id);
    end if;`,
  }),

  notes: `
    update threadline.ratings set comment = redact_text(comment, who_in(who, (select conversation_id from threadline.turns where id = turn_id)))
    where ${RATED_IN_SCOPE} and comment ~ by_name;
    update threadline.web_todos set text = redact_text(text, who_in(who, channel_key))
    where ${inScope("channel_key")} and text ~ by_name;
    update threadline.web_preferences set draft = redact(draft, who_in(who, channel_key))
    where ${inScope("channel_key")} and draft::text ~ by_name;`,

  /** A turn that was under way has stored its own since the person's messages went. */
  prompts: scan({
    table: "prompt_texts",
    key: { id: "text" },
    each: `
    if ${inScope("r.id")} and (r.text ~ (who_in(who, r.id)->>'copy') or (is_marked(job.id, 'touched', r.conversation_id)
      and exists (select from threadline.turns where id = r.turn_id and finished_at > job.created_at))) then
      delete from threadline.prompt_texts where id = r.id;
    end if;`,
  }),

  /** Each mark goes with its conversation, so the cursor only says that there is more. */
  drop: `
    <<conversations>>
    for r in select value from ${marked("drop")} marks order by value limit ${BATCH} loop
      lane := lock_lane_of(r.value);
      perform end_schedule(id, null) from threadline.schedules where conversation_id = r.value;
      perform bury(null, key) from threadline.messages where lane_id = lane.id and turn_id is null and conversation_id = r.value;
      for turn in select id from threadline.turns where conversation_id = r.value order by id loop
        perform drop_turn(turn, r.value);
        exit conversations when clock_timestamp() > deadline;
      end loop;
      loop
        delete from threadline.web_entries where channel_key = r.value
          and id in (select id from threadline.web_entries where channel_key = r.value limit ${BATCH});
        exit when not found;
        exit conversations when clock_timestamp() > deadline;
      end loop;
      delete from threadline.web_todos where channel_key = r.value;
      delete from threadline.web_preferences where channel_key = r.value;
      ${discardUploads("job.bot", "channel_key = r.value")}
      delete from threadline.facts where bot = job.bot and audience = r.value;
      emptied := emptied || r.value;
      exit when clock_timestamp() > deadline;
    end loop;
    delete from threadline.prompt_texts where cardinality(emptied) > 0 and conversation_id is null
      and regexp_replace(id, '/setup/[^/]*$', '') in (select audience from threadline.conversations where id = any (emptied) and is_dm);
    perform drop_conversations(emptied);
    delete from threadline.erasure_marks where erasure_id = job.id and kind = 'drop' and value = any (emptied);
    cursor := case when exists ${marked("drop")} then '[]' end;`,

  /** Before `drop`, as an owner's facts are found through the conversations of its DMs. */
  workspace_facts: `
    delete from threadline.facts f where bot = job.bot and (starts_with(audience, workspace || '/')
      or (audience = '${OWNERS_AUDIENCE}' and owner in (
        select resource_id from threadline.conversations where bot = job.bot and has_owner and is_dm
        group by resource_id having bool_and(starts_with(id, workspace || '/')))));`,
};
