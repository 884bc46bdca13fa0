import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { admin } from "../../lib/http/admin/index.ts";
import { test } from "../support/world.ts";
import { ADMIN_TOKEN, operated } from "./support.ts";

/** From the route table, so that a new route is covered without a word here. */
const routes = admin.routes.map(({ method, path }) => ({
  method: method === "ALL" ? "POST" : method,
  path: path.replace(/:\w+(\{.*?\})?\??|\*/g, "x"),
}));

const call = (world, { method, path }, headers = {}, query = "") =>
  world.post(new Request(`http://127.0.0.1:1${path}${query}`, { method, headers }));

const recordedPaths = async (world) =>
  (await world.rows(sql`select path from threadline.admin_actions where bot = ${world.id}`)).map(({ path }) => path);

test("every operator route refuses a missing or wrong token", async ({ start }) => {
  const world = await operated(start);
  const wrong = ["", "Bearer", `Bearer ${ADMIN_TOKEN}x`, `Bearer ${ADMIN_TOKEN.slice(0, -1)}`, `Basic ${ADMIN_TOKEN}`];
  expect(routes).toContainEqual({ method: "POST", path: "/api/admin/turns/x/resend" });
  for (const route of routes) {
    const responses = [
      await call(world, route),
      await call(world, route, {}, `?token=${ADMIN_TOKEN}`),
      ...(await Promise.all(wrong.map((authorization) => call(world, route, { authorization })))),
    ];
    for (const response of responses) {
      expect([route, response.status, await response.json()]).toEqual([
        route,
        401,
        { error: "Send ADMIN_TOKEN as the bearer token." },
      ]);
    }
  }
  expect(await recordedPaths(world)).toEqual([]);
});

test("without ADMIN_TOKEN every operator route is off, whatever is sent", async ({ start }) => {
  const world = await start();
  for (const route of routes) {
    for (const authorization of ["", "Bearer ", "Bearer undefined", `Bearer ${ADMIN_TOKEN}`]) {
      const response = await call(world, route, { authorization });
      expect([route, response.status, (await response.json()).error]).toEqual([
        route,
        404,
        expect.stringContaining("are off"),
      ]);
    }
  }
});

test("the record of an export or an erasure does not name the person", async ({ start }) => {
  const world = await operated(start);
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  await (await call(world, { method: "GET", path: "/api/admin/people/slack%3AU0PERSON/export" }, headers)).text();
  await call(world, { method: "DELETE", path: "/api/admin/people/slack:U0PERSON" }, headers);
  const [erased, exported] = (await recordedPaths(world)).sort();
  expect([erased, exported]).toEqual([expect.stringMatching(/^\/people\/[\da-f]{12}$/), `${erased}/export`]);
});
