import { globSync, readFileSync } from "node:fs";
import type pg from "pg";

export const LARGE_AUDIENCE = "bench/slack/T0000000001/C-large";
export const SMALL_AUDIENCES = 3000;
export const smallAudience = (number: number) => `bench/slack/T0000000001/C${number}`;

export const BATCH = 10_000;
const THREAD_LENGTH = 10;
export const YEAR_MS = 365 * 86_400_000;

let state = 1;
/** Seeded, so that two runs store the same. */
export function random(): number {
  state = (state * 48_271) % 2_147_483_647;
  return state / 2_147_483_647;
}
export const anyOf = <T>(all: T[]) => all[Math.floor(random() * all.length)] as T;
/** The nth is about n times rarer than the first, as words are. */
const zipf = <T>(all: T[]) => all[Math.floor((all.length + 1) ** random()) - 1] as T;
const times = <T>(length: number, make: () => T) => Array.from({ length }, make);

/** English with the words and frequencies of the docs and a long tail of coined words, and one in five in Chinese. */
export function writer() {
  const docs = globSync("docs/*.md").map((file) => readFileSync(file, "utf8"));
  const words: string[] = docs.join(" ").match(/[A-Za-z]+/g) ?? [];
  const long = [...new Set(words.filter((word) => word.length > 5))];
  const coined = times(200_000, () => anyOf(long).slice(0, 4) + anyOf(long).slice(-4));
  const characters = times(3500, () => String.fromCodePoint(0x4e00 + Math.floor(random() * 20_000)));
  const chinese = times(30_000, () => zipf(characters) + zipf(characters));
  return (meanWords: number) => {
    const length = Math.ceil(-Math.log(random()) * meanWords);
    if (random() < 0.2) return `${times(length, () => zipf(chinese)).join("")}。`;
    return `${times(length, () => (random() < 0.05 ? zipf(coined) : anyOf(words))).join(" ")}.`;
  };
}

/** Building the index once is many times faster than keeping it. One transaction, so no run finds half a seed. */
export async function seeding(client: pg.Client, fill: () => Promise<void>): Promise<void> {
  const [{ indexdef }] = (await client.query("select indexdef from pg_indexes where indexname = 'search_grams'")).rows;
  await client.query("begin; set local maintenance_work_mem = '1GB'; drop index threadline.search_grams");
  await fill();
  await client.query(`${indexdef}; commit`);
  await client.query("vacuum analyze");
}

/** Threads of questions and answers over the past year. Seven in ten are in one audience. */
export async function seed(client: pg.Client, count: number): Promise<void> {
  const write = writer();
  const start = Date.now() - YEAR_MS;
  for (let first = 0, audience = ""; first < count; first += BATCH) {
    const rows = Array.from({ length: Math.min(BATCH, count - first) }, (_, index) => {
      const n = first + index;
      if (n % THREAD_LENGTH === 0) {
        audience = random() < 0.7 ? LARGE_AUDIENCE : smallAudience(Math.floor(random() * SMALL_AUDIENCES));
      }
      const thread = `${audience}/${Math.floor(n / THREAD_LENGTH)}`;
      return { n, audience, thread, text: write(n % 2 ? 45 : 15), at: new Date(start + (YEAR_MS * n) / count) };
    });
    await client.query(
      `insert into threadline.messages (key, conversation_id, lane_id, audience, turn_id, position, role, author, text, created_at)
      select thread || '/' || n, thread, thread, audience, n / 2 + 1, n, case n % 2 when 0 then 'user' else 'assistant' end,
        case n % 2 when 0 then '{"userId": "U0000000001"}'::jsonb end, text, at
      from json_to_recordset($1) as (n int, audience text, thread text, text text, at timestamptz)`,
      [JSON.stringify(rows)],
    );
  }
  await client.query(`
    insert into threadline.conversations (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm, subscribed)
    select conversation_id, lane_id, 'bench', 'slack', 'T0000000001', audience, audience, false, true
    from threadline.messages where position % ${THREAD_LENGTH} = 0;
    insert into threadline.lanes (id, bot) select id, bot from threadline.conversations;
    insert into threadline.turns (conversation_id, status)
    select conversation_id, 'answered' from threadline.messages where role = 'user' order by position`);
}
