import { sql } from "drizzle-orm";
import { expect, onTestFinished } from "vitest";
import { judgeClaims } from "../../web/server/provider/claims.ts";
import { providerSettings } from "../../web/server/provider/settings.ts";
import { signInAs, startProvider } from "../support/oidc.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { ORIGIN, test } from "../web/support.ts";

const person = (name, more = {}) => ({
  name,
  email: `${name}@example.com`,
  email_verified: true,
  groups: ["staff"],
  ...more,
});
const tokenOf = ({ url }) => url.split("=")[1];

async function withProvider(open, env, settings?) {
  const accounts = {
    first: person("First"),
    second: person("Second"),
    outside: person("Outside", { email: "outside@notexample.com" }),
    unverified: person("Unverified", { email_verified: false }),
    contractor: person("Contractor", { groups: ["staff-alumni"] }),
  };
  const provider = await startProvider(accounts, settings);
  onTestFinished(provider.close);
  provider.origins.push(ORIGIN);
  const world = await open({ env: { ...provider.env, ...env }, prepare: provider.prepare });
  const begin = world.through(world.instance);
  await world.start();
  async function signIn(account, options = {}) {
    const { location, cookie } = await signInAs(provider, account, begin, { finishAt: world.through(), ...options });
    const client = world.as({ cookie });
    const session = await client.call("GET", "/api/web/session").catch(() => undefined);
    return Object.assign(client, { location, id: session?.user.id, role: session?.workspaces[0].role });
  }
  return { world, accounts, provider, signIn };
}

const BY_DOMAIN = { WEB_OIDC_DOMAINS: "Example.com" };

test.for([
  ["in its userinfo", {}],
  [
    "in the ID token",
    { conformIdTokenClaims: false, features: { devInteractions: { enabled: false }, userinfo: { enabled: false } } },
  ],
  ["and the secret in a header", { clientAuthMethods: ["client_secret_basic"] }],
])("only the named domains and groups get in, with the provider's claims %s", async ([, settings], { open }) => {
  const { world, signIn } = await withProvider(open, { ...BY_DOMAIN, WEB_OIDC_GROUPS: "board, staff" }, settings);
  const laptop = await signIn("first", { body: { query: "?channel=general" } });
  expect(laptop).toMatchObject({ location: "/chat?channel=general", role: "member" });
  expect((await signIn("first")).id).toBe(laptop.id);
  const refusals = { outside: "not_allowed", contractor: "not_allowed", unverified: "unverified", Cancel: "denied" };
  for (const [account, why] of Object.entries(refusals))
    expect(await signIn(account)).toMatchObject({ location: `/chat#refused=${why}`, id: undefined });
  expect(JSON.stringify(await laptop.call("GET", `${laptop.workspace}/members`))).not.toContain("@");
  expect(await world.admin.call("GET", `${laptop.workspace}/members`)).toEqual([
    { id: world.admin.id, name: "Admin", role: "admin" },
    { id: laptop.id, name: "First", role: "member", email: "first@example.com" },
  ]);
});

test("a sign-in ends only in the browser that began it, and a wrong secret or issuer says so", async ({ open }) => {
  const { world, provider, signIn } = await withProvider(open, { ...BY_DOMAIN, WEB_OIDC_CLIENT_SECRET: "a wrong one" });
  const finishAt = (path) => world.through()(path);
  expect(await signIn("first", { finishAt })).toMatchObject({ location: "/chat#refused=lapsed", id: undefined });
  expect(await signIn("first")).toMatchObject({ location: "/chat#refused=failed", id: undefined });
  expect(JSON.stringify(world.logs)).toContain("invalid_client");
  provider.close();
  await world.start();
  await expect(world.as({}).call("POST", "/api/web/sign-in", {})).rejects.toThrow("502 The sign-in provider cannot");
});

test("a member who connects an account stays who they are, but cannot take another's", async ({ open }) => {
  const { world, signIn } = await withProvider(open, BY_DOMAIN);
  const second = await signIn("second");
  const { cookie } = world.admin.headers;
  expect((await signIn("second", { cookie })).location).toBe("/chat#refused=taken");
  expect(await signIn("first", { cookie })).toMatchObject({ id: world.admin.id, role: "admin" });
  expect(await signIn("first")).toMatchObject({ id: world.admin.id, role: "admin" });
  expect((await signIn("second")).id).toBe(second.id);
});

test("someone who was removed stays out until they are invited, and is erased with their account", async ({ open }) => {
  const { world, signIn } = await withProvider(open, BY_DOMAIN);
  const { admin } = world;
  const before = await signIn("first");
  await admin.call("DELETE", `${admin.workspace}/members/${before.id}`);
  expect(await signIn("first")).toMatchObject({ location: "/chat#refused=removed", id: undefined });
  const invite = tokenOf(await admin.call("POST", `${admin.workspace}/invites`, { role: "admin" }));
  expect(await signIn("first", { body: { invite } })).toMatchObject({ id: before.id, role: "admin" });
  await expect(before.call("GET", "/api/web/session")).rejects.toThrow("401");

  const operator = world.as({ authorization: `Bearer ${ADMIN_TOKEN}` });
  const path = `/api/admin/people/web:${before.id}`;
  expect(await (await operator.fetch("GET", `${path}/export`)).text()).toContain("first@example.com");
  await operator.call("DELETE", path);
  expect(await world.rows(sql`select from threadline.web_accounts where user_id = ${before.id}`)).toEqual([]);
});

test("a change at the provider changes the role, or ends every session, at the next sign-in", async ({ open }) => {
  const { world, accounts, signIn } = await withProvider(open, {
    WEB_OIDC_GROUPS: "staff",
    WEB_OIDC_ADMINS: "leads, SECOND@example.com",
  });
  expect((await signIn("second")).role).toBe("admin");
  const first = await signIn("first");
  await world.admin.call("PATCH", `${first.workspace}/members/${first.id}`, { role: "admin" });
  await first.call("POST", `${first.workspace}/invites`, { role: "admin" });
  for (const [groups, role] of [
    [["staff"], "admin"],
    [["staff", "leads"], "admin"],
    [["staff"], "member"],
    [[], undefined],
  ]) {
    accounts.first.groups = groups;
    expect((await signIn("first")).role).toBe(role);
  }
  await expect(first.call("GET", "/api/web/session")).rejects.toThrow("401");
  expect(await world.admin.call("GET", `${first.workspace}/invites`)).toEqual([]);
});

test("no link makes a session outlast the provider's word", async ({ open }) => {
  const { world, signIn } = await withProvider(open, { ...BY_DOMAIN, WEB_OIDC_SESSION_HOURS: "2" });
  const first = await signIn("first");
  await world
    .as({})
    .call("POST", "/api/web/join", { invite: tokenOf(await first.call("POST", "/api/web/sessions/links")) });
  await first.call("POST", "/api/web/join", {
    invite: tokenOf(await world.admin.call("POST", `${first.workspace}/invites`, {})),
  });
  const hours = sql`select round(extract(epoch from expires_at - now()) / 3600)::int as hours from threadline.web_sessions where user_id = ${first.id}`;
  expect(await world.rows(hours)).toEqual([{ hours: 2 }, { hours: 2 }]);
});

const GIVEN = { WEB_OIDC_ISSUER: "https://accounts.google.com", WEB_OIDC_CLIENT_ID: "id", ...BY_DOMAIN };

test.for([
  [{ WEB_OIDC_DOMAINS: "" }, "WEB_OIDC_GROUPS must say who may sign in"],
  [{ WEB_OIDC_DOMAINS: "a.com b.com" }, "with commas between them"],
  [{ WEB_OIDC_CLIENT_ID: "" }, "WEB_OIDC_CLIENT_ID"],
  [{ WEB_OIDC_ISSUER: "http://id.example.com" }, "must be an https address"],
])("the variables %o are refused", ([env, sentence]) => {
  expect(() => providerSettings({ ...GIVEN, ...env })).toThrow(sentence);
});

test("a private Google account with the company's address is not the company's", () => {
  const claims = { iss: GIVEN.WEB_OIDC_ISSUER, sub: "1", ...person("First") };
  expect(judgeClaims(providerSettings(GIVEN), claims)).toBe("not_allowed");
  expect(judgeClaims(providerSettings(GIVEN), { ...claims, hd: "example.com" })).toMatchObject({ name: "First" });
});
