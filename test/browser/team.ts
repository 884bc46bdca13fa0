import { execFileSync } from "node:child_process";
import { request } from "node:http";
import { createServer } from "node:https";
import type { Page } from "playwright-core";
import { expect } from "vitest";
import { listenOnLoopback } from "../support/serve-fakes.ts";
import { test as base, serve, visitorOf } from "./web.ts";

const SELF_SIGNED =
  "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1 -keyout - -out -".split(" ");

/** Ends TLS and hands requests to the origins in turn, as a load balancer does. */
async function startProxy(origins: string[], closers: (() => unknown)[]): Promise<string> {
  const pem = execFileSync("openssl", SELF_SIGNED, { stdio: "pipe" });
  let count = 0;
  const proxy = createServer({ key: pem, cert: pem }, (incoming, outgoing) => {
    const headers = { ...incoming.headers, "x-forwarded-proto": "https", "x-forwarded-for": "203.0.113.7" };
    const options = { path: incoming.url, method: incoming.method, headers, agent: false };
    const forwarded = request(origins[count++ % origins.length], options, (response) => {
      outgoing.writeHead(response.statusCode, response.headers).flushHeaders();
      response.on("error", () => outgoing.destroy()).pipe(outgoing);
    });
    incoming.pipe(forwarded.on("error", () => outgoing.destroy()));
    outgoing.on("close", () => forwarded.destroy());
  });
  closers.push(() => proxy.close().closeAllConnections());
  return (await listenOnLoopback(proxy)).replace("http:", "https:");
}

/**
 * Gives a test `team(options)`: what `open(options)` of test/web gives, with two instances. `admin` uses the first and
 * `member` the second. Each is an API client with an `origin`, and a `visit(path, profile)` that opens a new browser
 * profile. With `isSecure`, both browse over HTTPS, through a proxy before both instances.
 */
export const test = base.extend({
  async team({ open }, use) {
    const closers = [];
    const faults = [];
    await use(async ({ isSecure = false, ...options } = {}) => {
      const world = await open(options);
      await world.start();
      const served = await Promise.all(world.instances.map((instance) => serve(() => instance, closers)));
      const origins = served.map(({ origin }) => origin);
      const proxy = isSecure && (await startProxy(origins, closers));
      const people = [world.admin, await world.join("Member", { role: "member" })];
      const [admin, member] = people.map((person, index) => {
        const origin = proxy || origins[index];
        const visitor = visitorOf(origin, person, faults, closers);
        const visit = (path?: string, profile = {}) => visitor(path, { ignoreHTTPSErrors: isSecure, ...profile });
        return Object.assign(person.via(world.through(world.instances[index])), { id: person.id, origin, visit });
      });
      return Object.assign(world, { admin, member, faults });
    });
    for (const close of closers) await close();
    expect(faults).toEqual([]);
  },
});

/** Every control in sight is at least 44 px each way. Links in running text are exempt, as in WCAG. */
export async function expectLargeTargets(page: Page, scope = "body") {
  const small = await page
    .locator(scope)
    .locator("button, a[href], select, input, [role=option], [role^=menuitem]")
    .evaluateAll((all) =>
      all
        .filter((each) => each.checkVisibility() && getComputedStyle(each).display !== "inline")
        .map((each) => ({ each, box: (each.closest("label") ?? each).getBoundingClientRect() }))
        .filter(({ box }) => Math.min(box.width, box.height) < 43.5)
        .map(({ each, box }) => `${each.ariaLabel ?? each.textContent}: ${box.width} x ${box.height}`),
    );
  expect(small).toEqual([]);
}
