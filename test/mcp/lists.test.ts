import { afterEach, expect, test, vi } from "vitest";
import { createNamer } from "../../lib/tools/mcp/names.ts";
import { createFakeMcp } from "../../testing/mcp/index.ts";
import { deploy, ORIGIN, routeTo } from "./support.ts";

afterEach(() => vi.useRealTimers());

const pass = (ms) => vi.setSystemTime(Date.now() + ms);
const ORDER_TOOLS = ["shop_look_up_order", "shop_refund_order"];

async function setUp(options = {}) {
  const fake = createFakeMcp({ origin: ORIGIN, ...options });
  const server = vi.fn(fake.fetch);
  const servers = { shop: { url: fake.env.MCP_URL } };
  const world = await deploy({ servers, fetch: routeTo({ [ORIGIN]: server }) });
  return { ...world, fake, server, instance: world.start(), reads: vi.spyOn(world.coordinator, "read") };
}

test("a warm turn asks nobody, and a cold instance only Redis, once", async () => {
  const { instance, start, server, reads } = await setUp({ pageSize: 1 });
  expect(server).not.toHaveBeenCalled();
  await instance.mcp.warm();
  server.mockClear();
  reads.mockClear();
  expect((await instance.turn()).names).toEqual(ORDER_TOOLS);
  expect(reads).toHaveBeenCalledTimes(0);
  expect((await start().turn()).names).toEqual(ORDER_TOOLS);
  expect(reads).toHaveBeenCalledTimes(1);
  expect(server).not.toHaveBeenCalled();
});

test("an old list is served while one refresh runs beside the turns", async () => {
  const { instance, fake } = await setUp();
  await instance.mcp.warm();
  fake.tools = [{ name: "new" }];
  pass(6 * 60_000);
  for (const turn of await Promise.all([instance.turn(), instance.turn()])) expect(turn.names).toEqual(ORDER_TOOLS);
  await instance.settle();
  expect((await instance.turn()).names).toEqual(["shop_new"]);
  expect(fake.requests.filter((method) => method === "tools/list")).toHaveLength(2);
});

test("a server that is down costs its tools, and no instance asks it on every turn", async () => {
  const { instance, start, server, fake } = await setUp();
  server.mockRejectedValue(new TypeError("fetch failed"));
  expect(await instance.turn()).toMatchObject({ names: [], unavailable: ["shop"] });
  await instance.settle();
  for (const each of [instance, start()]) expect((await each.turn()).unavailable).toEqual(["shop"]);
  expect(server).toHaveBeenCalledTimes(1);

  server.mockImplementation(fake.fetch);
  pass(31_000);
  await instance.turn();
  await instance.settle();
  expect(await instance.turn()).toMatchObject({ names: ORDER_TOOLS, unavailable: [] });
});

test("a server that hangs is waited for once, briefly", async () => {
  const { instance, server, fake } = await setUp();
  const awake = Promise.withResolvers();
  server.mockImplementation((request) => awake.promise.then(() => fake.fetch(request)));
  const timed = async () => {
    const start = performance.now();
    expect((await instance.turn()).unavailable).toEqual(["shop"]);
    return performance.now() - start;
  };
  expect(await timed()).toBeLessThan(4500);
  expect(await timed()).toBeLessThan(1000);
  awake.resolve();
  await instance.settle();
  expect((await instance.turn()).names).toEqual(ORDER_TOOLS);
});

test("a list that never ends is given up", async () => {
  const { instance, logged } = await setUp({ pageSize: 0 });
  await instance.mcp.warm();
  expect((await instance.turn()).unavailable).toEqual(["shop"]);
  expect(logged[0]).toContain("over 50 pages");
});

test("a header that cannot be sent is named, and its value is not", async () => {
  const { start } = await deploy({ servers: { shop: { url: ORIGIN, headers: { "x-key": "secret\n" } } } });
  expect(start).toThrow(/^The header x-key of the MCP server shop is not a valid HTTP header\.$/);
});

test("names are valid, unique and independent of order", () => {
  const tools = ["a.b", "a_b", "a/b", "c.d", "x_y", "y", "z".repeat(80), "z".repeat(81), "注文", "返金"];
  const servers = ["shop", "shop_x", "shop.x", "1st"];
  const all = (list) => servers.flatMap((server) => tools.map(createNamer(server, servers, list)));
  const names = all(tools);
  expect(new Set(names).size).toBe(40);
  for (const name of names) expect(name).toMatch(/^[a-zA-Z_][\w-]{0,63}$/);
  expect(names).toEqual(expect.arrayContaining(["shop_a_b", "shop_c_d", "shop_y", "_1st_y"]));
  expect(all(tools.toReversed())).toEqual(names);
});
