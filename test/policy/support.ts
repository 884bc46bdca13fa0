import { sql } from "drizzle-orm";
import { ADMIN_TOKEN } from "../web/client.ts";

export { ADMIN_TOKEN };

export const turnsOf = (world) =>
  world.rows(
    sql`select status, reason from threadline.turns where conversation_id like ${`${world.id}/%`} order by id`,
  );

/** What has been used, by account, without the bot's id. */
export async function used(world) {
  const rows = await world.rows(sql`select key, used from threadline.budgets where key like ${`${world.id}/%`}`);
  return Object.fromEntries(rows.map(({ key, used }) => [key.slice(world.id.length + 1), used]));
}

export const usedOf = async (world, prefix) =>
  Object.entries(await used(world)).reduce((sum, [key, amount]) => sum + (key.startsWith(prefix) ? amount : 0), 0);

export const holdsOf = (world) => world.rows(sql`select * from threadline.holds where key like ${`${world.id}/%`}`);

export const endWindows = (world) =>
  world.rows(
    sql`update threadline.budgets set ends_at = now() - interval '1 second' where key like ${`${world.id}/%`}`,
  );

/** All that a person was told, privately or in their own DM. */
export const told = (platform, sent, user = platform.userId) => [
  ...new Set([...platform.whispers(user), ...platform.botMessages(sent).map(({ text }) => text)]),
];

export async function admin(world, method, path, to = world.instance) {
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const response = await world.post(new Request(`http://127.0.0.1/api/admin${path}`, { method, headers }), to);
  return { status: response.status, ...(await response.json()) };
}

export function watchAlerts(world) {
  const alerts = [];
  for (const { bot } of world.instances) bot.alerts.send = (kind, text) => alerts.push([kind, text]);
  return alerts;
}

export const says = (delta) => ({ type: "text-delta", id: "0", delta });

export const ends = (input, output, unified = "stop", more = {}) => ({
  type: "finish",
  finishReason: { unified, raw: unified },
  usage: { inputTokens: { total: input, ...more }, outputTokens: { total: output } },
});

/** A model that streams the parts which `reply` gives, so that a test decides what usage it reports. */
export function modelOf(modelId, reply) {
  const calls = [];
  const doStream = async (call) => ({ stream: ReadableStream.from(await reply(call, calls.push(call) - 1)) });
  return { specificationVersion: "v4", provider: "test", modelId, calls, doStream };
}
