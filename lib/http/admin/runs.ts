import type { Context } from "hono";
import * as z from "zod";
import { MAX_INSTRUCTION_CHARS } from "../../operate/settings/check.ts";
import { wellFormed } from "../../support/text.ts";
import type { AdminApp, AdminEnv } from "./route.ts";

const draftShape = z.strictObject({
  instructions: z
    .string("must be text")
    .max(MAX_INSTRUCTION_CHARS, `must be up to ${MAX_INSTRUCTION_CHARS} characters`)
    .optional(),
  model: z.string("must be a model's name").optional(),
});

const paramOf = (c: Context<AdminEnv>, name: string) =>
  wellFormed(c.req.param(name) ?? "")
    .trim()
    .toLowerCase();
const inFull = () => import("../../operate/runs/in-full.ts");

export function runRoutes(app: AdminApp): void {
  app.get("/turns/:reference", async (c) =>
    c.json(await (await inFull()).runInFull(c.env.bot, paramOf(c, "reference"))),
  );

  app.get("/turns/:reference/calls/:id", async (c) =>
    c.json(await (await inFull()).callInFull(c.env.bot, paramOf(c, "reference"), paramOf(c, "id"))),
  );

  app.post("/turns/:reference/replay", async (c) => {
    const body = await c.req.text();
    const draft = draftShape.safeParse(body ? await c.req.json().catch(() => undefined) : {});
    if (!draft.success) {
      const faults = draft.error.issues.map(({ path, message }) => `${path.join(".") || "The body"}: ${message}.`);
      return c.json({ error: faults.join(" ") }, 400);
    }
    const { replay } = await import("../../operate/runs/replay.ts");
    const left = AbortSignal.any([c.req.raw.signal, c.env.host.signal]);
    const replaying = replay(c.env.bot, paramOf(c, "reference"), draft.data, left);
    // What it has spent is settled even if the caller has left.
    c.env.host.waitUntil(replaying.catch(() => {}));
    return c.json(await replaying);
  });
}
