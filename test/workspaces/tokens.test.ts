import { sql } from "drizzle-orm";
import { afterEach, expect, test, vi } from "vitest";
import { slack as slackAdapter } from "../../adapters/slack/index.ts";
import { needsOf } from "../../lib/config/platforms.ts";
import { createVault } from "../../lib/store/vault.ts";
import { createLog } from "../../lib/support/log.ts";
import { createFakeSlack } from "../../testing/slack/index.ts";
import { sharedStores } from "../support/stores.ts";
import { approve, ENV } from "./support.ts";

const HOUR_MS = 3_600_000;

afterEach(() => vi.useRealTimers());

const pass = (ms) => vi.setSystemTime(Date.now() + ms);

/** Instances of the adapter alone, on one real vault and with no Redis at all, in a workspace whose tokens rotate. */
async function deploy(env = {}) {
  const slack = await createFakeSlack({ origin: "http://127.0.0.1:1/slack" });
  slack.declareRotation();
  const { db } = await sharedStores();
  const id = crypto.randomUUID();
  const vault = createVault(db, id);
  const changes = [];

  async function start(entry = {}) {
    const self = { vaultCalls: [], fails: (_method, _name) => false };
    const watched = Object.entries(vault).map(([method, call]) => [
      method,
      async (...args) => {
        self.vaultCalls.push(method);
        if (self.fails(method, args[0])) throw new Error("Postgres is down");
        return call(...args);
      },
    ]);
    const adapter = await slackAdapter().create({
      name: "slack",
      admits: { autoRespond: [], bots: [], reactions: false },
      needs: needsOf({ channels: { adapters: { slack: { adapter: {}, ...entry } } } }, "slack", {}),
      env: { ...slack.oauthEnv, ...ENV, ...env },
      fetch: (url, init) => slack.fetch(new Request(url, init)),
      log: createLog("silent", {}, () => {}),
      vault: Object.fromEntries(watched),
      onInstallation: async (...change) => void changes.push(change),
    });
    return Object.assign(self, {
      adapter,
      /** Needs a token that works. */
      call: () => adapter.directory.userName(`U${crypto.randomUUID().slice(0, 8)}`, slack.teamId),
      async receive(sent) {
        const [request] = await sent.webhooks();
        return adapter.receive({ headers: request.headers, body: await request.text() });
      },
    });
  }

  const first = await start();
  const visit = (url, init) => first.adapter.routes.handle(new Request(url, init));
  const install = async () =>
    (await approve(visit, await first.adapter.account.installations.invite(HOUR_MS), slack)).finish();
  await install();
  return {
    slack,
    start,
    install,
    changes,
    refreshes: () => slack.calls.filter(({ args }) => args.grant_type === "refresh_token").length,
    problem: async (instance = first) => (await instance.adapter.account.installations.list())[0].problem,
    lapseLease: () =>
      db.execute(sql`update threadline.vault set expires_at = now() where bot = ${id} and name like '%:refresh:%'`),
  };
}

test("a warm instance reads no store, and a cold one reads it once", async () => {
  const { slack, start } = await deploy();
  const instance = await start();
  const sent = slack.mention("Hi");
  const [{ message }] = await Promise.all([instance.receive(sent), instance.receive(sent)]);
  await instance.adapter.lifecycle.open(message.place);
  await instance.receive(slack.command("Hi"));
  await instance.call();
  expect(instance.vaultCalls).toEqual(["get"]);
});

test("where installs are open, even a cold instance leaves the look-up until the model is at work", async () => {
  const { slack, start } = await deploy({ SLACK_INSTALLS: "open" });
  const instance = await start();
  const { message } = await instance.receive(slack.mention("Hi"));
  expect(instance.vaultCalls).toEqual([]);
  await instance.adapter.lifecycle.open(message.place);
  expect(instance.vaultCalls).toEqual(["get"]);
});

test.for([
  ["is nearly over", () => pass(11 * HOUR_MS)],
  ["is over", (slack) => [pass(13 * HOUR_MS), slack.expireTokens()]],
  ["is over sooner than Slack said", (slack) => slack.expireTokens()],
])("when a token's time %s, one of many callers on four instances refreshes it", async ([, age]) => {
  const { slack, start, refreshes } = await deploy();
  const instances = await Promise.all([start(), start(), start(), start()]);
  await Promise.all(instances.slice(0, 2).map(({ call }) => call()));
  for (const round of [1, 2]) {
    age(slack);
    await Promise.all(instances.flatMap(({ call }) => [call(), call(), call()]));
    expect(refreshes()).toBe(round);
    slack.endRefreshGrace();
    pass(60_000);
  }
});

test("a refresh whose response is lost is asked for again", async () => {
  const { slack, start, refreshes } = await deploy();
  const { call } = await start();
  slack.expireTokens();
  slack.disturb(({ args }) => (args.refresh_token && refreshes() < 3 ? { drop: "response" } : undefined));
  await call();
  slack.endRefreshGrace();
  slack.expireTokens();
  await (await start()).call();
  expect(refreshes()).toBe(4);
});

test("a token that still works is used through an outage, without a flood of refreshes", async () => {
  const { slack, start, refreshes, problem } = await deploy();
  const { call } = await start();
  pass(11 * HOUR_MS);
  slack.disturb(({ args }) => (args.refresh_token ? { error: "bad_client_secret" } : undefined));
  for (let count = 0; count < 5; count++) await call();
  expect([refreshes(), await problem()]).toEqual([1, undefined]);
  slack.disturb();
  pass(60_000);
  await call();
  expect(refreshes()).toBe(2);
});

test("no refresh token is spent while Postgres is down, and a new one is kept until it can be stored", async () => {
  const { slack, start, refreshes, lapseLease } = await deploy();
  const instance = await start();
  await instance.call();
  pass(11 * HOUR_MS);
  instance.fails = () => true;
  await instance.call();
  expect(refreshes()).toBe(0);

  pass(60_000);
  instance.fails = () => refreshes() > 0;
  await instance.call();
  slack.endRefreshGrace();
  instance.fails = () => false;
  await instance.call();
  await lapseLease();
  slack.expireTokens();
  await (await start()).call();
  expect(refreshes()).toBe(2);
});

test("the lease of an instance that died is taken over", async () => {
  const { slack, start, refreshes, lapseLease } = await deploy();
  const [dying, next] = [await start(), await start()];
  slack.expireTokens();
  dying.fails = () => dying.vaultCalls.slice(0, -1).includes("swap");
  await expect(dying.call()).rejects.toThrow("Postgres is down");
  const waiting = next.call();
  await vi.waitUntil(() => next.vaultCalls.filter((method) => method === "swap").length > 1, { timeout: 10_000 });
  expect(refreshes()).toBe(0);
  await lapseLease();
  await waiting;
  expect(refreshes()).toBe(1);
});

test("a refresh token that is lost for good is reported, tried no more, and mended by an install", async () => {
  const { slack, start, refreshes, problem, install } = await deploy();
  const { call } = await start();
  pass(11 * HOUR_MS);
  slack.disturb(({ args }) => (args.refresh_token ? { error: "invalid_refresh_token" } : undefined));
  await call();
  expect(await problem()).toContain("must install the app again");
  slack.expireTokens();
  await expect(call()).rejects.toMatchObject({ trouble: { kind: "forbidden" } });
  await install();
  await call();
  expect([refreshes(), await problem()]).toEqual([1, undefined]);
});

test("a refresh that is overtaken by an uninstall does not bring the token back", async () => {
  const { slack, start, refreshes } = await deploy();
  const [slow, other] = [await start(), await start()];
  await other.call();
  pass(11 * HOUR_MS);
  slow.fails = () => refreshes() > 0;
  await slow.call();
  vi.useRealTimers();
  await other.adapter.account.installations.remove(slack.teamId);
  slow.fails = () => false;
  await expect(slow.call()).rejects.toThrow("not installed");
  expect(await other.adapter.account.installations.list()).toEqual([]);
});

test("a file is fetched with the token that replaced this instance's, and a missing scope costs no refresh", async () => {
  const { slack, start, install, refreshes } = await deploy();
  const instance = await start();
  const { message } = await instance.receive(
    slack.dm("Look", { files: [{ name: "a.txt", mimeType: "text/plain", data: "Hello" }] }),
  );
  const download = () =>
    instance.adapter.files.download(message, message.attachments[0], message.id, new AbortController().signal);
  slack.uninstall();
  await install();
  expect(await (await download()).text()).toBe("Hello");
  slack.grantScopes([]);
  await expect(download()).rejects.toThrow("lack the permission");
  expect(refreshes()).toBe(0);
});

test("an install asks for the scopes that are needed, and one that lacks a newer need is named", async () => {
  const { start, problem } = await deploy();
  expect(await problem()).toBeUndefined();
  expect(await problem(await start({ sharedChannels: ["C1"] }))).toContain("not granted im:read");
});

test("the bot is told of installs and of confirmed uninstalls, but not of a revoked token or a late event", async () => {
  const { slack, start, install, changes } = await deploy();
  const { receive } = await start();
  await receive(slack.revokeTokens("bot"));
  expect(changes).toEqual([[slack.teamId, true]]);
  const uninstall = slack.uninstall();
  await receive(uninstall);
  await install();
  await receive(uninstall);
  expect(changes.map(([, isInstalled]) => isInstalled)).toEqual([true, false, true]);
});
