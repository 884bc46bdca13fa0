import type { Click, Message } from "../../contract/message.ts";
import type { RequestRecord, RunEnding, TraceLink } from "../records.ts";
import { fields, has, json, key, object, without } from "./json.ts";

const run = fields<RunEnding>("run");
const expiry = fields<Message>("expiry");
const CLICK = object<Pick<Message, "click">>({ click: object<Partial<Click>>({ requestId: "r.id" }) });
const r = fields<RequestRecord>("r");

/** Settles an open request's audit record. A turn does so when it takes the decision up, and again at its end. */
export const noteDecision = `
create function note_decision(r jsonb) returns jsonb
language plpgsql as $$
begin
  update threadline.requests set status = ${r.status}, decided_by = ${r.decidedBy}, decided_by_name = ${r.decidedByName},
    decided_at = coalesce(to_timestamp(${r.decidedAt}::float8 / 1000), clock_timestamp()),
    input = case when ${has(r.answer)} and jsonb_typeof(input) = 'object' then input || jsonb_build_object(${key(r.answer)}, ${r.answer}) else input end
  where id = ${r.id} and status = 'open' and ${r.status} <> 'open';
  return null;
end $$`;

/**
 * Stores what a turn's end says about its run. Each open request has a message waiting in the lane that becomes due
 * when it expires, so the ordinary wake-up serves it. Without a word on the run, the turn's checkpoint says which one
 * it had taken up, and that is closed: its tools may have run.
 */
export const closeRun = `
create function close_run(lane threadline.lanes, conversation text, run jsonb, taken text) returns void
language plpgsql set search_path from current as $$
declare
  this_run text := coalesce(${run.id}, taken);
  expiry jsonb := ${json(run.expiry)};
begin
  if this_run is null then return; end if;
  insert into threadline.requests
    (id, run_id, conversation_id, kind, tool_name, input, requester, requester_name, status, result, asked_at, expires_at)
  select ${r.id}, this_run, conversation, ${r.kind}, ${r.toolName}, ${json(r.input)}, ${r.requester}, ${r.requesterName}, 'open',
    ${r.result}, to_timestamp(${r.askedAt}::float8 / 1000), to_timestamp(${r.expiresAt}::float8 / 1000)
  from jsonb_array_elements(${json(run.requests)}) r
  on conflict (id) do update set result = excluded.result where requests.result is null;
  perform note_decision(r) from jsonb_array_elements(${json(run.requests)}) r;

  update threadline.turns first set trace = first.trace || ${object<TraceLink>({ continuedIn: "latest.reference" })}
  from threadline.turns latest where first.reference = this_run and latest.id = lane.turn_id and first.id <> latest.id;

  if ${has(run.state)} then
    insert into threadline.runs (id, conversation_id, state) values (this_run, conversation, ${json(run.state)})
    on conflict (id) do update set state = excluded.state;
    insert into threadline.messages
      (key, conversation_id, lane_id, audience, position, role, author, text, details, place, alone, hidden, not_before)
    select conversation || '/expiry/' || r.id, conversation, lane.id, '', ${expiry.position}::numeric, 'user',
      ${json(expiry.author)}, '', ${without(expiry.author, expiry.place)} || ${CLICK},
      ${json(expiry.place)}, true, true, r.expires_at
    from threadline.requests r where r.run_id = this_run and r.status = 'open' on conflict do nothing;
    perform call_for_results(this_run);
  else
    delete from threadline.runs where id = this_run;
    update threadline.requests set status = 'cancelled', decided_at = clock_timestamp()
    where run_id = this_run and status = 'open';
  end if;
  update threadline.jobs j set is_open = false, result = null
  where run_id = this_run and not exists (select from threadline.requests where id = j.request_id and status = 'open');
  delete from threadline.messages m using threadline.requests r
  where r.run_id = this_run and r.status <> 'open' and m.key = conversation || '/expiry/' || r.id and m.turn_id is null;
end $$`;
