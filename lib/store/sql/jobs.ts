import { type Details, type Input, messageRow, type Result } from "./calls.ts";
import { has, literal, object } from "./json.ts";

const { details } = messageRow();

/** With the lane's row locked: a job's expiry is due as soon as its result is there. Its turn finds that. */
const callForResults = `
create function call_for_results(run text) returns void
language sql as $$
  update threadline.messages m
  set not_before = least(m.not_before, now()), details = m.details || ${literal<Details>({ hasResult: true })}
  from threadline.jobs j
  where j.run_id = run and j.result is not null and m.key = j.conversation_id || '/expiry/' || j.request_id
    and m.turn_id is null and m.not_before is not null
$$`;

/** The lane's lock decides between a result, the time-out and a stop, so a result that is taken is also used. */
const finishJob = (input: Input<"finish_job">) => `
create function finish_job(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  job threadline.jobs;
  lane threadline.lanes;
  is_taken boolean;
begin
  select * into job from threadline.jobs where id = ${input.id} and starts_with(conversation_id, ${input.bot} || '/');
  if not found then return null; end if;
  lane := lock_lane_of(job.conversation_id);
  update threadline.jobs set is_open = false, result = ${input.result}
  where id = job.id and is_open and expires_at > clock_timestamp()
    and (exists (select from threadline.runs where id = job.run_id)
      or exists (select from threadline.turns where reference = job.run_id and status = 'running' and not is_stopped))
    and not exists (
      select from threadline.messages
      where key = job.conversation_id || '/expiry/' || job.request_id and ${has(details.isWithdrawal)});
  is_taken := found;
  if is_taken then perform call_for_results(job.run_id); perform rearm_lane(lane.id); end if;
  return ${object<NonNullable<Result<"finish_job">>>({
    isTaken: "is_taken",
    dueIn: "(select conversation_id from threadline.jobs where id = job.id and result is not null)",
  })};
end $$`;

export const JOB_FUNCTIONS = [callForResults, finishJob];
