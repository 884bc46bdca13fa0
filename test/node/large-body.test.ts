import { once } from "node:events";
import { connect } from "node:net";
import { serve } from "@hono/node-server";
import { expect } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { test } from "../support/world.ts";

test("a slow sender of 10 MB is not cut off, and gets 413", async ({ start, onTestFinished }) => {
  const server = serve({
    fetch: (await start()).instance.app.fetch,
    port: 0,
    hostname: "127.0.0.1",
    overrideGlobalObjects: false,
  });
  await once(server, "listening");
  const socket = connect(server.address().port, "127.0.0.1").on("error", () => {});
  onTestFinished(() => server.close().closeAllConnections());
  const write = (data) => new Promise((resolve) => socket.write(data, resolve));
  await write("POST /api/webhooks/slack HTTP/1.1\r\nHost: bot\r\nContent-Length: 10000000\r\n\r\n");
  for (let part = 0; part < 10; part++) {
    expect(await write(Buffer.alloc(1_000_000))).toBeFalsy();
    await sleep(100);
  }
  expect(String(await once(socket, "data"))).toMatch(/^HTTP\/1.1 413/);
});
