// A Vercel Blob store on a loopback port, as `@vercel/blob` sees one: put, get and delete.
// To point a bot at it, add `env` to the variables of the bot's process, be it this one or another. The library
// takes the address from `process.env` alone. For OIDC, use `oidcEnv` instead.
import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import { type Context, Hono } from "hono";

const STORE_ID = "fakestore";
const READ_WRITE_TOKEN = `vercel_blob_rw_${STORE_ID}_secret`;
/** The library reads a token's expiry, and tries to renew one that has passed. */
const OIDC_TOKEN = `e30.${Buffer.from(JSON.stringify({ exp: 2 ** 33 })).toString("base64url")}.signature`;

const refuse = (c: Context, status: 400 | 403 | 503, code: string, message = code) =>
  c.json({ error: { code, message } }, status);

export async function startFakeBlob({ access = "private" }: { access?: "private" | "public" } = {}) {
  const objects = new Map<string, ArrayBuffer>();
  /** The CDN, which keeps what it served once. The real one does so for up to a minute after a change. */
  const cached = new Map<string, ArrayBuffer>();
  let failuresLeft = 0;

  const app = new Hono()
    .use(async (c, next) => {
      const token = c.req.header("authorization")?.replace("Bearer ", "");
      // An OIDC token does not name a store. A read finds it by its address.
      const namesStore = c.req.method === "GET" || c.req.header("x-vercel-blob-store-id") === STORE_ID;
      if (token !== READ_WRITE_TOKEN && !(token === OIDC_TOKEN && namesStore)) return refuse(c, 403, "forbidden");
      if (failuresLeft === 0) return next();
      failuresLeft -= 1;
      return refuse(c, 503, "service_unavailable");
    })
    .put("/", async (c) => {
      const [pathname = "", asked] = [c.req.query("pathname"), c.req.header("x-vercel-blob-access")];
      const bytes = await c.req.arrayBuffer();
      if (asked !== access) return refuse(c, 400, "bad_request", `Cannot use ${asked} access on a ${access} store.`);
      if (objects.has(pathname) && c.req.header("x-allow-overwrite") !== "1") {
        return refuse(c, 400, "bad_request", "This blob already exists.");
      }
      objects.set(pathname, bytes);
      return c.json({ pathname, url: new URL(pathname, c.req.url).href });
    })
    .post("/delete", async (c) => {
      for (const pathname of (await c.req.json<{ urls: string[] }>()).urls) objects.delete(pathname);
      return c.json(null);
    })
    .get("*", (c) => {
      const pathname = c.req.path.slice(1);
      const usesCache = c.req.query("cache") !== "0";
      const bytes = (usesCache && cached.get(pathname)) || objects.get(pathname);
      if (!bytes) return c.notFound();
      if (usesCache) cached.set(pathname, bytes);
      return c.body(bytes);
    });

  const server = createAdaptorServer({
    fetch: app.fetch,
    overrideGlobalObjects: false,
    serverOptions: { keepAliveTimeout: 0 },
  }) as Server;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = { VERCEL_BLOB_API_URL: `http://127.0.0.1:${(server.address() as AddressInfo).port}` };

  return {
    env: { ...address, BLOB_READ_WRITE_TOKEN: READ_WRITE_TOKEN },
    oidcEnv: { ...address, BLOB_STORE_ID: `store_${STORE_ID}`, VERCEL_OIDC_TOKEN: OIDC_TOKEN },
    keys: () => [...objects.keys()],
    /** Answers the next requests with 503. */
    fail(times: number) {
      failuresLeft = times;
    },
    stop: () => server.close().closeAllConnections(),
  };
}
