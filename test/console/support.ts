import { sql } from "drizzle-orm";
import { recorded } from "../support/tools.ts";
import { ADMIN_TOKEN } from "../web/client.ts";

export const withConsole = (options = {}) => ({ ...options, env: { ADMIN_TOKEN, ...options.env } });

export const callAdmin = (world, path, method = "GET") =>
  world.post(
    new Request(`http://127.0.0.1/api/admin/${path}`, { method, headers: { authorization: `Bearer ${ADMIN_TOKEN}` } }),
  );

export async function view(world, path) {
  const response = await callAdmin(world, `console/${path}`);
  if (response.status !== 200) throw new Error(`${path} gave ${response.status}: ${await response.text()}`);
  return response.json();
}

/** Follows `next` to the end. */
export async function allPages(world, path) {
  const rows = [];
  for (let before = ""; ; ) {
    const page = await view(world, `${path}${before && `&before=${before}`}`);
    rows.push(...page.rows);
    if (!page.next) return rows;
    before = page.next;
  }
}

export async function plantConversation(world, adapter, name) {
  const id = `${world.id}/${adapter}/W/${name}`;
  await world.rows(sql`insert into threadline.conversations (id, lane_id, bot, adapter, workspace_id, channel_id, audience, is_dm)
    values (${id}, ${id}, ${world.id}, ${adapter}, 'W', ${name}, ${id}, false) on conflict do nothing`);
  return id;
}

/** Those of the bot's turns, oldest first. */
export const references = async (world) =>
  (
    await world.rows(
      sql`select reference from threadline.turns where conversation_id like ${`${world.id}/%`} order by id`,
    )
  ).map(({ reference }) => reference);

/** A read-only tool that fails for the order "broken", and has much to say of "long". */
export const lookUp = () =>
  recorded({ metadata: { readOnly: true } }, ({ order }) => {
    if (order === "broken") throw new Error("The warehouse is down");
    return order === "long" ? "x".repeat(5000) : `${order} has shipped`;
  });
