import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { streamSSE } from "hono/streaming";
import { z } from "zod";
import { peerOf, whyNotLocal } from "../../lib/support/local.ts";
import { page } from "../../lib/support/page.ts";
import { readJson } from "../../lib/support/parse.ts";
import type { Changes } from "./changes.ts";
import { DraftError, type Pane } from "./pane.ts";
import {
  MAX_FILE_BYTES,
  MAX_FILES,
  MAX_TITLE_CHARS,
  PLACES,
  PLATFORMS,
  type Platform,
  type PlaygroundView,
} from "./protocol.ts";

/** Files come as base64. */
const MAX_BODY_BYTES = 1.4 * MAX_FILE_BYTES;
const SECURITY_HEADERS = {
  "cross-origin-resource-policy": "same-origin",
  "x-content-type-options": "nosniff",
  "referrer-policy": "same-origin",
  "cache-control": "no-store",
};

const platformSchema = z.enum(PLATFORMS);
const personSchema = z.enum(["you", "teammate"]).optional();
const fileSchema = z.object({ name: z.string().min(1).max(255), mimeType: z.string().max(255), base64: z.string() });
const messageSchema = z
  .object({
    platform: platformSchema,
    place: z.enum(PLACES),
    thread: z.string().optional(),
    person: personSchema,
    title: z.string().trim().max(MAX_TITLE_CHARS).optional(),
    text: z.string().trim(),
    files: z.array(fileSchema).max(MAX_FILES).optional(),
  })
  .refine(({ text, files }) => text || files?.length, { path: ["text"] });
const redeliverySchema = z.object({ platform: platformSchema, id: z.string() });
const clickSchema = redeliverySchema.extend({ label: z.string(), person: personSchema });
const ratingSchema = redeliverySchema.extend({ verdict: z.enum(["good", "bad"]), person: personSchema });
const commentSchema = redeliverySchema.extend({ text: z.string(), person: personSchema });

interface RouteOptions {
  panes: Record<Platform, Pane>;
  changes: Changes;
  view(): PlaygroundView;
}

export function createRoutes({ panes, changes, view }: RouteOptions): Hono {
  const routes = new Hono();

  routes.use("/playground/*", async (context, next) => {
    const reason = whyNotLocal(context.req.raw, peerOf(context));
    if (reason) return context.text(`The playground ${reason}`, 403);
    for (const [name, value] of Object.entries(SECURITY_HEADERS)) context.header(name, value);
    return next();
  });
  routes.post(
    "/playground/*",
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => context.text("That message is too long.", 413) }),
  );

  routes.on("GET", ["/", "/playground/"], (context) => context.redirect("/playground"));
  routes.get("/playground", (c) => page(c.req.raw, "playground", "Threadline playground"));

  // Never under its own type, so that a tool's HTML cannot run as this page.
  routes.get("/playground/files/:platform/:id/:index", (context) => {
    const { platform, id, index } = context.req.param();
    const name = platformSchema.safeParse(platform).data;
    const file = name && panes[name].file(id, Number(index));
    if (!file) return context.text("That file is no longer here.", 404);
    const headers = { "content-type": "application/octet-stream", "content-disposition": "attachment" };
    return context.body(new Uint8Array(file.data), 200, headers);
  });

  // Each event is the whole state, so a reload or a reconnection needs no catching up.
  routes.get("/playground/events", (context) =>
    streamSSE(context, async (stream) => {
      stream.onAbort(() => changes.notify());
      for await (const _ of changes.watch()) {
        if (stream.aborted) return;
        await stream.writeSSE({ data: JSON.stringify(view()) });
      }
    }),
  );

  routes.post(
    "/playground/messages",
    action(messageSchema, ({ platform, ...draft }) => panes[platform].send(draft)),
  );
  routes.post(
    "/playground/redeliveries",
    action(redeliverySchema, ({ platform, id }) => panes[platform].redeliver(id)),
  );
  routes.post(
    "/playground/clicks",
    action(clickSchema, ({ platform, id, label, person }) => panes[platform].click(id, label, person)),
  );
  routes.post(
    "/playground/ratings",
    action(ratingSchema, ({ platform, id, verdict, person }) => panes[platform].rate(id, verdict, person)),
  );
  routes.post(
    "/playground/comments",
    action(commentSchema, ({ platform, id, text, person }) => panes[platform].comment(id, text, person)),
  );

  return routes;
}

/** Answers 202 at once: what comes of the action is seen in the events. */
function action<Input>(schema: z.ZodType<Input>, act: (input: Input) => void) {
  return async (context: Context) => {
    if (!context.req.header("content-type")?.startsWith("application/json")) return context.text("Send JSON.", 415);
    const input = schema.safeParse(readJson(await context.req.text()));
    if (!input.success)
      return context.text(
        `The request is not valid: check its ${input.error.issues[0]?.path.join(".") || "body"}.`,
        400,
      );
    try {
      act(input.data);
      return context.body(null, 202);
    } catch (error) {
      if (error instanceof DraftError) return context.text(error.message, 400);
      throw error;
    }
  };
}
