import { fork } from "node:child_process";
import { once } from "node:events";
import { serve } from "@hono/node-server";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { UnknownOutcome } from "../../lib/contract/errors.ts";
import { nodeFetch } from "../../lib/hosts/node/fetch.ts";
import { createFakeMcp } from "../../testing/mcp/index.ts";
import { deploy } from "./support.ts";

describe("the MCP project's reference server", () => {
  let url = "";
  let instance = null;
  let lastSession = "";

  beforeAll(async () => {
    const child = fork(new URL("reference-server.ts", import.meta.url), { env: {}, execArgv: [], stdio: "ignore" });
    const listening = once(child, "message");
    const world = await deploy({});
    const [{ address, port }] = await listening;
    expect(address).toBe("127.0.0.1");
    url = `http://127.0.0.1:${port}/mcp`;
    const fetch = (input, init) => {
      lastSession = init.headers["mcp-session-id"];
      return nodeFetch(input, init);
    };
    instance = world.start({ servers: { all: { url } }, fetch });
    await instance.mcp.warm();
    return () => child.kill();
  });

  test("lists tools whose schemas check input", async () => {
    const { tools } = await instance.turn();
    expect(tools.all_echo).toMatchObject({ title: "Echo Tool", needsApproval: false });
    expect(tools["all_toggle-simulated-logging"].needsApproval).toBe(true);
    expect(tools["all_get-sum"].inputSchema.validate({ a: 1, b: 2 }).success).toBe(true);
    expect(tools["all_get-sum"].inputSchema.validate({ a: 1, b: "2" }).success).toBe(false);
  });

  test("gives text, JSON, files and errors", async () => {
    const { call } = await instance.turn();
    expect(await call("all_get-sum", { a: 2, b: 3 })).toBe("The sum of 2 and 3 is 5.");
    expect(await call("all_get-structured-content", { location: "Chicago" })).toMatchObject({ temperature: 36 });
    expect(await call("all_get-tiny-image")).toMatchObject({
      text: expect.stringContaining("[image-1.png (image/png) is attached to the reply.]"),
      images: [{ mediaType: "image/png" }],
    });
    expect(new TextDecoder().decode(instance.files[0].data.slice(1, 4))).toBe("PNG");
    await expect(call("all_get-sum", { a: 2 })).rejects.toThrow("Invalid arguments");
  });

  test("keeps calls apart that share a session", async () => {
    const { call } = await instance.turn();
    await call("all_echo", { message: "first" });
    const slow = call("all_trigger-long-running-operation", { duration: 0.2, steps: 1 });
    const echoes = await Promise.all(["a", "b"].map((message) => call("all_echo", { message })));
    expect(echoes).toEqual(["Echo: a", "Echo: b"]);
    expect(await slow).toContain("Long running operation completed");
  });

  test("gets a new session after ending one", async () => {
    const { call } = await instance.turn();
    await call("all_echo", { message: "before" });
    const ended = await fetch(url, { method: "DELETE", headers: { "mcp-session-id": lastSession } });
    expect(ended.status).toBe(200);
    expect(await call("all_echo", { message: "after" })).toBe("Echo: after");
  });

  test("leaves the outcome of a stopped call unknown", async () => {
    const { call } = await instance.turn();
    await call("all_echo", { message: "first" });
    const slow = call("all_trigger-long-running-operation", { duration: 5, steps: 1 }, AbortSignal.timeout(100));
    await expect(slow).rejects.toThrow(UnknownOutcome);
  });
});

test("headers follow a redirect within their origin only", async () => {
  async function listen(fetch) {
    const server = serve({ fetch, port: 0, hostname: "127.0.0.1", overrideGlobalObjects: false });
    onTestFinished(() => server.close().closeAllConnections());
    await once(server, "listening");
    return `http://127.0.0.1:${server.address().port}`;
  }
  const [own, other] = [createFakeMcp({ origin: "" }), createFakeMcp({ origin: "" })];
  const targets = { "/near": "/mcp", "/far": await listen(other.fetch) };
  const origin = await listen((request) => {
    const location = targets[new URL(request.url).pathname];
    return location ? new Response(null, { status: 307, headers: { location } }) : own.fetch(request);
  });
  const at = (path) => ({ url: origin + path, headers: { "X-Key": "the-secret-key" } });
  const { start } = await deploy({ servers: { near: at("/near"), far: at("/far") }, fetch: nodeFetch });

  const { call, unavailable } = await start().turn();
  await call("near_refund_order", { order: "7" });
  expect(own.calls.map(({ headers }) => headers.get("x-key"))).toEqual(["the-secret-key"]);
  expect(unavailable).toEqual(["far"]);
  expect(other.requests).toEqual([]);
});
