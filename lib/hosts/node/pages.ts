import { fileURLToPath } from "node:url";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { lazily } from "../../support/cache.ts";

/** The build puts the pages' files next to this module. */
const root = fileURLToPath(new URL("pages", import.meta.url));

/** An app may have mounted the routes under a prefix, and no file has this folder in its name. */
const fileIn = (path: string) => path.slice(path.lastIndexOf("/threadline/") + "/threadline".length);

const files = lazily(async () => {
  const { serveStatic } = await import("@hono/node-server/serve-static");
  return serveStatic({ root, precompressed: true, rewriteRequestPath: (path) => fileIn(path) });
});

export const pageFiles = new Hono().get(
  "/threadline/*",
  etag(),
  (c, next) => {
    const isHashed = fileIn(c.req.path).startsWith("/chunks/");
    c.header("cache-control", isHashed ? "public, max-age=31536000, immutable" : "no-cache");
    c.header("x-content-type-options", "nosniff");
    return next();
  },
  async (c, next) => (await files())(c, next),
  (c) => c.text("There is no such file.", 404, { "cache-control": "no-store" }),
);
