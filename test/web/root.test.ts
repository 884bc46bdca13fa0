import { Hono } from "hono";
import { expect } from "vitest";
import { test } from "./support.ts";

test("in production the root leads to the chat, and no other unknown address does", async ({ open }) => {
  const { app } = (await open({ env: { NODE_ENV: "production" } })).instance;
  for (const method of ["GET", "HEAD"]) {
    const { status, headers } = await app.request("/", { method });
    expect([status, headers.get("location")]).toEqual([302, "/chat"]);
  }
  expect((await app.request("/", { method: "POST" })).status).toBe(404);
  expect((await app.request("/elsewhere")).status).toBe(404);
});

test("without web chat there is nothing at the root", async ({ start }) => {
  expect((await (await start()).instance.app.request("/")).status).toBe(404);
});

test("an app that mounts the bot keeps its root", async ({ open }) => {
  const own = new Hono().route("/", (await open()).instance.app);
  expect(await (await own.get("/", (c) => c.text("Own page")).request("/")).text()).toBe("Own page");
});
