import { sql } from "drizzle-orm";
import { momentOf } from "../../lib/schedules/make.ts";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { callTools } from "../memory/tool-calls.ts";
import { openCards } from "../support/tools.ts";
import { ADMIN_TOKEN } from "../web/client.ts";

export const ADMIN = { ADMIN_TOKEN };
export const SCHEDULING = { ...ADMIN, SCHEDULE_TOOL: "true" };

export const adminRequest = (origin, method, path, body, headers) =>
  new Request(`${origin}/api/admin${path}`, {
    method,
    headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
    body: typeof body === "object" ? JSON.stringify(body) : body,
  });

export async function admin(world, ...request) {
  const response = await world.post(adminRequest("http://bot", ...request));
  return { status: response.status, ...(await response.json()) };
}

/** Clicks each card of the schedule tool that is open where the message was written. */
async function confirm(world, sent, as) {
  for (const platform of [world.slack, world.discord])
    for (const card of openCards(platform, sent))
      if (card.text.includes("Run Schedule?")) await world.ask(platform.click(card, "Approve", as));
}

/** `as` is who confirms a task. */
export const schedule = async (world, sent, input, as) =>
  (await callTools(world, sent, [["schedule", input]], () => confirm(world, sent, as)))[0];

export const listed = async (world) => (await admin(world, "GET", "/schedules")).schedules;

/** As if time had passed until each schedule's next occurrence was due `agoMs` ago. */
export async function makeDue(world, agoMs = 0) {
  const { platforms } = world.instance.bot;
  await world.rows(
    sql`delete from threadline.messages where turn_id is null and key like ${`${world.id}/%/schedule-%`}`,
  );
  for (const { id, adapter, nextAt } of await listed(world)) {
    if (!nextAt) continue;
    const at = Date.now() - agoMs - 1;
    await world.rows(sql`update threadline.schedules set next_at = ${new Date(at).toISOString()} where id = ${id}`);
    const position = momentOf(platforms.get(adapter), at).position;
    const queue = sql.raw(`${await functionSchema()}.queue_occurrence`);
    await world.rows(sql`select ${queue}(s, ${position}) from threadline.schedules s where id = ${id}`);
  }
}

/** Wakes these instances at once, and waits for all that they begin. */
export async function wakeUp(world, instances = [world.instance]) {
  const pending = [];
  const host = { waitUntil: (work) => pending.push(work), wakeIn() {}, signal: new AbortController().signal };
  await Promise.all(instances.map(({ bot }) => bot.wake(host)));
  while (pending.length) await pending.shift();
}

export async function fire(world, agoMs = 0, instances = undefined) {
  await makeDue(world, agoMs);
  await wakeUp(world, instances);
  await world.idle();
}
