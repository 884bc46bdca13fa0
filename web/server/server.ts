import { type Context, Hono } from "hono";
import { cors } from "hono/cors";
import { HTTPException } from "hono/http-exception";
import { routePath } from "hono/route";
import type * as z from "zod";
import type { Site } from "../../lib/contract/routes.ts";
import { page } from "../../lib/support/page.ts";
import { bearerOf, createCallers } from "./callers.ts";
import type { Web } from "./context.ts";
import { MAX_JSON_BYTES, originOf, readBody, refusal, valid } from "./http.ts";
import { assertAdmin, type Call, enter, type InWorkspace, type Route } from "./route.ts";
import { ROUTES } from "./routes/index.ts";

/** A browser sends cookies with any site's request. Only our own pages, and those that `cors` trusts with them, may write. */
function isForged(web: Web, c: Context): boolean {
  if (c.req.method === "GET" || c.req.method === "HEAD" || bearerOf(c)) return false;
  const [origin, site] = [c.req.header("origin"), c.req.header("sec-fetch-site")];
  const { headers } = c.res;
  if (headers.has("access-control-allow-credentials") && headers.get("access-control-allow-origin") === origin)
    return false;
  if (site) return site !== "same-origin" && site !== "none";
  return origin !== undefined && ![originOf(web, c.req.raw), new URL(c.req.url).origin].includes(origin);
}

/** For a route whose body says what its caller must be checked for. A stranger is still told only that they are one. */
async function readFirst({ maxBodyBytes }: Route, schema: z.ZodType, { c, site, callers }: Call) {
  const checkCaller = () => callers.find(c, site, {});
  if (c.req.header("transfer-encoding") || Number(c.req.header("content-length")) > MAX_JSON_BYTES) await checkCaller();
  return readBody(c.req.raw, schema, maxBodyBytes).catch((error: unknown) =>
    checkCaller().then(() => Promise.reject(error)),
  );
}

async function run(route: Route, outside: Call): Promise<Response> {
  const { c, web } = outside;
  if (isForged(web, c)) throw refusal(403, "This request comes from another site. To allow that, set the cors option.");
  if (c.req.url.includes("%00")) throw refusal(400, "The address holds a character that no id has.");
  const { workspace: workspaceId, channel: channelId } = c.req.param();
  const call = workspaceId ? await enter(outside, { workspaceId, channelId }, route.isHurried) : outside;
  if (route.adminsOnly) assertAdmin(call as InWorkspace);
  const query = route.query && valid(route.query, c.req.query());
  const body =
    route.body &&
    (await (workspaceId || route.isPublic ? readBody(c.req.raw, route.body) : readFirst(route, route.body, call)));
  const result = await route.handle(call, { body, query });
  if (result instanceof Response) return c.newResponse(result.body, result);
  return result === undefined ? c.body(null, 204) : c.json(result);
}

export function createServer(web: Web) {
  const callers = createCallers(web);
  const app = new Hono<{ Bindings: { site: Site } }>({ strict: false });

  app.get("/chat/panel", (c) => page(c.req.raw, "chat", "Chat", web.settings.embedOrigins));
  app.get("/chat/*", (c) => page(c.req.raw, "chat", "Chat"));

  app.use((c, next) => {
    c.header("cache-control", "no-store");
    c.header("x-content-type-options", "nosniff");
    const options = c.env.site.cors;
    return options ? cors(options)(c, next) : next();
  });
  for (const route of ROUTES) {
    app.on(route.method, route.path, (c) => run(route, { c, web, callers, site: c.env.site }));
  }
  app.notFound((c) => c.json({ error: "There is no such route. See /api/web/openapi.json." }, 404));
  app.onError((error, c) => {
    if (error instanceof HTTPException) return c.json({ error: error.message }, error.status);
    web.log.error("A request failed", { path: routePath(c), error });
    return c.json({ error: "Something went wrong on the server. Try again in a moment." }, 503);
  });

  return async (request: Request, site: Site) => app.fetch(request, { site });
}
