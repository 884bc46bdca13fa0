import { once } from "node:events";
import { createServer } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { freePort } from "../support/free-port.ts";

test("a test server's port is none that the system hands out by itself", async () => {
  expect(await freePort()).toBeLessThan(32_768);
});

test("a port that was given out, or that something listens on, is passed over", async () => {
  const given = await freePort();
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const taken = [given, server.address().port];
  const picks = [...taken];
  let next = given;
  expect(taken).not.toContain(await freePort(() => picks.shift() ?? ++next));
});
