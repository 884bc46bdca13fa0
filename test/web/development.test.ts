import { expect } from "vitest";
import { webClient } from "./client.ts";
import { test } from "./support.ts";

test("development needs no sign-in from this machine, and production always does", async ({ open }) => {
  const from = async (NODE_ENV, remoteAddress, headers) => {
    const world = await open({ env: { NODE_ENV } });
    const send = world.through(undefined, { incoming: { socket: { remoteAddress } } });
    return (await webClient(send, { host: "localhost:3000", ...headers }).fetch("GET", "/api/web/session")).status;
  };
  expect(await from("development", "127.0.0.1")).toBe(200);
  expect(await from("development", "192.0.2.7")).toBe(401);
  expect(await from("development", "127.0.0.1", { "x-forwarded-for": "192.0.2.7" })).toBe(401);
  expect(await from("development", "127.0.0.1", { host: "rebound.example" })).toBe(401);
  expect(await from("production", "127.0.0.1")).toBe(401);
});

test("the page is told when the demo model answers", async ({ open }) => {
  const noticeWith = async (env) => (await (await open({ env })).admin.call("GET", "/api/web/session")).notice;
  expect(await noticeWith({ NODE_ENV: "development", MODEL: undefined })).toContain("Demo model");
  expect(await noticeWith({ NODE_ENV: "development" })).toBeUndefined();
});
