import { messageRow } from "./calls.ts";
import { has } from "./json.ts";

const { details } = messageRow();

/** The lane's turn, which an operator asked for, has made up for those of the same question before it. */
export const markDealtWith = `
create function mark_dealt_with(lane threadline.lanes, conversation text, first_turn text) returns void
language plpgsql as $$
declare
  redos bigint[] := array(select turn_id from threadline.messages where ${has(details.redo)} and ${details.redo.of} = first_turn);
  runs text[] := first_turn || array(select reference from threadline.turns where id = any (redos));
begin
  update threadline.turns t set dealt_with_by = latest.reference from threadline.turns latest
  where latest.id = lane.turn_id and t.conversation_id = conversation and t.id < latest.id and t.dealt_with_by is null
    and t.status in ('failed', 'undeliverable', 'refused') and coalesce(t.continues, t.reference) = any (runs);
end $$`;
