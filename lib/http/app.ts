import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { cors } from "hono/cors";
import { basePath } from "hono/route";
import type { Bot } from "../bot.ts";
import { adapterEntries } from "../config/entries.ts";
import type { BotOptions } from "../config/options.ts";
import { ConfigError, WebhookError } from "../contract/errors.ts";
import type { Host } from "../contract/host.ts";
import { listenerProblems } from "../inbox/listen.ts";
import { isSameSecret } from "../support/crypto.ts";
import { peerOf } from "../support/local.ts";
import { unmounted } from "../support/mount.ts";
import { page } from "../support/page.ts";
import { within } from "../support/time.ts";
import { siteOf } from "./site.ts";

const MAX_BODY_BYTES = 1024 * 1024;
const MAX_DISCARDED_BYTES = 32 * MAX_BODY_BYTES;
const DISCARD_WITHIN_MS = 10_000;

/** What a host adds to the routes. */
export interface Hosting {
  /** May start the bot on first use. */
  bot(c: Context): Bot | Promise<Bot>;
  host(c: Context, bot: Bot): Host;
  /** What keeps this host from keeping the promise, with the fix. It makes `/api/health` fail. */
  problem?(c: Context, bot: Bot): string | undefined | Promise<string | undefined>;
  /** What does not work on this host, while the rest does. */
  warnings?(c: Context, bot: Bot): string[];
  /** It refreshes `bot.connections` itself, so health need not wait for the platforms. */
  checksConnections?: boolean;
  /** Accepts a wake-up that does not carry `CRON_SECRET`. */
  isSignedWake?(c: Context, bot: Bot): Promise<boolean>;
  /** Replaces the sweep that a wake-up runs. */
  wake?(c: Context, bot: Bot): Promise<void>;
}

function noSuchPage(c: Context): Response {
  const [, kind] = /^\/api\/(job|trigger)s\//.exec(c.req.path) ?? [];
  return kind ? c.json({ error: `There is no such ${kind}.` }, 404) : c.text("404 Not Found", 404);
}

const ownRequest = (c: Context) => unmounted(c.req.raw, basePath(c).replace(/\/$/, ""));

function limitBodyTo(maxSize: number): MiddlewareHandler {
  const tooLarge = (c: Context) => c.text(`The body is over ${Number((maxSize / 2 ** 20).toPrecision(3))} MB.`, 413);
  const limitStreamedBody = bodyLimit({ maxSize, onError: tooLarge });
  // The middleware opens the body as a stream, which is slow on Node and needless when the length is known.
  return async (c, next) => {
    const length = c.req.header("content-length");
    if (length === undefined || c.req.header("transfer-encoding")) return limitStreamedBody(c, next);
    if (Number(length) <= maxSize) return next();
    // A sender that is cut off while it writes never reads the status.
    const discarding = Number(length) <= MAX_DISCARDED_BYTES && c.req.raw.body?.pipeTo(new WritableStream());
    if (discarding) await within(DISCARD_WITHIN_MS, "The body", discarding).catch(() => {});
    return tooLarge(c);
  };
}

const limitToUsual = limitBodyTo(MAX_BODY_BYTES);
// None of the bot's own routes reads the body of a DELETE.
const limitBody: MiddlewareHandler = (c, next) => (c.req.method === "DELETE" ? next() : limitToUsual(c, next));

/** Answers `/` where the bot has the whole site. The redirect is temporary, as the adapter may be turned off. */
export function leadHome(c: Context, bot: Bot): Response {
  const home = [...bot.platforms.values()].map(({ adapter }) => adapter.routes?.home).find(Boolean);
  return home ? c.redirect(home) : noSuchPage(c);
}

export function createApp(options: BotOptions, hosting: Hosting): Hono {
  const app = new Hono();

  const withBot =
    <Result>(handle: (c: Context, bot: Bot) => Promise<Result>) =>
    async (c: Context) => {
      let bot: Bot | undefined;
      try {
        bot = await hosting.bot(c);
        return await handle(c, bot);
      } catch (error) {
        const { path } = c.req;
        if (error instanceof WebhookError) {
          bot?.log.warn("A webhook was refused", { path, status: error.status, reason: error.message });
          return c.text(error.message, error.status);
        }
        if (bot) bot.log.error("A request failed", { path, error });
        else console.error(`Threadline did not start: ${error instanceof Error ? error.message : error}`);
        return c.json({ ok: false, problem: error instanceof ConfigError ? error.message : "See the log." }, 503);
      }
    };

  app.get(
    "/api/health",
    withBot(async (c, bot) => {
      const [ofStore, ofHost, ofSockets, ofConnections, ofModels] = await Promise.all([
        bot.health.problem(),
        hosting.problem?.(c, bot),
        listenerProblems(bot),
        hosting.checksConnections ? bot.connections.known() : bot.connections.refresh(),
        bot.modelWatch.warnings(),
      ]);
      const warnings = [...(hosting.warnings?.(c, bot) ?? []), ...ofSockets, ...ofConnections, ...ofModels];
      const problem = ofStore?.message ?? ofHost;
      // These are warnings, because taking the instance out of service would stop what still works.
      return c.json({ ok: !problem, problem, warnings: warnings.length ? warnings : undefined }, problem ? 503 : 200);
    }),
  );

  app.on(
    ["GET", "POST"],
    "/api/wake",
    limitBody,
    withBot(async (c, bot) => {
      const secret = bot.environment.CRON_SECRET;
      const hasSecret = secret && isSameSecret(c.req.header("authorization") ?? "", `Bearer ${secret}`);
      if (!hasSecret && !(await hosting.isSignedWake?.(c, bot))) throw new WebhookError(401, "The secret is wrong.");
      await (hosting.wake ? hosting.wake(c, bot) : bot.wake(hosting.host(c, bot)));
      return c.json({ ok: true });
    }),
  );

  app.on(
    ["GET", "POST", "OPTIONS"],
    "/api/webhooks/:adapter",
    limitBody,
    withBot(async (c, bot) => {
      const platform = bot.platforms.get(c.req.param("adapter") ?? "");
      if (!platform) return c.text("No such adapter is on. An adapter is on when its credentials are set.", 404);
      const preflight = platform.cors && (await cors(platform.cors)(c, async () => {}));
      if (c.req.method === "OPTIONS") return preflight ?? c.body(null, 405);
      const { method, url, headers } = c.req.raw;
      const waitUntil: Host["waitUntil"] = (work) => hosting.host(c, bot).waitUntil(work);
      const {
        more = [],
        response,
        ...received
      } = await platform.adapter.receive({ method, url, headers, body: await c.req.text(), waitUntil });
      const host = hosting.host(c, bot);
      const { status, body } = await bot.inbox(platform, received, host);
      for (const message of more) {
        if ((await bot.inbox(platform, { ...received, message }, host)).status !== 200) return c.body(null, 503);
      }
      if (response && status === 200) return response;
      return body ? c.json(body, status) : c.body(null, status);
    }),
  );

  const outside = (route: "serveJob" | "serveTrigger") =>
    withBot(async (c, bot) =>
      (await import("./outside.ts"))[route](bot, hosting.host(c, bot), c.req.param("name") ?? "", c.req.raw),
    );
  // An app that mounts these routes may have jobs and triggers of its own.
  app.all("/api/jobs/:name{tljob.*}", limitBody, outside("serveJob"));
  if (options.triggers) app.all("/api/triggers/:name", limitBody, outside("serveTrigger"));

  app.on(
    ["GET", "POST"],
    "/api/oauth/*",
    limitBody,
    withBot(async (c, bot) => bot.mcp?.oauth(c.req.raw, hosting.host(c, bot)) ?? c.notFound()),
  );

  app.all(
    "/api/admin/*",
    limitBody,
    withBot(async (c, bot) =>
      (await import("./admin/index.ts")).admin.fetch(ownRequest(c), { bot, host: hosting.host(c, bot) }),
    ),
  );

  app.get(
    "/console/*",
    withBot(async (c, { environment }) =>
      environment.ADMIN_TOKEN
        ? page(ownRequest(c), "console", "Threadline console")
        : c.text("The console is off. Set ADMIN_TOKEN to turn it on.", 404),
    ),
  );

  // Only what is declared, so that an app which mounts these routes keeps all its other paths.
  for (const [name, { adapter }] of adapterEntries(options)) {
    const ask = withBot(async (c, bot) => {
      const platform = bot.platforms.get(name);
      if (!platform) return undefined;
      const host = hosting.host(c, bot);
      return platform.adapter.routes?.handle(ownRequest(c), siteOf(bot, platform, host, peerOf(c)));
    });
    const { paths = [], maxBodyBytes = MAX_BODY_BYTES } = adapter;
    for (const path of paths) {
      if (maxBodyBytes !== false) app.use(path, limitBodyTo(maxBodyBytes));
      app.all(path, async (c, next) => (await ask(c)) ?? next());
    }
  }

  // Not a route, so that an app which mounts these, or adds to them, keeps its own `/`.
  const root = withBot(async (c, bot) => leadHome(c, bot));
  app.notFound((c) => (c.req.path === "/" && ["GET", "HEAD"].includes(c.req.method) ? root(c) : noSuchPage(c)));
  return app;
}
