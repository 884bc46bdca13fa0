import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { beforeAll, expect, onTestFailed, onTestFinished, test } from "vitest";
import { adminRequest, SCHEDULING } from "../schedules/support.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { migratedRealStores, openRealStores } from "../support/stores.ts";
import { calls, callThenReport } from "../support/tools.ts";
import { until } from "../support/world.ts";
import type { HostUnderTest } from "./support/host.ts";
import { meterStores } from "./support/vercel-meter.ts";

const WAIT_S = 40;
/** Vercel's wake-ups fall on multiples of their interval. */
const LATE_BY_MS = 10_000;

/** A Worker reports its own requests, as no meter can forward them in a process that has loaded wrangler. */
export function firesSchedules(host: HostUnderTest, { reportsRequests = false } = {}) {
  beforeAll(() => host.build());

  async function deployIdle(more = (_fakes) => ({})) {
    const fakes = await serveFakes();
    const stores = await migratedRealStores();
    const { env = stores, postgres, redis } = reportsRequests ? {} : await meterStores(stores);
    const quiet = { POLL_MS: "600000", WAKE_INTERVAL_SECONDS: "5", DISCORD_GATEWAY: "false" };
    const deployment = await host.deploy({ ...env, ...fakes.env, ...SCHEDULING, ...quiet, ...more(fakes) });
    onTestFailed(() => console.error(deployment.logs().slice(-5000)));
    onTestFinished(async () => {
      await deployment.stop();
      for (const server of [fakes, postgres, redis]) server?.close();
    });
    const queries = () =>
      postgres?.requests ??
      deployment.reported("subrequest").filter(({ url }) => url.startsWith(stores.NEON_FETCH_ENDPOINT));
    return { fakes, stores, deployment, queries };
  }

  test(`${host.name}: an idle bot fires schedules on time after a crash, and lets Postgres sleep until then`, async () => {
    const { fakes, deployment, queries } = await deployIdle();
    const { slack } = fakes;
    const shown = (text) => slack.messages().filter((message) => message.fromBot && message.text.endsWith(text));
    const admin = async (...request) => (await fetch(adminRequest(deployment.urls[0], ...request))).json();

    const to = { adapter: "slack", channelId: slack.channelId };
    await admin("POST", "/posts", { ...to, text: "At once" });
    await until(() => shown("At once").length);
    fakes.model.script = callThenReport(
      calls("schedule", { action: "remind", when: `in ${WAIT_S}s`, text: "By tool!" }),
    );
    await fakes.send(deployment.urls[0], slack.dm("call"));
    await until(() => fakes.model.calls.length === 2);
    await admin("POST", "/schedules", { ...to, text: "By route", when: `in ${WAIT_S}s` });
    const [first, second] = (await admin("GET", "/schedules")).schedules.map(({ nextAt }) => Date.parse(nextAt));
    await until(() => deployment.logs().split("The turn ended").length > 2);
    await deployment.kill();

    await sleep(first - 15_000 - Date.now());
    const { length } = queries();
    expect(length).toBeGreaterThan(0);
    await sleep(14_000);
    expect(queries()).toHaveLength(length);
    const reminders = () => shown("By tool!").filter(({ text }) => text === "By tool!");
    await until(() => reminders().length && shown("By route").length);
    await sleep(2500);
    const lateness = [reminders()[0].sentAt - first, shown("By route")[0].sentAt - second];
    for (const ms of lateness) expect(ms).toSatisfy(() => ms >= 0 && ms < LATE_BY_MS);
    expect([shown("At once"), reminders(), shown("By route")].map(({ length }) => length)).toEqual([1, 1, 1]);
    expect(await admin("POST", "/prune")).toMatchObject({ done: true });
    expect(await admin("GET", `/people/slack:${slack.userId}/export`)).toMatchObject({
      records: expect.arrayContaining([expect.objectContaining({ kind: "schedule", text: "By tool!" })]),
    });
    await until(async () => (await admin("DELETE", `/people/slack:${slack.userId}`, {})).done);
    expect(await admin("GET", `/people/slack:${slack.userId}/export`)).toMatchObject({ records: [] });
  });

  test(`${host.name}: an idle bot tells the alerts that it held back, and lets Postgres sleep until then`, async () => {
    const { fakes, stores, deployment, queries } = await deployIdle(({ slack }) => ({
      ALERT_CHANNEL: `slack:${slack.channelId}`,
      ALERT_EVERY_MINUTES: "1",
    }));
    const { slack } = fakes;
    const alerts = () => slack.botMessages(slack.channelId);
    fakes.model.script = { status: 401 };
    const fail = (user) => fakes.send(deployment.urls[0], slack.dm("Hi", { user }));
    await fail("U1");
    await until(() => alerts().length);
    // The shortest period is a minute.
    const { db, close } = await openRealStores(stores);
    await db.execute(sql`update threadline.alerts set sent_at = now() - interval '30 seconds'`).finally(close);
    await Promise.all(["U2", "U3"].map(fail));

    let last = { count: 0, at: 0 };
    let longestSleepMs = 0;
    await until(() => {
      if (queries().length > last.count) last = { count: queries().length, at: Date.now() };
      longestSleepMs = Math.max(longestSleepMs, Date.now() - last.at);
      return alerts().length > 1;
    }, 60_000);
    expect(longestSleepMs).toBeGreaterThan(8000);
    expect(alerts()[1].text).toContain("2 more alerts of failed turns");
  });
}
