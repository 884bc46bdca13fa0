import type { Input, Result } from "../calls.ts";
import { has, object } from "../json.ts";
import { PHASES } from "./phases.ts";
import { STEP_DEADLINE } from "./scan.ts";

type Phase = keyof typeof PHASES;

/** The first pass learns what the second looks for, and running turns store what they have read between the two. */
const PLANS: Record<string, Phase[]> = {
  person: [
    ...(["account", "messages", "turns", "wait", "messages", "turns", "conversations", "halt", "wait"] as const),
    ...([
      "requests",
      "runs",
      "calls",
      "artifacts",
      "facts",
      "schedules",
      "entries",
      "notes",
      "prompts",
      "account",
      "drop",
    ] as const),
  ],
  workspace: ["workspace", "halt", "wait", "workspace_facts", "drop"],
  conversation: ["conversation", "halt", "wait", "drop"],
};

const phaseFunction = ([name, body]: [string, string]) => `
create function erase_${name}(job threadline.erasures, cursor jsonb, deadline timestamptz) returns jsonb
language plpgsql set search_path from current as $$
declare
  who jsonb := who_of(job); person text := who->>'userId'; by_name text := who->>'byAnyName';
  in_scope text := who->>'scope'; workspace text := in_scope || person;
  r record; seen int; here jsonb; lane threadline.lanes; turn bigint; emptied text[] := '{}';
begin ${body}
  return cursor;
end $$`;

/** Begins an erasure or goes on with it, for a fraction of a second. Callers at the same time take turns. */
const eraseStep = (input: Input<"erase_step">) => `
create function erase_step(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  plan jsonb := '${JSON.stringify(PLANS)}'::jsonb->(${input.kind});
  deadline timestamptz;
  job threadline.erasures;
  paused_at jsonb;
  halted jsonb;
begin
  insert into threadline.erasures as e (bot, kind, subject, stepped_at) values (${input.bot}, ${input.kind}, ${input.subject}, now())
  on conflict (bot, kind, subject) do update set stepped_at = now() returning * into job;
  -- Asked for again long after it was left, it must also cover what has been stored since.
  if ${has(input.isAsked)} and job.created_at < now() - interval '1 day' then
    update threadline.erasures set phase = 0, cursor = null, created_at = now() where id = job.id returning * into job;
  end if;
  deadline := ${STEP_DEADLINE};
  while job.phase < jsonb_array_length(plan) loop
    execute format('select erase_%s($1, $2, $3)', plan->>job.phase) into paused_at using job, job.cursor, deadline;
    update threadline.erasures set cursor = paused_at, phase = phase + (paused_at is null)::int
    where id = job.id returning * into job;
    exit when paused_at is not null or clock_timestamp() > deadline;
  end loop;
  with told as (delete from threadline.erasure_marks where erasure_id = job.id and kind = 'halted' returning value)
  select coalesce(jsonb_agg(value::jsonb), '[]') into halted from told;
  return ${object<Result<"erase_step">>({
    id: "job.id",
    halted: "halted",
    progress: "job.phase::float8 / jsonb_array_length(plan)",
    isFound: "exists (select from threadline.erasure_marks where erasure_id = job.id)",
    isWaiting: "paused_at is not null and plan->>job.phase = 'wait'",
  })};
end $$`;

export const ERASE_FUNCTIONS = [...Object.entries(PHASES).map(phaseFunction), eraseStep];
