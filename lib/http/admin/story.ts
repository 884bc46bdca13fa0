import { dismiss, redo } from "../../operate/redo.ts";
import { why } from "../../operate/why/why.ts";
import { wellFormed } from "../../support/text.ts";
import type { AdminApp } from "./route.ts";

const MAX_QUERY_CHARS = 2000;

export function storyRoutes(app: AdminApp): void {
  app.get("/why", async (c) => {
    const query = wellFormed(c.req.query("q") ?? "").trim();
    if (query && query.length <= MAX_QUERY_CHARS) return c.json(await why(c.env.bot, query));
    const error = `Give a message's link or id, or a reference as q, in at most ${MAX_QUERY_CHARS} characters.`;
    return c.json({ error }, 400);
  });

  app.post("/turns/:reference/dismiss", async (c) => {
    const { status, body } = await dismiss(c.env.bot, c.req.param("reference").trim().toLowerCase());
    return c.json(body, status);
  });

  for (const action of ["resend", "rerun"] as const) {
    app.post(`/turns/:reference/${action}`, async (c) => {
      const reference = c.req.param("reference").trim().toLowerCase();
      const force = c.req.query("force") === "true";
      const { status, body } = await redo(c.env.bot, c.env.host, { action, reference, force });
      return c.json(body, status);
    });
  }
}
