import { eq } from "drizzle-orm";
import { afterEach, describe, expect, test, vi } from "vitest";
import { ConfigError } from "../../lib/contract/errors.ts";
import { rotateKeys } from "../../lib/operate/keys.ts";
import { vault } from "../../lib/store/tables/core.ts";
import { readKeyring } from "../../lib/support/keyring.ts";
import { signInsOf } from "../../lib/tools/mcp/sign-ins.ts";
import { createFakeMcp, createFakeOAuth } from "../../testing/mcp/index.ts";
import { deploy, ORIGIN, routeTo } from "./support.ts";

afterEach(() => vi.useRealTimers());

const AUTHORITY = "http://127.0.0.1:7102";
const BOT = "https://127.0.0.1:7103";
const env = { PUBLIC_URL: `${BOT}/`, ENCRYPTION_KEY: "k".repeat(32), ADMIN_TOKEN: "the-admin-token-1" };
const ORDER_TOOLS = ["shop_look_up_order", "shop_refund_order", "shop_sign_out"];
const lookUp = async (instance, person = "U1") =>
  (await instance.turn(person)).call("shop_look_up_order", { order: "7" });

async function setUp(options = {}, client = undefined) {
  const oauth = createFakeOAuth({ origin: AUTHORITY, resource: `${ORIGIN}/mcp`, client });
  const fake = createFakeMcp({ origin: ORIGIN, authenticate: oauth.authenticate });
  const routes = { [ORIGIN]: fake.fetch, [AUTHORITY]: oauth.fetch };
  const servers = { shop: { url: fake.env.MCP_URL, oauth: { mode: "user", ...options } } };
  const world = await deploy({ env, servers, fetch: routeTo(routes) });
  const instance = world.start();
  const visit = (url, init = {}) => instance.mcp.oauth(new Request(url, init));

  async function linkFor(person = "U1", through = instance) {
    await (await through.turn(person)).call("shop_sign_in");
    return /\((.+)\)/.exec(through.whispers.at(-1))[1];
  }

  async function begin(link) {
    const response = await visit(link, { method: "POST", headers: { origin: BOT } });
    const address = /href="(.+?)"/.exec(await response.text())[1].replaceAll("&#38;", "&");
    return { address, headers: { cookie: response.headers.get("set-cookie").split(";")[0] } };
  }

  async function signIn(link, user = "first") {
    const { address, headers } = await begin(link);
    expect((await visit(oauth.approve(address, user), { headers })).status).toBe(200);
    return new URL(address).searchParams;
  }

  return { ...world, oauth, fake, routes, servers, instance, visit, linkFor, begin, signIn };
}

async function signedIn() {
  const world = await setUp();
  await world.signIn(await world.linkFor());
  return world;
}

test.each([
  ["user", {}, "The MCP server shop uses OAuth. Set PUBLIC_URL and ENCRYPTION_KEY."],
  ["shared", { ...env, ADMIN_TOKEN: "" }, "The MCP server shop uses OAuth. Set ADMIN_TOKEN."],
  ["user", { ...env, ENCRYPTION_KEY: "short" }, "ENCRYPTION_KEY: must be at least 32 characters."],
])("%s mode names the variable that is wrong", async (mode, variables, message) => {
  const { start } = await deploy({ env: variables, servers: { shop: { url: ORIGIN, oauth: { mode } } } });
  expect(start).toThrow(ConfigError);
  expect(start).toThrow(message);
});

describe("each person's own sign-in", () => {
  test("gives each their own tools and token, and shows the model no link", async () => {
    const { instance, fake, linkFor, signIn } = await setUp();
    const all = fake.tools;
    fake.tools = (user) => (user === "first" ? all : all.slice(0, 1));
    const before = await instance.turn();
    expect(before.tools).toMatchObject({ shop_sign_in: { needsApproval: false, metadata: { readOnly: true } } });
    expect(JSON.stringify(await before.call("shop_sign_in"))).not.toMatch(/http|ticket/);
    expect(fake.requests).toEqual([]);

    expect((await signIn(await linkFor("U1"))).get("scope")).toBe("orders");
    expect((await instance.turn("U1")).names).toEqual(ORDER_TOOLS);
    expect((await instance.turn("U2")).names).toEqual(["shop_sign_in"]);
    await signIn(await linkFor("U2"), "second");
    expect((await instance.turn("U2")).names).toEqual(["shop_look_up_order", "shop_sign_out"]);
    await lookUp(instance, "U2");
    await lookUp(instance, "U1");
    expect(fake.calls.map((call) => call.user)).toEqual(["second", "first"]);
  });

  test("reaches the other instances", async () => {
    const { start, linkFor, signIn, results } = await setUp();
    const [issuer, bystander] = [start(), start()];
    const early = await bystander.turn();
    await bystander.settle();
    await signIn(await linkFor("U1", issuer));
    expect((await issuer.turn()).names).toEqual(ORDER_TOOLS);
    await early.call("shop_sign_in");
    expect(results.at(-1)).toContain("signed in to shop already");
    expect((await bystander.turn()).names).toEqual(ORDER_TOOLS);
  });

  test("keeps the link out of the error when it cannot be sent", async () => {
    const { context, call } = await (await setUp()).instance.turn();
    context.thread.whisper = (text) => Promise.reject(new Error(text));
    await expect(call("shop_sign_in")).rejects.toThrow(/^The link could not be sent privately\. [\w ]+\.$/);
  });

  test("is stored encrypted, and ends with its key or its server's address", async () => {
    const { db, id, oauth, logged, start, servers } = await signedIn();
    const rows = await db.select().from(vault).where(eq(vault.bot, id));
    expect(rows).toHaveLength(1);
    const seen = JSON.stringify([rows, atob(rows[0].value.split(".")[3]), logged]);
    for (const token of [...oauth.accessTokens.keys(), ...oauth.refreshTokens.keys()])
      expect(seen).not.toContain(token);

    const moved = start({ servers: { shop: { ...servers.shop, url: `${ORIGIN}/other` } } });
    expect((await moved.turn()).names).toEqual(["shop_sign_in"]);
    const rekeyed = start({ env: { ...env, ENCRYPTION_KEY: "n".repeat(32) } });
    await expect(lookUp(rekeyed)).rejects.toThrow("The person has to sign in to shop again.");
  });
});

test("a sign-in survives a change of key", async () => {
  const { start, vault } = await signedIn();
  const next = { ...env, ENCRYPTION_KEY: "n".repeat(32) };
  const both = { ...next, ENCRYPTION_KEY_FALLBACKS: env.ENCRYPTION_KEY };
  const before = await lookUp(start({ env: both }));
  expect(await rotateKeys(vault, readKeyring(both))).toMatchObject({ reencrypted: 1, canRemoveFallbacks: true });
  expect(await lookUp(start({ env: next }))).toEqual(before);
});

test("one person's sign-ins and open links are listed and erased, and nobody else's", async () => {
  const { vault, signIn, linkFor, begin, visit, instance, oauth } = await setUp();
  const [used, unused, begun, other] = [await linkFor(), await linkFor(), await linkFor(), await linkFor("U2")];
  const { address, headers } = await begin(begun);
  await signIn(used);
  await signIn(other, "second");
  const signIns = signInsOf(vault, env, console, "U1");
  expect(await signIns.list()).toMatchObject([{ server: "shop", signedInAt: expect.any(Number) }]);
  expect(JSON.stringify(await signIns.list())).not.toContain("token");

  expect(await signIns.erase()).toBe(1);
  expect(await vault.list("")).toHaveLength(1);
  expect((await visit(unused)).status).toBe(410);
  expect((await visit(oauth.approve(address, "first"), { headers })).status).toBe(400);
  await expect(lookUp(instance)).rejects.toThrow("sign in to shop again");
  await lookUp(instance, "U2");
  expect(await signInsOf(vault, {}, console, "U2").erase()).toBe(1);
});

describe("a link", () => {
  test("survives previews, other sites and an outage, and then works once", async () => {
    const { visit, linkFor, begin, routes, oauth } = await setUp();
    const link = await linkFor();
    const preview = await visit(link);
    expect(preview.headers.get("content-security-policy")).toContain("default-src 'none'");
    expect(await preview.text()).toContain("for &#60;U1&#62; on slack");
    expect((await visit(link, { method: "POST", headers: { origin: ORIGIN } })).status).toBe(403);
    routes[AUTHORITY] = () => new Response(null, { status: 503 });
    expect((await visit(link, { method: "POST" })).status).toBe(502);
    routes[AUTHORITY] = oauth.fetch;

    expect((await begin(link)).address).toContain(`${AUTHORITY}/authorize?`);
    expect((await visit(link, { method: "POST" })).status).toBe(410);
    expect((await visit(`${BOT}/api/oauth/start?ticket=made-up`)).status).toBe(410);
    expect((await visit(`${BOT}/api/oauth/other`)).status).toBe(404);
  });

  test("expires", async () => {
    const { visit, linkFor, db, id } = await setUp();
    const link = await linkFor();
    const [{ expiresAt }] = await db.select().from(vault).where(eq(vault.bot, id));
    expect((expiresAt.getTime() - Date.now()) / 60_000).toBeCloseTo(10, 0);
    await db
      .update(vault)
      .set({ expiresAt: new Date(0) })
      .where(eq(vault.bot, id));
    expect((await visit(link)).status).toBe(410);
  });
});

describe("the callback", () => {
  test("needs its state and its browser, and works once", async () => {
    const { visit, linkFor, begin, oauth } = await setUp();
    const { address, headers } = await begin(await linkFor());
    const back = oauth.approve(address, "first");
    expect((await visit(back)).status).toBe(400);
    expect((await visit(back.replace("&iss", "0&iss"), { headers })).status).toBe(400);
    expect((await visit(back, { headers })).status).toBe(200);
    expect((await visit(back, { headers })).status).toBe(400);
    expect(oauth.grants).toEqual(["authorization_code"]);
  });

  test.each([
    ["a refusal", (back) => back.replace("code=", "error="), 400],
    ["another issuer", (back) => `${back}0`, 502],
  ])("signs nobody in after %s", async (_, change, status) => {
    const { visit, linkFor, begin, oauth } = await setUp();
    const { address, headers } = await begin(await linkFor());
    expect((await visit(change(oauth.approve(address, "first")), { headers })).status).toBe(status);
    expect(oauth.grants).toEqual([]);
  });
});

describe("refreshing", () => {
  test("happens once for calls on several instances, and each call runs once", async () => {
    const { instance, start, oauth, fake } = await signedIn();
    oauth.accessTokens.clear();
    const results = await Promise.all([instance, instance, start(), start()].map((each) => lookUp(each)));
    expect(results).toEqual(Array(4).fill("Order 7 has shipped."));
    expect(oauth.grants).toEqual(["authorization_code", "refresh_token"]);
    expect(fake.calls).toHaveLength(4);
  });

  test("happens before a token lapses, also without Redis", async () => {
    const { start, oauth } = await signedIn();
    const down = () => Promise.reject(new Error("Redis is down"));
    const { call } = await start({ coordinator: { read: down, write: down, lead: down, resign: down } }).turn();
    vi.setSystemTime(Date.now() + 3_500_000);
    expect(await call("shop_look_up_order", { order: "7" })).toBe("Order 7 has shipped.");
    expect(oauth.grants).toEqual(["authorization_code", "refresh_token"]);
  });

  test("keeps the sign-in through an outage", async () => {
    const { instance, oauth, routes } = await signedIn();
    oauth.accessTokens.clear();
    routes[AUTHORITY] = (request) =>
      request.method === "POST" ? new Response("", { status: 503 }) : oauth.fetch(request);
    await expect(lookUp(instance)).rejects.toThrow(
      "shop did not run the call. The authorization server did not refresh",
    );
    routes[AUTHORITY] = oauth.fetch;
    expect(await lookUp(instance)).toBe("Order 7 has shipped.");
  });

  test("sends nothing to an authorization server that has been swapped", async () => {
    const { instance, oauth, routes } = await signedIn();
    const other = createFakeOAuth({ origin: BOT, resource: `${ORIGIN}/mcp` });
    routes[BOT] = other.fetch;
    routes[ORIGIN] = other.authenticate;
    await expect(lookUp(instance)).rejects.toThrow("The person has to sign in to shop again.");
    expect([oauth.grants, other.grants]).toEqual([["authorization_code"], []]);
  });

  test.each(["refreshTokens", "clients"])("asks for a new sign-in once the server drops its %s", async (what) => {
    const { instance, oauth, signIn, linkFor } = await signedIn();
    oauth.accessTokens.clear();
    oauth[what].clear();
    await expect(lookUp(instance)).rejects.toThrow("The person has to sign in to shop again.");
    await signIn(await linkFor());
    expect(await lookUp(instance)).toBe("Order 7 has shipped.");
  });
});

describe("a shared sign-in", () => {
  const client = { id: "the-client", secret: "the-client-secret" };
  const configured = { mode: "shared", clientId: client.id, clientSecret: client.secret, scope: "orders refunds" };
  const address = `${BOT}/api/oauth/link?server=shop`;
  const as = (token) => ({ method: "POST", headers: { authorization: `Bearer ${token}` } });

  test("is made by the operator, as the log says, and serves everyone", async () => {
    const { instance, logged, visit, signIn, fake } = await setUp({ ...configured, issuer: AUTHORITY }, client);
    await instance.mcp.warm();
    expect(await instance.turn()).toMatchObject({ names: [], unavailable: ["shop"] });
    expect(logged).toEqual([expect.stringContaining(address)]);
    expect((await visit(address, as("a-wrong-admin-token"))).status).toBe(401);

    const link = await (await visit(address, as(env.ADMIN_TOKEN))).text();
    expect((await signIn(link, "operator")).get("scope")).toBe("orders refunds");
    await lookUp(instance, "U1");
    await lookUp(instance, "U2");
    expect(fake.calls.map((call) => call.user)).toEqual(["operator", "operator"]);
  });

  test("sends a client secret to no issuer that the operator did not name", async () => {
    const { visit, logged } = await setUp(configured, client);
    const link = await (await visit(address, as(env.ADMIN_TOKEN))).text();
    expect((await visit(link, { method: "POST" })).status).toBe(502);
    expect(logged.at(-1)).toContain("Set oauth.issuer");
  });

  test("is not to be had for a server with personal ones", async () => {
    expect((await (await setUp()).visit(address, as(env.ADMIN_TOKEN))).status).toBe(404);
  });
});
