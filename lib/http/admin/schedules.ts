import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { type ScheduleInput, ScheduleRefusal } from "../../contract/schedules.ts";
import { readJson } from "../../support/parse.ts";
import { wellFormed } from "../../support/text.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const PAGE_SIZE = 200;

const proactive = ({ env: { bot, host } }: Context<AdminEnv>) => bot.schedules.proactive(host);

async function withBody<T>(c: Context, make: (input: ScheduleInput) => Promise<T>): Promise<T> {
  const body = readJson(await c.req.text());
  if (!body || typeof body !== "object") throw new HTTPException(400, { message: "The body must be a JSON object." });
  return make({ idempotencyKey: c.req.header("idempotency-key"), ...(body as ScheduleInput) }).catch((error) => {
    throw error instanceof ScheduleRefusal ? new HTTPException(error.status, { message: error.message }) : error;
  });
}

export function scheduleRoutes(app: AdminApp): void {
  app.post("/posts", async (c) => {
    const posted = await withBody(c, proactive(c).post);
    return c.json(posted, posted.isRepeat ? 200 : 202);
  });

  app.post("/schedules", async (c) => {
    const schedule = await withBody(c, proactive(c).schedule);
    return c.json(schedule, schedule.isRepeat ? 200 : 201);
  });

  app.get("/schedules", async (c) => {
    const bot = c.env.bot;
    const { owner = "", after = "0" } = c.req.query();
    if (!/^\d{1,15}$/.test(after)) throw new HTTPException(400, { message: "after must be a schedule's id." });
    const rows = await bot.schedules.store.list({ owner: wellFormed(owner), after: Number(after) }, PAGE_SIZE);
    const schedules = await bot.privacy.veil(
      rows.map(({ schedule }): Omit<typeof schedule, "text"> & { text?: string } => schedule),
      (schedule) => (schedule.owner === "operator" ? schedule : { ...schedule, text: undefined }),
    );
    return c.json({ schedules, after: rows.length === PAGE_SIZE ? schedules.at(-1)?.id : undefined });
  });

  app.delete("/schedules/:id", async (c) => {
    if (await proactive(c).unschedule(Number(c.req.param("id")))) return c.json({ ok: true });
    throw new HTTPException(404, { message: "There is no such schedule." });
  });
}
