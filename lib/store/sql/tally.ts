import type { StoryEvent } from "../timeline.ts";
import type { Input } from "./calls.ts";
import { fields, has, json } from "./json.ts";

/** Bin n, counted from 1, holds the times from `firstMs * growth ** (n - 1)` to the next bin's. They reach a day. */
export const BINS = { firstMs: 10, growth: 1.1, count: 168 };

const COUNT_EVERY_TURNS = 100;
/** More than `COUNT_EVERY_TURNS`, so that a step that was missed is made up for. */
const TURNS_IN_STEP = 300;
const KEEP_DAYS = 35;
const LOCK = "hashtext('threadline.turn_hours')";

const call = fields<StoryEvent>("call");

const binOf = (ms: string) =>
  `least(${BINS.count}, 1 + floor(ln(greatest(${ms}::float8 / ${BINS.firstMs}, 1)) / ln(${BINS.growth}::float8)))::int`;
const binsOf = (ms: string) => `histogram(array_agg(${binOf(ms)}) filter (where has_replied and ${ms} is not null))`;
const added = (column: string) => `${column} = kept.${column} + excluded.${column}`;
const addedBins = (column: string) =>
  `${column} = array(select a + b from unnest(kept.${column}, excluded.${column}) as bins (a, b))`;

const histogram = `
create function histogram(bins int[]) returns int[]
language plpgsql immutable as $$
declare
  counts int[] := array_fill(0, array[${BINS.count}]);
  bin int;
begin
  foreach bin in array coalesce(bins, '{}') loop counts[bin] := counts[bin] + 1; end loop;
  return counts;
end $$`;

/** Moves turns into their hours, each exactly once however late it ended, and returns how many. */
const countTurns = `
create function count_turns(most int) returns int
language plpgsql set search_path from current as $$
declare
  counted int;
begin
  perform pg_advisory_xact_lock(${LOCK});
  with taken as (
    delete from threadline.uncounted_turns
    where turn_id = any(array(select turn_id from threadline.uncounted_turns order by turn_id limit most))
    returning *, status in ('answered', 'waiting') as has_replied
  ), stored as (
    insert into threadline.turn_hours as kept
      (hour, bot, turns, answered, failed, unpriced, input_tokens, output_tokens, cost_usd, first_text_bins, total_bins)
    select date_bin('1 hour', started_at, 'epoch'), bot, count(*), count(*) filter (where status = 'answered'),
      count(*) filter (where status in ('failed', 'undeliverable')),
      count(*) filter (where cost_usd is null and (input_tokens > 0 or output_tokens > 0)),
      sum(input_tokens), sum(output_tokens), coalesce(sum(cost_usd), 0), ${binsOf("first_text_ms")}, ${binsOf("total_ms")}
    from taken group by 1, 2
    on conflict (hour, bot) do update set
      ${["turns", "answered", "failed", "unpriced", "input_tokens", "output_tokens", "cost_usd"].map(added)},
      ${["first_text_bins", "total_bins"].map(addedBins)}
  )
  select count(*) into counted from taken;
  delete from threadline.turn_hours where hour < now() - interval '${KEEP_DAYS} days';
  return counted;
end $$`;

/**
 * Notes the figures of the lane's turn, which has just ended. Now and then it also takes a step of counting, unless
 * someone else is at it, so that little is ever left for the console to count, with no timer and no round trip.
 */
const tallyTurn = `
create function tally_turn(lane threadline.lanes) returns void
language plpgsql set search_path from current as $$
begin
  insert into threadline.uncounted_turns
    (turn_id, bot, started_at, status, input_tokens, output_tokens, cost_usd, first_text_ms, total_ms)
  select id, lane.bot, created_at, status, input_tokens, output_tokens, cost_usd, first_text_ms,
    extract(epoch from finished_at - created_at) * 1000
  from threadline.turns where id = lane.turn_id on conflict do nothing;
  if lane.turn_id % ${COUNT_EVERY_TURNS} <> 0 then return; end if;
  begin
    if pg_try_advisory_xact_lock(${LOCK}) then perform count_turns(${TURNS_IN_STEP}); end if;
  exception when others then
    -- A chart is not worth a turn's end. The console's own step will meet the error and report it.
    raise warning 'Turns were not counted: %', sqlerrm;
  end;
end $$`;

/** Counts model calls that no running turn made. Those for a turn that has ended, such as its summary, become part of it. */
const tallyCalls = (input: Input<"settle">) => `
create function tally_calls(input jsonb) returns void
language plpgsql set search_path from current as $$
declare
  calls jsonb := ${json(input.calls)};
  tokens_in int; tokens_out int; cached int; usd float8; is_unpriced boolean;
  began timestamptz;
begin
  select sum(${call.inputTokens}::int), sum(${call.outputTokens}::int), sum(${call.cachedTokens}::int),
    sum(${call.costUsd}::float8), bool_or(not ${has(call.costUsd)})
  into tokens_in, tokens_out, cached, usd, is_unpriced from jsonb_array_elements(calls) call;
  if tokens_in is null then return; end if;
  update threadline.turns t set input_tokens = input_tokens + tokens_in, output_tokens = output_tokens + tokens_out,
    cached_tokens = cached_tokens + cached, cost_usd = coalesce(cost_usd + usd, cost_usd, usd), events = coalesce(events, '[]') || calls
  from (select id, cost_usd is null and input_tokens > 0 as was_unpriced from threadline.turns where reference = ${input.reference}) was
  where t.id = was.id returning t.created_at, is_unpriced and not was_unpriced into began, is_unpriced;
  if not found then is_unpriced := usd is null; end if;
  insert into threadline.turn_hours as kept (hour, bot, turns, answered, failed, unpriced, input_tokens, output_tokens, cost_usd,
    outside_tokens, outside_usd, first_text_bins, total_bins)
  values (date_bin('1 hour', coalesce(began, now()), 'epoch'), ${input.bot}, 0, 0, 0, is_unpriced::int, tokens_in, tokens_out,
    coalesce(usd, 0), (began is null)::int * (tokens_in + tokens_out), (began is null)::int * coalesce(usd, 0), histogram(null), histogram(null))
  on conflict (hour, bot) do update set
    ${["unpriced", "input_tokens", "output_tokens", "cost_usd", "outside_tokens", "outside_usd"].map(added)};
end $$`;

export const TALLY_FUNCTIONS = [histogram, countTurns, tallyTurn, tallyCalls];
