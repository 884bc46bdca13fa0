import { sql } from "drizzle-orm";

export const ADMIN_TOKEN = "the-operators-long-token";

/** What the platforms answer where the bot may not write. */
export const FORBIDDEN = { slack: { error: "is_archived" }, discord: { status: 403, code: 50013 } };

/** A world with the operator's routes on, and ways to call them. */
export async function operated(start, options = {}) {
  const world = await start({ ...options, env: { ADMIN_TOKEN, ...options.env } });
  const admin = async (method, path) => {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
    const response = await world.post(new Request(`http://127.0.0.1:1/api/admin${path}`, { method, headers }));
    return { status: response.status, body: await response.json() };
  };
  const why = async (query) => (await admin("GET", `/why?q=${encodeURIComponent(query)}`)).body;
  return Object.assign(world, {
    admin,
    why,
    /** Waits for the turn that it starts. */
    async redo(action, reference, query = "") {
      const result = await admin("POST", `/turns/${reference}/${action}${query}`);
      await world.idle();
      return result;
    },
    async lastReference() {
      const rows = await world.rows(sql`select reference from threadline.turns
        where conversation_id like ${`${world.id}/%`} order by id desc limit 1`);
      return rows[0].reference;
    },
    /** Makes the messages a day older. */
    age: () =>
      world.rows(sql`update threadline.messages set created_at = created_at - interval '1 day',
        details = details || jsonb_build_object('sentAt', (details->>'sentAt')::float8 - 86400000)
        where conversation_id like ${`${world.id}/%`} and role = 'user'`),
  });
}

export const namesOf = ({ events }, wanted) => events.filter(({ kind }) => kind === wanted).map(({ name }) => name);
