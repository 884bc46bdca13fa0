import type { Message } from "../../../contract/message.ts";
import type { ToolCallDetail } from "../../../contract/reply.ts";
import { factsKey } from "../../facts.ts";
import type { ExportCursor, ExportRecord } from "../../records.ts";
import type { EntryBody } from "../../web-records.ts";
import { type Input, messageRow, type Result } from "../calls.ts";
import { fields, json, object, without } from "../json.ts";
import { PAST_SUMMARY } from "../prompts.ts";
import { inScope, ofRun, scan } from "./scan.ts";

const r = { ...messageRow("r."), body: fields<EntryBody>("r.body") };
const detail = fields<ToolCallDetail>("detail");
const edit = fields<Message>("r.message");
const draft = fields<{ text: string }>("draft");

const BYTES_IN_STEP = 2 ** 21;
/** The bot's own notes on a message. */
const { id, position, bareText, maybeOvertaken, isTimedHere, standing, reserve, attempt, fingerprint } = r.details;
const WITHOUT_NOTES = without(
  id,
  position,
  bareText,
  maybeOvertaken,
  isTimedHere,
  standing,
  reserve,
  attempt,
  fingerprint,
);

/** Adds a record for each row. `fields` are its time, place, id, text and details. */
const add = (kind: string, fields: string, from = "") =>
  `for added in select export_record(${kind}, ${fields}) ${from} loop
    records := records || added;
    bytes := bytes + octet_length(added::text);
  end loop;`;

const theirs = (column: string) => `user_id = person and ${inScope(column)}`;
const FACT = "created_at, audience, id::text, text, jsonb_build_object('owner', owner)";
const isFull = `bytes > ${BYTES_IN_STEP}`;

const messages = scan({
  table: "messages",
  key: { key: "text" },
  isFull,
  each: `
  if ${r.author.userId} = person and ${inScope("r.conversation_id")} then
    ${add(
      "'message'",
      `r.created_at, r.conversation_id, ${r.details.id}, r.text,
      ${WITHOUT_NOTES} || jsonb_build_object('author', r.author, 'isContext', r.role = 'context')`,
    )}
    for t in
      select * from threadline.turns first where id = r.turn_id and r.role = 'user' and ${r.details.kind} <> 'click'
    loop
      for part in
        select * from threadline.turns where id = t.id union all
        select * from threadline.turns where conversation_id = t.conversation_id and id > t.id and continues = t.reference
          and exists (select from threadline.requests where run_id = t.reference)
      loop
        ${add(
          "'answer'",
          `part.created_at, part.conversation_id, part.reference,
          (select text from threadline.messages where key = part.conversation_id || '/answer/' || part.id),
          jsonb_build_object('status', part.status, 'trace', part.trace, 'inputTokens', part.input_tokens, 'outputTokens', part.output_tokens,
            'cachedTokens', part.cached_tokens)`,
        )}
      end loop;
      ${add("'tool_call'", `created_at, conversation_id, id, ${detail.toolName}, detail`, `from threadline.tool_calls where ${ofRun("t.reference")}`)}
      ${add("'prompt'", "used_at, conversation_id, t.reference, text, null", "from threadline.prompt_texts where id = t.conversation_id || '/own/' || t.id")}
      ${add("'artifact'", "created_at, conversation_id, id, name, jsonb_build_object('mimeType', mime_type)", `from threadline.artifacts where ${ofRun("t.reference")}`)}
    end loop;
    if r.role = 'user' and r.conversation_id <> last_conversation then
      last_conversation := r.conversation_id;
      select * into c from threadline.conversations where id = r.conversation_id;
      ${add("'summary'", "null, c.id, c.id, c.summary, null", "where c.is_dm and c.summary is not null")}
      ${add(
        "'summary'",
        "used_at, c.id, id, text, null",
        `from threadline.prompt_texts where c.is_dm and conversation_id = c.id and id = c.id || '${PAST_SUMMARY}' || turn_id
          and text is distinct from c.summary`,
      )}
      ${add(
        "'fact'",
        FACT,
        `from threadline.facts where c.has_owner and (bot, audience, owner) = (${factsKey("person")})`,
      )}
    end if;
  end if;`,
});

const SOURCES = [
  messages,
  scan({
    table: "requests",
    key: { id: "text" },
    isFull,
    each: `if person in (r.requester, r.decided_by) and ${inScope("r.conversation_id")} then ${add(
      "r.kind",
      `r.asked_at, r.conversation_id, r.id, r.tool_name,
      jsonb_build_object('input', r.input, 'status', r.status, 'requester', r.requester, 'decidedBy', r.decided_by,
        'result', r.result)`,
    )} end if;`,
  }),
  scan({
    table: "early_events",
    key: { key: "text" },
    isFull,
    each: `if ${edit.author.userId} = person and ${inScope("r.key")} then
      ${add("'message'", `r.created_at, r.key, ${edit.id}, ${edit.text}, ${without(edit.id, edit.text)}`)} end if;`,
  }),
  scan({
    table: "facts",
    key: { id: "bigint" },
    isFull,
    each: `if r.bot = its_bot and r.owner = subject then ${add("'fact'", FACT, "from threadline.facts where id = r.id")} end if;`,
  }),
  scan({
    table: "web_entries",
    key: { channel_key: "text", id: "text" },
    isFull,
    each: `if r.user_id = person and ${inScope("r.channel_key")} and r.body is not null then
      ${add("'web_entry'", `r.created_at, r.channel_key, r.id, ${r.body.text}, ${without(r.body.text)}`)} end if;`,
  }),
  scan({
    table: "web_files",
    key: { id: "text" },
    isFull,
    each: `if r.user_id = person and ${inScope("r.channel_key")} then
      ${add("'upload'", "r.created_at, r.channel_key, r.id, r.name, jsonb_build_object('mimeType', r.mime_type, 'size', r.size)")} end if;`,
  }),
  // Limits keep each of these small.
  [
    add(
      "'schedule'",
      "created_at, conversation_id, id::text, text, jsonb_build_object('cron', cron, 'timeZone', time_zone, 'nextAt', next_at)",
      "from threadline.schedules where bot = its_bot and owner = subject",
    ),
    add(
      "'membership'",
      "created_at, workspace_key, workspace_key, name, jsonb_build_object('role', role)",
      `from threadline.web_members where ${theirs("workspace_key")}`,
    ),
    add(
      "'session'",
      "seen_at, null, null, device, jsonb_build_object('way', way, 'expiresAt', expires_at)",
      `from threadline.web_sessions where ${theirs("scope || '/'")}`,
    ),
    add(
      "'account'",
      "null, workspace_key, null, email, jsonb_build_object('role', role)",
      `from threadline.web_accounts where ${theirs("workspace_key")}`,
    ),
    add(
      "'invite'",
      "null, workspace_key, null, null, jsonb_build_object('role', role, 'expiresAt', expires_at)",
      `from threadline.web_invites where ${theirs("workspace_key")}`,
    ),
    add(
      "'chat'",
      "created_at, key, id, name, '{}'::jsonb",
      `from threadline.web_channels where owner = person and name <> '' and ${inScope("key")}`,
    ),
    add(
      "'draft'",
      `null, channel_key, null, ${draft.text}, jsonb_build_object('notifyOnComplete', notify_on_complete)`,
      `from threadline.web_preferences where ${theirs("channel_key")} and (draft is not null or notify_on_complete)`,
    ),
    add(
      "'todo'",
      "created_at, channel_key, null, text, jsonb_build_object('done', done)",
      `from threadline.web_todos where ${theirs("channel_key")}`,
    ),
    add(
      "'settings'",
      "null, null, null, null, value",
      "from threadline.settings where bot = its_bot and target = 'people/' || subject",
    ),
    add(
      "'settings'",
      "created_at, null, id::text, null, jsonb_build_object('before', before, 'after', after)",
      "from threadline.setting_changes where bot = its_bot and target = 'people/' || subject",
    ),
    add(
      "'usage'",
      "null, null, key, null, jsonb_build_object('used', used, 'endsAt', ends_at)",
      "from threadline.budgets where starts_with(key, its_bot || '/user/') and regexp_replace(key, '^([^/]*/){4}', '') = subject",
    ),
  ].join("\n"),
  scan({
    table: "ratings",
    key: { id: "bigint" },
    isFull,
    each: `if r.user_id = person and r.bot || '/' || r.adapter || '/' = in_scope then ${add(
      "'rating'",
      "r.created_at, conversation_id, reference, r.comment, jsonb_build_object('isGood', r.is_good)",
      "from threadline.turns where id = r.turn_id",
    )} end if;`,
  }),
];

const exportRecord = `
create function export_record(kind text, at timestamptz, place text, id text, words text, details jsonb) returns jsonb
language sql stable as $$
  select ${object<ExportRecord>({
    kind: "kind",
    at: `to_char(at at time zone 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`,
    place: "substr(place, strpos(place, '/') + 1)",
    id: "id",
    text: "words",
    details: "details",
  })}
$$`;

/** Some of a person's records, and where the next call goes on. A record may come twice. */
const exportStep = (input: Input<"export_step">) => `
create function export_step(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  its_bot text := ${input.bot};
  subject text := ${input.subject};
  person text := substr(subject, strpos(subject, ':') + 1);
  in_scope text := its_bot || '/' || split_part(subject, ':', 1) || '/';
  source int := coalesce(${input.from.source}::int, 0);
  cursor jsonb := nullif(${json(input.from.cursor)}, 'null');
  deadline timestamptz := clock_timestamp() + interval '2 seconds';
  records jsonb[] := '{}';
  added jsonb;
  bytes bigint := 0;
  last_conversation text := '';
  r record; seen int; t threadline.turns; part threadline.turns; c threadline.conversations;
begin
  while source < ${SOURCES.length} loop
    case source ${SOURCES.map((statements, index) => `when ${index} then ${statements}`).join("\n")}
    end case;
    exit when cursor is not null;
    source := source + 1;
  end loop;
  return ${object<Result<"export_step">>({
    records: "records",
    next: `case when source < ${SOURCES.length} then ${object<ExportCursor>({ source: "source", cursor: "cursor" })} end`,
  })};
end $$`;

export const EXPORT_FUNCTIONS = [exportRecord, exportStep];
