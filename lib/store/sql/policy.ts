import type { Admission, Amounts, Ask, Exhausted, Reservation, Reserved, Spend } from "../budgets.ts";
import { type Details, type Input, messageRow, type Result } from "./calls.ts";
import { fields, has, isTrue, json, key, literal, object } from "./json.ts";

/**
 * Accounts are locked after every lane, those that count messages before those that count spending, and each of the
 * two kinds all at once, in one order. The locks are advisory, so an account needs no row before its first use.
 * The helpers here run with the search path of the function that calls them.
 */

const ask = fields<Ask>("ask");
const reservation = fields<Reservation>("reservation");
const uncounted = fields<Spend["uncounted"]>("uncounted");
const reserved = fields<Reserved>("reserved");
const admission = fields<Admission>("admission");
const [{ details }, message] = [messageRow(), messageRow("message.")];

const LAPSES_AT = "now() + interval '30 minutes'";
/** Text has at most one estimated token for two bytes. This includes the estimate's margin. */
const TOKENS_PER_BYTE = 0.625;
/** More transactions than a Postgres runs at one moment. */
const MAX_AT_ONCE = 1000;

const unitOf = (key: string) => `split_part(${key}, '/', 3)`;
const keysOf = (accounts: string) => `array(select jsonb_object_keys(${accounts}))`;
const millis = (time: string) => `ceil(extract(epoch from ${time}) * 1000)`;

const lockAccounts = `
create function lock_accounts(keys text[]) returns void
language plpgsql as $$
begin
  perform pg_advisory_xact_lock(id) from (select hashtextextended(key, 0) id from unnest(keys) key order by 1) ordered;
end $$`;

/** A minute and an hour begin with their first use. Days and months are those of UTC. */
const windowEnd = `
create function window_end(key text) returns timestamptz
language sql stable as $$
  select case split_part(key, '/', 4)
    when 'minute' then now() + interval '1 minute'
    when 'hour' then now() + interval '1 hour'
    when 'day' then (date_trunc('day', now() at time zone 'UTC') + interval '1 day') at time zone 'UTC'
    else (date_trunc('month', now() at time zone 'UTC') + interval '1 month') at time zone 'UTC' end
$$`;

const addUsage = `
create function add_usage(account text, amount float8) returns void
language plpgsql as $$
begin
  update threadline.budgets set used = greatest(0, used + amount) where key = account and ends_at > now();
  if found or amount < 0 then return; end if;
  insert into threadline.budgets (key, used, ends_at) values (account, amount, window_end(account))
  on conflict (key) do update set used = excluded.used, ends_at = excluded.ends_at, told = '{}';
end $$`;

/** Counts a message in all its accounts. If any is full it counts in none, and the one that stays full longest is returned. */
const countMessage = `
create function count_message(accounts jsonb) returns jsonb
language plpgsql as $$
declare
  keys text[] := ${keysOf("accounts")};
  account text;
  full_until timestamptz;
  latest timestamptz := '-infinity';
  exhausted jsonb;
begin
  perform lock_accounts(keys);
  foreach account in array keys loop
    select ends_at into full_until from threadline.budgets
    where key = account and ends_at > now() and used + 1 > (accounts->>account)::float8;
    if full_until > latest then
      latest := full_until;
      exhausted := ${object<Exhausted>({ key: "account", until: millis("latest") })};
    end if;
  end loop;
  if exhausted is not null then return exhausted; end if;
  foreach account in array keys loop perform add_usage(account, 1); end loop;
  return null;
end $$`;

/** Takes an `Ask` and returns what is `Reserved`. */
const holdBudgets = `
create function hold_budgets(owner text, ask jsonb) returns jsonb
language plpgsql as $$
declare
  keys text[] := ${keysOf(json(ask.accounts))};
  account text;
  unit text;
  allowance float8;
  needed float8;
  held record;
  budget threadline.budgets;
  due float8;
  remaining float8;
  share float8;
  latest timestamptz := '-infinity';
  granted jsonb := '{}';
  refusal jsonb;
begin
  perform lock_accounts(keys);
  foreach account in array keys loop
    unit := ${unitOf("account")};
    allowance := ${json(ask.accounts)}->>account;
    needed := ${json(ask.least)}->>unit;
    select coalesce(sum(amount) filter (where holder <> owner and lapses_at > now()), 0) by_others,
      sum(amount) filter (where holder <> owner and lapses_at <= now()) lapsed,
      coalesce(max(charged) filter (where holder = owner), 0) charged
    into held from threadline.holds where key = account;
    if held.lapsed is not null then
      delete from threadline.holds where key = account and holder <> owner and lapses_at <= now();
    end if;
    due := greatest(0, (${json(ask.spent)}->>unit)::float8 - held.charged) + coalesce(held.lapsed, 0);
    if due > 0 then perform add_usage(account, due); end if;

    select * into budget from threadline.budgets where key = account and ends_at > now();
    remaining := greatest(0, allowance - coalesce(budget.used, 0));
    share := least((${json(ask.most)}->>unit)::float8, remaining);
    if share < needed then
      budget.ends_at := case when allowance < needed then 'infinity' else budget.ends_at end;
      continue when budget.ends_at <= latest;
      latest := budget.ends_at;
      refusal := ${object<Partial<Reserved>>({
        exhausted: {
          key: "account",
          isTooSmall: "allowance < needed",
          until: `case when isfinite(latest) then ${millis("latest")} else 0 end`,
        },
      })};
    elsif share > 0 and remaining - held.by_others < share then
      share := remaining - held.by_others;
      if share < needed or not ${isTrue(ask.cannotWait)} then refusal := coalesce(refusal, ${literal<Reserved>({ isBusy: true })}); end if;
    end if;
    granted := granted || jsonb_build_object(unit, least(share, (granted->>unit)::float8));
  end loop;

  if refusal is not null then granted := coalesce(${json(ask.keep)}, '{}'); end if;
  foreach account in array keys loop
    unit := ${unitOf("account")};
    insert into threadline.holds as kept (key, holder, amount, charged, lapses_at)
    values (account, owner, coalesce((granted->>unit)::float8, 0), coalesce((${json(ask.spent)}->>unit)::float8, 0), ${LAPSES_AT})
    on conflict (key, holder) do update
    set amount = excluded.amount, charged = greatest(kept.charged, excluded.charged), lapses_at = excluded.lapses_at;
  end loop;
  return coalesce(refusal, '{}') || ${object<Reserved>({ granted: "granted" })};
end $$`;

/** Reserves for a turn's first model call. All that a prompt is made of, but for its fixed part, is in the claim. */
const reserveForClaim = `
create function reserve_for_claim(turn bigint, reservation jsonb, claim jsonb) returns jsonb
language plpgsql as $$
declare
  input_tokens float8 := ceil(least(pg_column_size(claim) * ${TOKENS_PER_BYTE}, ${reservation.maxInputTokens}::float8));
  wanted jsonb := ${object<Amounts>({
    tokens: `${reservation.base.tokens}::float8 + input_tokens`,
    usd: `${reservation.base.usd}::float8 + input_tokens * ${reservation.usdPerToken}::float8`,
  })};
  account text;
  spare float8;
begin
  foreach account in array ${keysOf(json(reservation.accounts))} loop
    spare := (${json(reservation.accounts)}->>account)::float8 - ${MAX_AT_ONCE} * (wanted->>${unitOf("account")})::float8;
    if spare > 0 then
      spare := spare - (select coalesce(sum(amount), 0) from threadline.holds where key = account)
        - coalesce((select used from threadline.budgets where key = account and ends_at > now()), 0);
    end if;
    continue when spare > 0;
    return hold_budgets(turn::text, ${object<Pick<Ask, "accounts" | "least" | "most">>({
      accounts: json(reservation.accounts),
      least: `${literal<Amounts>({ tokens: 1, usd: 0 })}::jsonb`,
      most: "wanted",
    })})->${key(reserved.granted)};
  end loop;
  -- There is room whatever others are reserving now, so claims need not wait for each other's commits.
  insert into threadline.holds (key, holder, amount, charged, lapses_at)
  select key, turn::text, (wanted->>${unitOf("key")})::float8, 0, ${LAPSES_AT}
  from jsonb_object_keys(${json(reservation.accounts)}) key;
  return wanted;
end $$`;

/** For a turn, which names its lane and gets null if it has lost that, or for other work, which names itself. */
const reserve = (input: Input<"reserve">) => `
create function reserve(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  owner text := ${input.holder};
begin
  if owner is null then
    select turn_id into owner from threadline.lanes
    where id = ${input.laneId} and fence = ${input.fence}::int for update;
  end if;
  return case when owner is not null then hold_budgets(owner, input) end;
end $$`;

/** Ends a holder's reservations. Where `spent` is null it is not known, and all that was reserved counts as spent. */
const releaseHolds = `
create function release_holds(owner text, spent jsonb, also_lock text[] default '{}') returns void
language plpgsql as $$
declare
  keys text[] := array(select key from threadline.holds where holder = owner);
  hold threadline.holds;
  due float8;
begin
  if cardinality(keys) = 0 then return; end if;
  perform lock_accounts(keys || also_lock);
  for hold in delete from threadline.holds where holder = owner returning * loop
    due := case when spent is null then hold.amount else (spent->>${unitOf("hold.key")})::float8 - hold.charged end;
    if due > 0 then perform add_usage(hold.key, due); end if;
  end loop;
end $$`;

const settle = (input: Input<"settle">) => `
create function settle(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
begin
  perform release_holds(${input.holder}, ${json(input.spent)});
  perform tally_calls(input);
  return null;
end $$`;

/** At a turn's end. The claim that follows reserves for the next message, so its accounts are locked with these. */
const settleSpend = (input: Input<"finish">) => `
create function settle_spend(lane threadline.lanes, input jsonb) returns void
language plpgsql as $$
declare
  uncounted jsonb := ${json(input.spend.uncounted)};
  next_accounts jsonb;
begin
  if uncounted is not null then
    perform lock_accounts(${keysOf(json(uncounted.accounts))});
    perform add_usage(key, -${uncounted.messages}::float8) from jsonb_object_keys(${json(uncounted.accounts)}) key;
  end if;
  select set_accounts(${json(details.reserve.accounts)}, conversation_id, ${json(details.standing)}, false)
  into next_accounts from threadline.messages
  where lane_id = lane.id and turn_id is null and not_before is null order by position limit 1;
  perform release_holds(lane.turn_id::text, coalesce(${json(input.spend)}, '{}'), ${keysOf("next_accounts")});
end $$`;

/** Gives its admission to a message that was stored without one. Asking again gives the same. */
const admit = (input: Input<"admit">) => `
create function admit(input jsonb) returns jsonb
language plpgsql set search_path from current as $$
declare
  message threadline.messages;
  admission jsonb := ${json(input.standing)};
  was_held boolean;
  is_welcome boolean;
begin
  perform from threadline.lanes where id = ${input.laneId} and fence = ${input.fence}::int for update;
  if not found then return null; end if;
  select * into message from threadline.messages where key = ${input.key};
  if not found then return ${object<Result<"admit">>({ standing: "admission", opens: "false" })}; end if;
  was_held := ${isTrue(message.details.standing.isUnchecked)};
  if was_held or not ${has(message.details.standing)} then
    select paid_by_parent(admission, c, ${message.details.channelId}) into admission
    from threadline.conversations c where id = message.conversation_id;
    admission := jsonb_strip_nulls(admission || ${object<Admission>({
      exhausted: `count_message(set_accounts(${json(input.rates)}, message.conversation_id, admission, true))`,
    })});
    is_welcome := was_held and not ${has(admission.refusal, admission.exhausted)};
    if is_welcome and ${isTrue(input.follows)} then
      update threadline.conversations set subscribed = true, followed_from = message.position
      where id = message.conversation_id and not subscribed;
      message.opens := found;
    end if;
    -- A bare word is not known as one until its sender's access is.
    update threadline.messages set opens = message.opens, details = details || jsonb_strip_nulls(${object<
      Pick<Details, "standing" | "control">
    >({ standing: "admission", control: input.control })}),
      hidden = hidden and not (was_held and not ${has(admission.refusal)} and not ${has(details.isDeleted)})
    where key = message.key returning * into message;
  end if;
  return ${object<Result<"admit">>({ standing: json(message.details.standing), opens: "message.opens" })};
end $$`;

/** Whether it falls to this turn to tell the person that an account is spent, and whether anyone was told before. */
const tell = (input: Input<"tell">) => `
create function tell(input jsonb) returns jsonb
language plpgsql as $$
declare
  so_far jsonb;
begin
  update threadline.budgets set told = jsonb_build_object(${input.person}, ${input.reference}) || told
  where key = ${input.key} returning told into so_far;
  return ${object<Result<"tell">>({
    isDue: `coalesce(so_far->>${input.person} = ${input.reference}, true)`,
    isFirst: `coalesce(so_far = jsonb_build_object(${input.person}, ${input.reference}), false)`,
  })};
end $$`;

export const POLICY_FUNCTIONS = [
  lockAccounts,
  windowEnd,
  addUsage,
  countMessage,
  holdBudgets,
  reserveForClaim,
  reserve,
  releaseHolds,
  settle,
  settleSpend,
  admit,
  tell,
];
