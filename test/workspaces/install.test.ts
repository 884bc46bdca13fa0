import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { test } from "../support/world.ts";
import { ANSWER, approve, BOT, distributed, ENV } from "./support.ts";

const INSTALL = `${BOT}/api/slack/install`;

const expireAll = (world) =>
  world.rows(sql`update threadline.vault set expires_at = now() where bot = ${world.id} and expires_at is not null`);

test.for([
  [{ SLACK_CLIENT_SECRET: "" }, "SLACK_CLIENT_SECRET must be set together with SLACK_CLIENT_ID"],
  [{ SLACK_SIGNING_SECRET: "" }, "SLACK_SIGNING_SECRET must be set together"],
  [{ ENCRYPTION_KEY: "", PUBLIC_URL: "" }, "Set ENCRYPTION_KEY and PUBLIC_URL."],
  [{ ENCRYPTION_KEY: "short" }, "ENCRYPTION_KEY: must be at least 32"],
  [{ ENCRYPTION_KEY_FALLBACKS: `${"o".repeat(32)},short` }, "ENCRYPTION_KEY_FALLBACKS.1: must be at least 32"],
  [{ SLACK_INSTALLS: "yes" }, "SLACK_INSTALLS: must be invited or open"],
])("names what is set wrongly: %j", async ([env, message], { start }) => {
  await expect(distributed(start, { env })).rejects.toThrow(message);
});

test("with a bot token there is nothing to install", async ({ start }) => {
  const world = await start({ env: { ...ENV, SLACK_CLIENT_ID: "1", SLACK_CLIENT_SECRET: "left-over" } });
  expect((await world.post(new Request(INSTALL))).status).toBe(404);
  expect(await world.ask(world.slack.mention("Hi"))).toEqual([ANSWER]);
});

test("two workspaces install, and each is served with its own token, caches and rate limits", async ({ start }) => {
  const world = await distributed(start, { adapter: { approvers: ["SOPS"] } });
  const [one, two] = [await world.install(), await world.install(await world.slack.addWorkspace())];
  expect(await world.installed()).toHaveLength(2);
  expect(await world.installed()).toContainEqual({
    adapter: "slack",
    id: two.teamId,
    name: "Workspace1",
    isOrganisation: false,
    installedAt: expect.any(Number),
  });
  expect(await Promise.all([world.answers(one), world.answers(two)])).toEqual([[ANSWER], [ANSWER]]);
  for (const { calls } of [one, two]) expect(calls.filter(({ error }) => error)).toEqual([]);

  const { adapter } = world.instance.bot.platforms.get("slack");
  one.say("Hi", { user: "U2", roles: ["SOPS"] });
  const isInOps = ({ teamId }) => adapter.directory.isInGroup({ userId: "U2" }, ["SOPS"], teamId);
  expect([await isInOps(one), await isInOps(two)]).toEqual([true, false]);
  one.disturb(() => ({ retryAfterMs: 60_000 }));
  await expect(adapter.directory.userName("U3", one.teamId)).rejects.toThrow("rate limited");
  expect(await adapter.directory.userName("U3", two.teamId)).toBe("Teammate U3");

  const sent = two.mention("Hi");
  expect(await adapter.history.inspect(two.linkTo(sent))).toMatchObject({
    workspaceId: two.teamId,
    message: { id: sent.id },
  });
  const elsewhere = two.linkTo(sent).replace("workspace1", "other");
  expect((await adapter.history.inspect(elsewhere)).why).toContain("other.slack.com has not installed the app");
  await expect(adapter.directory.address({ channelId: two.channelId })).rejects.toThrow("which Slack workspace");
  await expect(adapter.directory.address({ channelId: two.channelId, workspaceId: "TNONE" })).rejects.toThrow(
    "not installed",
  );
});

test("neither the database nor the log holds a token or a link's secret", async ({ start }) => {
  const world = await distributed(start);
  world.slack.declareRotation();
  await world.answers(await world.install());
  const secret = new URL(await world.invite()).searchParams.get("invite");
  const entries = await world.vault.list("");
  const seen = JSON.stringify([entries, entries.map(({ value }) => atob(value.split(".").at(-1))), world.logs]);
  expect(entries).toHaveLength(2);
  expect(seen).not.toMatch(new RegExp(`xox[be]-|${secret}|${world.env.SLACK_CLIENT_SECRET}`));
});

test("the access policy refuses outsiders and a denied group, each by its own workspace's word", async ({ start }) => {
  const world = await distributed(start, { bot: { access: { deny: { roles: ["SBANNED"] } } } });
  const [one, two] = [await world.install(), await world.install(await world.slack.addWorkspace())];
  two.declareOutsider("UOUT");
  await world.ask(two.mention("Hi", { user: "UOUT" }));
  await world.ask(one.mention("Hi", { user: "U2", roles: ["SBANNED"] }));
  expect(world.model.calls).toEqual([]);
  const sent = two.mention("Hi", { user: "U2" });
  await world.ask(sent);
  expect(two.botMessages(sent)).toMatchObject([{ text: ANSWER }]);
});

test("an organisation installs once for all its workspaces", async ({ start }) => {
  const world = await distributed(start);
  const { slack } = world;
  const id = slack.declareGrid({ orgWide: true });
  await world.install();
  await world.install(await slack.addWorkspace());
  expect(await world.installed()).toContainEqual(expect.objectContaining({ id, isOrganisation: true }));
  const mention = slack.mention("Hi", { workspace: "TOTHER", channel: "COTHER" });
  for (const sent of [slack.mention("Hi"), mention, slack.command("Hi")])
    expect(await world.ask(sent)).toEqual([ANSWER]);
  const { adapter } = world.instance.bot.platforms.get("slack");
  expect(await adapter.history.inspect(slack.linkTo(mention))).toMatchObject({
    workspaceId: id,
    message: { id: mention.id },
  });
  await world.send(slack.uninstall());
  expect(await world.installed()).toHaveLength(1);
});

describe("who may install", () => {
  test("by default only someone with a link, once, and in time", async ({ start }) => {
    const world = await distributed(start);
    for (const link of [INSTALL, `${INSTALL}?invite=guess`]) expect((await world.visit(link)).status).toBe(403);
    expect(await world.vault.list("")).toEqual([]);

    const link = await world.invite();
    const workspaces = [world.slack, await world.slack.addWorkspace()];
    const browsers = await Promise.all(workspaces.map((each) => approve(world.visit, link, each)));
    const statuses = await Promise.all(browsers.map(async ({ finish }) => (await finish()).status));
    expect(statuses.sort()).toEqual([200, 403]);
    expect(await world.installed()).toHaveLength(1);
    expect((await world.visit(link)).status).toBe(403);

    const late = await world.invite({ days: 1 });
    await expireAll(world);
    expect((await world.visit(late)).status).toBe(403);
    for (const body of [{ days: 0 }, { days: 91 }, { uses: 2 }])
      expect((await world.admin("POST", "/workspaces/invites", body)).status).toBe(400);
  });

  test("anyone, once the operator has opened installs", async ({ start }) => {
    const world = await distributed(start, { env: { SLACK_INSTALLS: "open" } });
    const { finish } = await approve(world.visit, INSTALL, world.slack);
    expect(await (await finish()).text()).toContain("Installed in Workspace");
    expect(await world.answers(world.slack)).toEqual([ANSWER]);
  });

  test("a workspace that has not installed it costs no model call, and is served as soon as it has", async ({
    start,
  }) => {
    const world = await distributed(start);
    const first = world.instance;
    expect(await world.send(world.slack.mention("Hi"))).toEqual([200, 200]);
    await world.send(world.slack.command("Hi"));
    expect(world.slack.whispers(world.slack.userId)).toEqual([expect.stringContaining("install link")]);
    expect([world.model.calls, await world.statuses()]).toEqual([[], []]);
    await world.start();
    await world.install();
    expect(await world.answers(world.slack, { to: first })).toEqual([ANSWER]);
  });
});

describe("the state", () => {
  test("works once, in time, and only in the browser that began", async ({ start }) => {
    const world = await distributed(start, { env: { SLACK_INSTALLS: "open" } });
    const begin = () => approve(world.visit, INSTALL, world.slack);
    const [mine, theirs] = [await begin(), await begin()];
    expect(mine.response.headers.get("set-cookie")).toMatch(
      /^__Host-oauth-\w{12}=\w{64}; Max-Age=600; Path=\/; HttpOnly; Secure; SameSite=Lax$/,
    );
    const forged = { cookie: `${mine.headers.cookie.split("=")[0]}=${theirs.headers.cookie.split("=")[1]}` };
    for (const headers of [{}, theirs.headers, forged])
      expect((await world.visit(mine.callback, { headers })).status).toBe(400);
    expect((await world.visit(mine.callback.replace(/&state=.*/, ""), { headers: mine.headers })).status).toBe(400);
    expect(world.slack.calls.filter(({ name }) => name === "oauth.v2.access")).toEqual([]);

    await world.start();
    expect([(await mine.finish()).status, (await mine.finish()).status]).toEqual([200, 400]);
    await expireAll(world);
    expect((await theirs.finish()).status).toBe(400);
  });

  test("a link outlives a cancelled install and a failed one", async ({ start }) => {
    const world = await distributed(start);
    const link = await world.invite();
    const { callback, headers } = await approve(world.visit, link, world.slack);
    const cancelled = await world.visit(callback.replace(/code=\w+/, "error=<b>access_denied"), { headers });
    expect([cancelled.status, await cancelled.text()]).toEqual([400, expect.not.stringContaining("<b>")]);
    world.slack.disturb(() => ({ status: 500 }));
    expect((await (await approve(world.visit, link, world.slack)).finish()).status).toBe(502);
    world.slack.disturb();
    expect((await (await approve(world.visit, link, world.slack)).finish()).status).toBe(200);
  });
});

describe("an uninstall", () => {
  test("deletes the token, whichever of its two events comes first", async ({ start }) => {
    const world = await distributed(start);
    const other = await world.install(await world.slack.addWorkspace());
    for (const order of ["reverse", "slice"]) {
      await world.answers(await world.install());
      for (const sent of [world.slack.revokeTokens("bot"), world.slack.uninstall()][order]()) {
        expect(await world.send(sent)).toEqual([200]);
        expect((await world.installed()).map(({ id }) => id)).toEqual([other.teamId]);
      }
      expect(await world.answers(world.slack)).toEqual([]);
    }
    expect(world.model.calls).toHaveLength(2);
  });

  test("changes nothing when it comes after a new install, or names only a person's token", async ({ start }) => {
    const world = await distributed(start);
    const { slack } = world;
    const warm = world.instance;
    await world.answers(await world.install());
    const late = [slack.uninstall(), slack.revokeTokens("bot")];
    await world.start();
    await world.install();
    for (const sent of [...late, slack.revokeTokens("oauth")])
      expect(await world.send(sent, { retry: 3, to: warm })).toEqual([200]);
    expect(await world.answers(slack, { to: warm })).toEqual([ANSWER]);
  });

  test("has the workspace's conversations erased a month later, and no other's", async ({ start }) => {
    const world = await distributed(start);
    const [gone, back] = [await world.install(), await world.install(await world.slack.addWorkspace())];
    for (const workspace of [gone, back]) {
      await world.answers(workspace);
      await world.send(workspace.uninstall());
    }
    await world.install(back);
    await world.rows(
      sql`update threadline.erasures set created_at = now() - interval '31 days' where bot = ${world.id}`,
    );
    expect((await world.admin("POST", "/prune")).status).toBe(200);
    const left = await world.rows(sql`select id from threadline.conversations where id like ${`${world.id}/%`}`);
    expect(left).toEqual([{ id: expect.stringContaining(back.teamId) }]);
  });

  test("is left to Slack's retry while Slack cannot confirm it", async ({ start }) => {
    const world = await distributed(start);
    const sent = (await world.install()).uninstall();
    world.slack.disturb(() => ({ status: 503 }));
    expect([await world.send(sent), (await world.installed()).length]).toEqual([[503], 1]);
    world.slack.disturb();
    expect([await world.send(sent, { retry: 1 }), (await world.installed()).length]).toEqual([[200], 0]);
  });

  test("can come from the operator", async ({ start }) => {
    const world = await distributed(start);
    const { teamId, calls, disturb } = await world.install();
    const remove = async (id) => (await world.admin("DELETE", `/workspaces/${id}`)).status;
    disturb(() => ({ status: 503 }));
    expect([await remove(teamId), (await world.installed()).length]).toEqual([502, 1]);
    disturb();
    expect([await remove(teamId), await remove(teamId), await remove("%00")]).toEqual([200, 404, 404]);
    expect(calls.at(-1)).toEqual({ name: "apps.uninstall", args: expect.anything() });
  });
});
