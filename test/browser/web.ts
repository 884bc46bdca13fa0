import { mkdtempSync, rmSync } from "node:fs";
import type { Server } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { serveStatic } from "@hono/node-server/serve-static";
import axe from "axe-core";
import { Hono } from "hono";
import type { BrowserContextOptions, Locator, Page } from "playwright-core";
import { expect } from "vitest";
import { lazily } from "../../lib/support/cache.ts";
import { buildWeb } from "../../scripts/build-web.ts";
import { fakeServer, listenOnLoopback } from "../support/serve-fakes.ts";
import { test as base } from "../web/support.ts";
import { sharedChromium } from "./chromium.ts";

export const PATIENCE = { timeout: 20_000 };
export const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

/** Built once for all the tests of a worker. */
export const builtPages = lazily(async () => {
  const folder = mkdtempSync(join(tmpdir(), "threadline-pages-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return { folder, metafile: await buildWeb(folder) };
});

/** Puts an instance on a port with the built pages. With `base`, the bot is mounted under that prefix. */
export async function serve(instance: () => { app: Hono }, closers: (() => unknown)[], base = "") {
  const { folder } = await builtPages();
  const mounted = base ? new Hono().route(base, instance().app) : undefined;
  const app = new Hono()
    .get(
      `${base}/threadline/*`,
      serveStatic({ root: folder, rewriteRequestPath: (path) => path.slice(`${base}/threadline`.length) }),
    )
    .all("*", (c) => (mounted ?? instance().app).fetch(c.req.raw, c.env));
  const server = fakeServer(app.fetch) as Server;
  closers.push(() => server.close().closeAllConnections());
  return { server, origin: await listenOnLoopback(server) };
}

/**
 * Gives a test `site(options)`: what `open(options)` of test/web gives, served as by `serve`.
 * A test fails if one of its pages throws or breaks the content security policy.
 */
export const test = base.extend({
  async site({ open }, use) {
    const closers = [];
    const faults = [];
    await use(async ({ base = "", ...options } = {}) => {
      const [world] = await Promise.all([open(options), builtPages()]);
      const { server, origin } = await serve(() => world.instance, closers, base);
      const visit = visitorOf(origin, world.admin, faults, closers);
      return Object.assign(world, { origin, server, visit, faults });
    });
    for (const close of closers) await close();
    expect(faults).toEqual([]);
  },
});

/** Opens a path in a new browser profile, signed in `as` a client from `join`: by default `usual`, with null nobody. */
export function visitorOf(origin: string, usual, faults: string[], closers: (() => unknown)[]) {
  return async function visit(path = "/chat", { as = usual, browser, before, ...profile }: Visit = {}) {
    const context = await (browser ?? (await sharedChromium())).newContext({
      ...{ baseURL: origin, viewport: { width: 1280, height: 800 }, locale: "en-US", timezoneId: "UTC" },
      ...profile,
    });
    closers.unshift(() => context.close());
    context.setDefaultTimeout(PATIENCE.timeout);
    context.on("weberror", (fault) => faults.push(fault.error().stack));
    context.on("console", (line) => /Content Security Policy/.test(line.text()) && faults.push(line.text()));
    const [name, value] = as?.headers.cookie.split("=") ?? [];
    if (name) await context.addCookies([{ name, value, url: origin }]);
    const page = await context.newPage();
    await before?.(page);
    await page.goto(path);
    return page;
  };
}

type Visit = BrowserContextOptions & { as?; browser?; before?(page: Page): unknown };

/** Waits until the text of what is found contains a string or matches a pattern. */
export const expectText = (scope: Locator, text: string | RegExp) =>
  expect.poll(async () => (await scope.allInnerTexts()).join("\n"), PATIENCE).toMatch(text);

export const expectCount = (scope: Locator, count: number) => expect.poll(() => scope.count(), PATIENCE).toBe(count);

/** Checks what the page shows now with axe, in both themes. With SCREENSHOTS set to a folder, it also saves each. */
export async function expectAccessible(page: Page, name = "page") {
  await page.evaluate(`globalThis.axe ? 0 : void (0, eval)(${JSON.stringify(axe.source)})`);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`) });
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, `${name}, ${colorScheme}`).toEqual([]);
  }
}
