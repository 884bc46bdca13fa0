import { QUERY_TIMEOUT_MS, WRONG_ISOLATION } from "../postgres/index.ts";

/** Below the client's own limit. A server that went on waiting would keep a connection for each call that was given up. */
const LOCK_TIMEOUT_MS = QUERY_TIMEOUT_MS - 2000;

/** What follows a lock must see what its last holder committed, which only read committed gives. */
export const REQUIRE_READ_COMMITTED = `
  if current_setting('transaction_isolation') not like 'read %' then
    raise exception 'Threadline needs read committed' using errcode = '${WRONG_ISOLATION}';
  end if;`;

/** Each call's input passes through this. A pooler may keep no settings of a session, so they are made here. */
export const guarded = `
create function guarded(input jsonb) returns jsonb language plpgsql as $$
begin
  ${REQUIRE_READ_COMMITTED}
  perform set_config('lock_timeout', '${LOCK_TIMEOUT_MS}', true);
  return input;
end $$`;
