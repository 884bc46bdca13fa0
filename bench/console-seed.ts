import type pg from "pg";
import { functionSchema } from "../lib/store/sql/index.ts";

export const BOT = "bench";
/** Its few turns are the oldest, so that a list which walked the table would walk all of it. */
export const QUIET_BOT = "quiet";

const QUIET_TURNS = 100;
const THREAD_LENGTH = 10;
const TURNS_PER_REQUEST = 10;
const CHANNELS_SET = 500;
const SETTING_CHANGES = 20_000;
const TURNS_PER_RATING = 20;
const PEOPLE = 10_000;

const EVENTS = JSON.stringify([
  { kind: "attempt", name: "1", at: 0, ms: 4200 },
  { kind: "model", name: "claude-sonnet-5-5", at: 0, ms: 4000, inputTokens: 1800, outputTokens: 240 },
  { kind: "delivery", name: "show", at: 0, ms: 310, count: 4 },
]);

const RECIPE = JSON.stringify({ at: 0, model: "claude-sonnet-5-5", people: [], maxTokens: 60_000, size: [0, 0] });

/** Turns with their questions, all within the 29 days that the month's charts cover, an audit log a tenth as long, and ratings. */
export async function seed(client: pg.Client, count: number): Promise<void> {
  const { rows: indexes } = await client.query(`
    select indexname, indexdef from pg_indexes where schemaname = 'threadline' and tablename in ('turns', 'messages')
      and indexname not in (select conname from pg_constraint)`);
  // Building an index once is quicker than keeping it, and no view reads what the triggers write for search.
  await client.query(`
    begin; select setseed(0.5); set local maintenance_work_mem = '256MB';
    ${indexes.map(({ indexname }) => `drop index threadline.${indexname};`).join("")}
    alter table threadline.messages disable trigger user;

    insert into threadline.turns (conversation_id, status, reason, events, input_tokens, output_tokens, cost_usd,
      first_text_ms, created_at, finished_at, reference, prompt)
    select case when n <= ${QUIET_TURNS} then '${QUIET_BOT}' else '${BOT}' end
        || case thread % 3 when 0 then '/discord' else '/slack' end || '/W/' || lpad(thread::text, 9, '0'),
      case when n % 50 = 0 then 'failed' when n % 200001 = 0 then 'undeliverable' when n % 31 = 0 then 'refused' else 'answered' end,
      case when n % 50 = 0 then 'The model did not answer.' end, '${EVENTS}', 1800, 240, 0.009,
      ms / 4, at, at + ms * interval '1 millisecond', left(md5(n::text), 12),
      '${RECIPE}'::jsonb || jsonb_build_object('history', array[thread * ${THREAD_LENGTH} + 1, 1])
    from (
      select n, (n - 1) / ${THREAD_LENGTH} as thread, exp(6 + 3 * random() + 3 * random() ^ 8) as ms,
        now() - interval '29 days' * (1 - n::float8 / ${count + QUIET_TURNS}) as at
      from generate_series(1, ${count + QUIET_TURNS}) n) made;

    insert into threadline.conversations (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm)
    select conversation_id, conversation_id, split_part(conversation_id, '/', 1), split_part(conversation_id, '/', 2),
      'W', 'C' || id % 97, conversation_id, id % 7 = 0
    from threadline.turns where id % ${THREAD_LENGTH} = 0;
    insert into threadline.lanes (id, bot) select id, bot from threadline.conversations;
    insert into threadline.budgets (key, used, ends_at)
    select '${BOT}/user/tokens/day/slack:U' || n, n, now() + interval '1 year' from generate_series(1, ${PEOPLE}) n;

    insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, author, text, details)
    select conversation_id || '/' || lpad(id::text, 9, '0'), conversation_id, conversation_id, conversation_id, id, id, 'user',
      '{"userId": "U0000000001"}', 'Why did the build fail this morning?', '{"kind": "mention", "id": "1"}'
    from threadline.turns;

    insert into threadline.requests
      (id, run_id, conversation_id, kind, tool_name, input, requester, status, decided_by, asked_at, expires_at, decided_at)
    select reference || '-0', reference, conversation_id, 'approval', 'refund', '{"order": "A-1042"}', 'U0000000001',
      case when is_open then 'open' else 'approved' end, case when not is_open then 'U0000000002' end,
      created_at, created_at + interval '1 day', case when not is_open then finished_at end
    from (select *, created_at > now() - interval '1 day' as is_open from threadline.turns) asking
    where id % ${TURNS_PER_REQUEST} = 0;

    insert into threadline.settings (bot, target, version, value)
    select '${BOT}', 'channels/slack:C' || n, 1, jsonb_build_object('instructions', repeat('Answer in French. ', 100))
    from generate_series(1, ${CHANNELS_SET}) n;
    insert into threadline.setting_changes (bot, target, before, after)
    select bot, target, '{}', value from generate_series(1, ${SETTING_CHANGES / CHANNELS_SET}), threadline.settings;
    insert into threadline.ratings
      (turn_id, user_id, bot, adapter, workspace_id, channel_id, is_dm, agent, is_good, comment, answered_at, created_at)
    select t.id, 'U' || t.id % ${PEOPLE}, bot, adapter, workspace_id, channel_id, is_dm, 'agent-' || t.id % 3, t.id % 11 > 2,
      case when t.id % 11 = 0 then 'It names the wrong branch.' end, t.created_at, finished_at
    from threadline.turns t join threadline.conversations c on c.id = t.conversation_id where t.id % ${TURNS_PER_RATING} = 1 order by t.id;

    insert into threadline.admin_actions (bot, method, path, status, created_at)
    select split_part(conversation_id, '/', 1), 'POST', '/posts', 202, asked_at from threadline.requests;

    insert into threadline.uncounted_turns
      (turn_id, bot, started_at, status, input_tokens, output_tokens, cost_usd, first_text_ms, total_ms)
    select id, split_part(conversation_id, '/', 1), created_at, status, input_tokens, output_tokens, cost_usd, first_text_ms,
      extract(epoch from finished_at - created_at) * 1000
    from threadline.turns;
    select ${await functionSchema()}.count_turns(${count + QUIET_TURNS});

    alter table threadline.messages enable trigger user;
    ${indexes.map(({ indexdef }) => `${indexdef};`).join("")}
    commit`);
  await client.query("vacuum analyze");
}
