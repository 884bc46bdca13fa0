// Times each view of the console through its API: node bench/console.ts [turns]
// DATABASE_URL names a scratch Postgres. An empty database is seeded, and a seeded one is used as it is.
// "Cold" is a view's first request, on a new bot with new connections. Restart Postgres first to empty its cache too.
import pg from "pg";
import { slack } from "../adapters/slack/index.ts";
import { openBot } from "../lib/bot.ts";
import { nodeDrivers } from "../lib/hosts/node/drivers.ts";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import { createApp } from "../lib/http/app.ts";
import { functionSchema } from "../lib/store/sql/index.ts";
import { BOT, QUIET_BOT, seed } from "./console-seed.ts";
import { checkTarget, median, printTable } from "./measure.ts";

const ROUNDS = 20;
const TARGET_MS = 100;
const TALLIES = 2000;

const url = process.env.DATABASE_URL;
if (!url) throw new Error("Set DATABASE_URL to a scratch Postgres.");
const env = {
  DATABASE_URL: url,
  // The name refuses a database that production has marked as its own.
  THREADLINE_ENV: "bench",
  EMBEDDED_STORES: "true",
  ADMIN_TOKEN: crypto.randomUUID(),
  SLACK_BOT_TOKEN: "xoxb-unused",
  SLACK_SIGNING_SECRET: "unused",
  MODEL: "openai-compatible/unused",
  OPENAI_COMPATIBLE_BASE_URL: "http://127.0.0.1:1",
};

async function timed(work: () => Promise<unknown>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function timeView(name: string, path: string, id = BOT) {
  const refuse = () => Promise.reject(new Error("No view may call a platform"));
  const options = { id, channels: { adapters: { slack: slack() } } };
  const bot = await openBot(options, { env, fetch: refuse, drivers: nodeDrivers });
  const host = { waitUntil() {}, wakeIn() {}, signal: new AbortController().signal };
  const app = createApp(options, { bot: () => bot, host: () => host });
  let size = 0;
  const get = async () => {
    const response = await app.request(`/api/admin/${path}`, {
      headers: { authorization: `Bearer ${env.ADMIN_TOKEN}` },
    });
    if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
    const { rows, sum, turns, limits, entries, prompt } = await response.json();
    size =
      sum?.turns ??
      sum?.bad ??
      prompt?.messages.length ??
      (rows ?? entries ?? turns ?? limits?.flatMap(({ accounts }: { accounts: object[] }) => accounts))?.length;
  };
  const cold = await timed(get);
  const warm: number[] = [];
  while (warm.length < ROUNDS) warm.push(await timed(get));
  await bot.close();
  return { name, size, "cold ms": cold, "median ms": median(warm), "worst ms": Math.max(...warm) };
}

/** What the charts add to the end of a turn. Each figure includes a round trip, which a real turn makes anyway. */
async function timeTallies(client: pg.Client, lastId: number) {
  const call = `select ${await functionSchema()}.tally_turn(jsonb_populate_record(null::threadline.lanes, $1))`;
  const [idle, all]: [number[], number[]] = [[], []];
  await client.query("begin");
  for (let id = lastId - TALLIES + 1; id <= lastId; id++) {
    idle.push(await timed(() => client.query("select $1::jsonb", [{ id }])));
    all.push(await timed(() => client.query(call, [{ bot: BOT, turn_id: id }])));
  }
  await client.query("rollback");
  const counting = all.filter((_, index) => (lastId - TALLIES + 1 + index) % 100 === 0);
  printTable("Counting for the charts", {
    "an empty query": { µs: 1000 * median(idle) },
    "noting a turn": { µs: 1000 * median(all) },
    "with a step of counting": { µs: 1000 * median(counting) },
  });
}

await migrateDatabase(env);
const client = new pg.Client(url);
await client.connect();
const latest = async () =>
  (await client.query("select id::int, reference from threadline.turns order by turns.id desc limit 1")).rows[0];
if (!(await latest())) await seed(client, Number(process.argv[2] ?? 1_000_000));
const { id, reference } = await latest();
const { reference: failed } = (
  await client.query("select reference from threadline.turns where status = 'failed' order by id desc limit 1")
).rows[0];
const middle = Math.floor(id / 2);
const fortnightAgo = `${(Date.now() - 14 * 86_400_000) * 1000}_0`;

const views: Parameters<typeof timeView>[] = [
  ["overview, month", "console/overview?range=month"],
  ["overview, week", "console/overview?range=week"],
  ["overview, day", "console/overview?range=day"],
  ["turns", "console/turns"],
  ["turns, halfway back", `console/turns?before=${middle}`],
  ["turns, rare status", "console/turns?status=undeliverable"],
  ["turns, status with none", "console/turns?status=stopped&adapter=slack"],
  ["turns, one conversation", `console/turns?conversation=${BOT}/slack/W/000000010`],
  ["turns, quiet bot", "console/turns", QUIET_BOT],
  ["failures", "console/turns?status=failed,undeliverable&open=true"],
  ["feedback, month", "console/feedback?range=month"],
  ["feedback, week", "console/feedback?range=week"],
  ["feedback, one channel", "console/feedback?range=month&adapter=slack&channel=C5"],
  ["bad answers", "console/ratings?verdict=bad"],
  ["bad answers, halfway back", `console/ratings?verdict=bad&before=${fortnightAgo}`],
  ["bad answers, agent with none", "console/ratings?verdict=bad&agent=none"],
  ["one turn's ratings", `console/ratings?reference=${reference}`],
  ["one failed turn", `why?q=${failed}`],
  ["one turn", `why?q=${reference}`],
  ["one turn in full", `turns/${reference}`],
  ["turns to replay", `console/turns?references=${reference}`],
  ["approvals", "console/approvals"],
  ["decisions", "console/decisions"],
  ["decisions, halfway back", `console/decisions?before=${fortnightAgo}`],
  ["decisions, quiet bot", "console/decisions", QUIET_BOT],
  ["actions, halfway back", `console/actions?before=${fortnightAgo}`],
  ["status", "console/status"],
  ["budgets", "budgets"],
  ["settings", "settings"],
  ["settings, one channel", "settings/channels/slack:C1"],
  ["settings, changes", "settings/changes"],
  ["settings, one channel's changes", "settings/changes?target=channels/slack:C1"],
];
const results = [];
for (const view of views) results.push(await timeView(...view));
const rows = Object.fromEntries(results.map(({ name, ...figures }) => [name, figures]));
printTable(`The console with ${id} turns, ${ROUNDS} warm requests each`, rows);
for (const row of results) checkTarget(row.name, "worst", Math.max(row["cold ms"], row["worst ms"]), TARGET_MS);
await timeTallies(client, id);
await client.end();
