import { HTTPException } from "hono/http-exception";
import type { AdminApp } from "./route.ts";

export function webRoutes(app: AdminApp): void {
  for (const what of ["invites", "keys"] as const) {
    app.post(`/web/${what}`, async (c) => {
      const adapter = [...c.env.runtime.bot.channels.values()].find((each) => each.adapter.routes?.admit)?.adapter;
      if (adapter?.routes?.admit) return c.json(await adapter.routes?.admit(what, c.req.raw));
      throw new HTTPException(404, { message: 'Web chat is off. Add web() from "threadline/web" to the adapters.' });
    });
  }
}
