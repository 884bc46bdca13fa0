import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { fire, SCHEDULING } from "../schedules/support.ts";
import { calls, callThenReport, offered, recorded } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { test } from "../web/support.ts";

const operatorOf = (world) => world.as({ authorization: `Bearer ${ADMIN_TOKEN}` });
const tokenOf = ({ url }) => url.split("=")[1];
const setRole = ({ admin }, { id }, role) => admin.call("PATCH", `${admin.workspace}/members/${id}`, { role });
const members = ({ admin }) => admin.call("GET", `${admin.workspace}/members`);
const FOR_ADMINS = { tools: { refund: recorded().tool }, toolRules: { refund: { roles: ["admin"] } } };

/** Opens a link in a browser, by default a new one. */
async function follow(world, link, body = {}, headers = {}) {
  const response = await world.as(headers).fetch("POST", "/api/web/join", { invite: tokenOf(link), ...body });
  const { user, error } = await response.json();
  if (error) throw new Error(`${response.status} ${error}`);
  return Object.assign(world.as({ cookie: response.headers.get("set-cookie").split(";")[0] }), user);
}

test("a device's link works once, for ten minutes, and not after a session has been ended", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const newLink = () => admin.call("POST", "/api/web/sessions/links");
  const link = await newLink();
  expect(Math.round((link.expiresAt - Date.now()) / 60_000)).toBe(10);
  expect((await follow(world, link, {}, admin.headers)).headers).toEqual(admin.headers);
  const tries = await Promise.allSettled([1, 2, 3].map(() => follow(world, link)));
  expect(tries.flatMap(({ value }) => value?.id ?? [])).toEqual([admin.id]);

  const [late, unused] = [await newLink(), await newLink()];
  await world.rows(
    sql`update threadline.web_invites set expires_at = now() where expires_at = ${new Date(late.expiresAt).toISOString()}`,
  );
  await expect(follow(world, late)).rejects.toThrow("404");
  await admin.call("DELETE", "/api/web/sessions/others");
  await expect(follow(world, unused)).rejects.toThrow("404");
  expect((await admin.call("GET", "/api/web/sessions")).sessions).toMatchObject([{ isCurrent: true }]);
});

test("a person sees and ends their own sessions only", async ({ open }) => {
  const world = await open();
  const member = await world.join("Member", { role: "member" });
  const userAgent = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) Version/18.0 Mobile/15E148 Safari/604.1";
  await follow(world, await member.call("POST", "/api/web/sessions/links"), {}, { "user-agent": userAgent });
  const [, phone] = (await member.call("GET", "/api/web/sessions")).sessions;
  expect(phone).toMatchObject({ name: "Safari on iPhone", way: "device", isCurrent: false });
  await expect(world.admin.call("DELETE", `/api/web/sessions/${phone.id}`)).rejects.toThrow("404");
  await member.call("DELETE", `/api/web/sessions/${phone.id}`);
  expect((await member.call("GET", "/api/web/sessions")).sessions).toHaveLength(1);
});

test("the operator lets someone back in as who they were, which both can see", async ({ open }) => {
  const world = await open();
  const [operator, member] = [operatorOf(world), await world.join("Member", { role: "member" })];
  const { channelId } = await member.call("POST", "/api/chat", { message: "Mine" });
  await member.call("DELETE", "/api/web/session");
  const path = `/api/admin/people/web:${member.id}/sign-in`;
  await expect(world.admin.call("POST", path)).rejects.toThrow("401");
  await expect(operator.call("POST", "/api/admin/people/web:nobody/sign-in")).rejects.toThrow("404");
  const back = await follow(world, await operator.call("POST", path));
  expect(await back.entries(`${back.workspace}/channels/${channelId}`)).toHaveLength(2);
  expect((await back.call("GET", "/api/web/sessions")).sessions).toMatchObject([{ way: "operator" }]);
  const audit = JSON.stringify(await operator.call("GET", "/api/admin/console/actions"));
  expect(audit).toContain("Make a link that signs in to web chat as a member");
  expect(audit).not.toContain(member.id);
});

test("a join can be repeated, and a name that is taken is told apart", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const link = await admin.call("POST", `${admin.workspace}/invites`, { uses: 1 });
  const body = { name: "ａdmin", clientId: crypto.randomUUID() };
  await expect(follow(world, link, { ...body, ifNameTaken: "refuse" })).rejects.toThrow("409");
  const [lost, repeated] = [await follow(world, link, body), await follow(world, link, body)];
  expect(repeated).toMatchObject({ id: lost.id, name: "ａdmin (2)" });
  expect((await repeated.call("GET", "/api/web/sessions")).sessions).toHaveLength(1);
  await expect(follow(world, link, { ...body, clientId: crypto.randomUUID() })).rejects.toThrow("404");
  await repeated.call("DELETE", "/api/web/session");
  await expect(follow(world, link, body)).rejects.toThrow("404");
  expect(await members(world)).toHaveLength(2);
});

test("an admin's link is for one person, and makes a member an admin", async ({ open }) => {
  const world = await open();
  const [{ admin }, member] = [world, await world.join("Member", { role: "member" })];
  const invite = (body) => operatorOf(world).call("POST", "/api/admin/web/invites", body);
  await expect(invite({ uses: 2 })).rejects.toThrow("400 A link for an admin is for one person");
  const link = await invite({ workspaceName: "Another name" });
  expect(link).toMatchObject({ role: "admin", uses: 1, workspaceName: "main" });
  await follow(world, link, {}, member.headers);
  await expect(follow(world, link, { name: "Third" })).rejects.toThrow("404");
  expect(await members(world)).toMatchObject([{ role: "admin" }, { role: "admin" }]);

  const kept = await member.call("POST", `${member.workspace}/invites`, { role: "admin" });
  await setRole(world, member, "member");
  await expect(follow(world, kept, {}, member.headers)).rejects.toThrow("404");
  await expect(setRole(world, admin, "member")).rejects.toThrow("409 A workspace needs an admin");
  await expect(setRole({ admin: member }, member, "admin")).rejects.toThrow("403");
});

test("admins see and withdraw invites and keys", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const path = `${admin.workspace}/invites`;
  const [link, other] = [await admin.call("POST", path, {}), await world.join("Other", { workspaceId: "other" })];
  await admin.call("POST", "/api/web/sessions/links");
  const { token, userId } = await operatorOf(world).call("POST", "/api/admin/web/keys", { name: "Importer" });
  const key = world.as({ authorization: `Bearer ${token}` });
  expect((await members(world)).at(-1)).toMatchObject({ name: "Importer", isKey: true });
  await expect(key.call("GET", path)).rejects.toThrow("403");
  await expect(key.call("POST", "/api/web/sessions/links")).rejects.toThrow("409");
  await admin.call("DELETE", `${admin.workspace}/members/${userId}`);
  await expect(key.call("GET", "/api/web/session")).rejects.toThrow("401");

  await expect(other.call("DELETE", `${other.workspace}/invites/${link.id}`)).rejects.toThrow("404");
  expect(await admin.call("GET", path)).toMatchObject([{ id: link.id, role: "member", uses: 25, madeBy: "Admin" }]);
  await admin.call("DELETE", `${path}/${link.id}`);
  await expect(follow(world, link, { name: "Late" })).rejects.toThrow("404");
});

test("a new role counts at once, on an instance that had just checked the old one", async ({ open }) => {
  const world = await open({ agent: FOR_ADMINS });
  const second = await world.join("Second");
  const far = second.via(world.through(world.instance));
  await world.start();
  for (const role of ["admin", "member", "admin"]) {
    await setRole(world, second, role);
    await far.say("Hello");
    await world.idle();
    expect(offered(world).includes("refund")).toBe(role === "admin");
    expect((await far.entries()).at(-2).author.isAdmin).toBe(role === "admin" || undefined);
  }
});

test("a stream ends with the role that let it in", async ({ open }) => {
  const world = await open({ bot: { access: { deny: { roles: ["member"] } } } });
  const second = await world.join("Second");
  const tab = world.follow(second.via(world.through(world.instance)));
  await world.start();
  await until(() => tab.events.length);
  await setRole(world, second, "member");
  await world.admin.say("For admins");
  await until(() => tab.status === 403);
  expect(tab.entries()).toEqual([]);
});

async function scheduleTask(world, maker) {
  world.model.script = callThenReport(calls("schedule", { action: "task", when: "0 9 * * *", text: "Report" }));
  const { reply, channelId } = await maker.call("POST", "/api/chat", { message: "call", timeZone: "Europe/Berlin" });
  const { requestId } = reply.parts.find(({ type }) => type === "confirmation");
  const path = `${maker.workspace}/channels/${channelId}/requests/${requestId}`;
  await maker.call("POST", path, { clientId: "a", approve: true });
  await world.idle();
  world.model.script = {};
}

async function isOfferedWhenDue(world) {
  const before = world.model.calls.length;
  await fire(world);
  expect(world.model.calls).toHaveLength(before + 1);
  return offered(world).includes("refund");
}

test("a task runs with the role that its maker has when it is due", async ({ open }) => {
  const world = await open({ env: SCHEDULING, agent: FOR_ADMINS });
  const second = await world.join("Second");
  await scheduleTask(world, second);
  for (const role of ["member", "admin"]) {
    await setRole(world, second, role);
    expect(await isOfferedWhenDue(world)).toBe(role === "admin");
  }
});

test.for([true, false])("for an app's user, rolesOf says which that is (given: %s)", async (isGiven, { open }) => {
  const authenticate = ({ headers }) =>
    headers.has("x-user") ? { userId: "u", name: "U", workspaceId: "app", roles: ["admin"] } : null;
  const world = await open({
    env: SCHEDULING,
    agent: FOR_ADMINS,
    web: { authenticate, rolesOf: isGiven ? () => [] : undefined },
  });
  await scheduleTask(world, world.as({ "x-user": "u" }, "app"));
  expect(await isOfferedWhenDue(world)).toBe(!isGiven);
});
