import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished } from "vitest";
import { createAlerter } from "../../lib/operate/alerts.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { PLATFORMS, test, until } from "../support/world.ts";
import { FORBIDDEN } from "./support.ts";

const endPeriodIn = (world) =>
  world.rows(sql`update threadline.alerts set sent_at = sent_at - interval '15 minutes' where bot = ${world.id}`);

/** Its alerts go to the usual channel of `name`, where nothing else is written. */
async function alerting(start, name, more = {}) {
  const env = { ...more };
  const world = await start({ env });
  await world.instance.stop(0);
  const platform = world[name];
  env.ALERT_CHANNEL = `${name}:${platform.channelId}`;
  await world.start();
  const alerts = () => platform.botMessages(platform.channelId).map(({ text }) => text);
  const held = async () =>
    (await world.rows(sql`select sum(held)::int held from threadline.alerts where bot = ${world.id}`))[0].held;
  const endPeriod = () => endPeriodIn(world);
  /** Wakes the bot as a host would, and returns the wake-ups that it asks for. */
  async function wakeUp(bot = world.instance.bot) {
    const asked = [];
    await bot.alerts.tellHeld({ wakeIn: (ms) => void asked.push(ms) });
    return asked;
  }
  return { world, platform, env, alerts, held, endPeriod, wakeUp };
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("failures on two instances without Redis make one alert, and the period's end one more", async ({ start }) => {
    const { world, platform, alerts, held, endPeriod, wakeUp } = await alerting(start, name);
    const instances = [world.instance, await world.start()];
    for (const each of instances) each.disturbStores((store) => (store === "redis" ? "down" : undefined));
    await world.emptyRedis();
    world.model.script = { status: 401 };
    const other = name === "slack" ? world.discord : world.slack;
    await Promise.all([0, 1, 0, 1].map((at) => world.send(other.mention("Private words"), { to: instances[at] })));
    await until(async () => (await held()) === 3 && alerts().length);
    const references = world.logs.filter(({ status }) => status === "failed").map(({ reference }) => reference);
    expect(alerts()).toEqual([expect.stringMatching(/^A turn failed in .*HTTP 401/)]);
    expect(references).toContain(alerts()[0].match(/Reference: (\w+)/)[1]);

    expect(await wakeUp()).toEqual([expect.toSatisfy((ms) => ms > 13 * 60_000 && ms <= 15 * 60_000)]);
    await endPeriod();
    await Promise.all(instances.map(({ bot }) => wakeUp(bot)));
    await until(() => alerts().length > 1);
    expect(alerts().slice(1)).toEqual([expect.stringContaining("3 more alerts of failed turns were held back")]);
    expect(await wakeUp()).toEqual([]);
    expect(alerts().join()).not.toContain("Private");
    expect(platform.botMessages(platform.channelId).some(({ pinged }) => pinged)).toBe(false);
  });

  test("an alert that fails harms no turn, raises no alert, and is told at the period's end", async ({ start }) => {
    const { world, platform, alerts, held, endPeriod, wakeUp } = await alerting(start, name);
    platform.disturb(() => FORBIDDEN[name]);
    await world.ask(platform.dm("One"));
    await until(async () => (await held()) === 1);
    expect(world.logs.filter(({ message }) => message.startsWith("An alert could not"))).toHaveLength(1);
    expect(await world.statuses()).toEqual(["undeliverable"]);

    platform.disturb(() => undefined);
    await endPeriod();
    await wakeUp();
    await until(() => alerts().length);
    expect(alerts()).toEqual([expect.stringMatching(/^1 more alert of undeliverable replies was held back/)]);
  });
});

/** Alerters that no host wakes, as the bot's own has no channel. */
async function unhosted(start) {
  const world = await start();
  const { bot } = world.instance;
  const { discord } = world;
  const faults = { postgres: false };
  const db = new Proxy(world.stores.db, {
    get: (real, name) => (faults.postgres ? () => JSON.parse("Postgres is down") : real[name]),
  });
  const settings = { adapter: "discord", target: { channelId: discord.channelId }, everyMinutes: 15 };
  const wakeUps = [];
  return {
    ...{ discord, faults, wakeUps },
    host: { wakeIn: (ms) => void wakeUps.push(ms) },
    alerter: () => createAlerter({ ...bot, db }, settings),
    alerts: () => discord.botMessages(discord.channelId).map(({ text }) => text),
    endPeriod: () => endPeriodIn(world),
  };
}

test("kinds do not hold each other back, Redis stands in for Postgres, and the count is told once that is back", async ({
  start,
}) => {
  const { faults, host, alerter, alerts, endPeriod } = await unhosted(start);
  const senders = [alerter(), alerter()];
  faults.postgres = true;
  for (const kind of ["gateway", "budget", "gateway"])
    await Promise.all(senders.map(({ send }) => send(kind, kind, host)));
  expect(
    alerts()
      .map((text) => text.split("\n")[0])
      .sort(),
  ).toEqual(["budget", "gateway"]);

  await senders[0].tellHeld(host);
  faults.postgres = false;
  for (const { tellHeld } of senders) await tellHeld(host);
  await endPeriod();
  await senders[0].tellHeld(host);
  expect(alerts().slice(2).sort()).toEqual([
    expect.stringMatching(/^1 more alert of spent budgets/),
    expect.stringMatching(/^3 more alerts of gateway faults/),
  ]);
});

test("where each conversation has its own alarm, a count that one of them held in an outage is told", async ({
  start,
}) => {
  const { faults, alerter, alerts, endPeriod } = await unhosted(start);
  const alerters = { chat: alerter(), alerts: alerter() };
  const alarms = new Set();
  const hostOf = (own) => ({ wakeIn: (_ms, name = own) => void alarms.add(name) });
  async function ring(name) {
    if (alarms.delete(name)) await alerters[name].tellHeld(hostOf(name), name);
  }

  await alerters.chat.send("failed", "One", hostOf("chat"));
  faults.postgres = true;
  await alerters.chat.send("failed", "Two", hostOf("chat"));
  faults.postgres = false;
  await ring("alerts");
  // The conversation's own alarm, for the turn that the outage left open.
  alarms.add("chat");
  for (const name of ["chat", "alerts"]) await ring(name);
  await endPeriod();
  for (const name of ["chat", "alerts"]) await ring(name);

  expect(alerts()).toEqual([expect.stringMatching(/^One/), expect.stringMatching(/^1 more alert of failed turns/)]);
  expect(alarms).toEqual(new Set());
});

test("an alert that comes before the wake-up carries the count, which is not told again", async ({ start }) => {
  const { host, alerter, alerts, endPeriod, wakeUps } = await unhosted(start);
  const { send, tellHeld } = alerter();
  for (const text of ["One", "Two", "Three"]) await send("failed", text, host);
  await endPeriod();
  await send("failed", "Four", host);
  await tellHeld(host);
  expect(alerts()).toEqual([expect.stringMatching(/^One/), expect.stringMatching(/^Four\n2 more like it were held/)]);
  expect(wakeUps).toHaveLength(2);
});

test.for([
  ["is down", { status: 503 }, 1],
  ["stays closed", FORBIDDEN.discord, 0],
])("the count for a channel that %s", async ([, fault, furtherWakeUps], { start }) => {
  const { discord, host, alerter, endPeriod, wakeUps } = await unhosted(start);
  const { send, tellHeld } = alerter();
  discord.disturb(() => fault);
  await send("failed", "One", host);
  await endPeriod();
  await tellHeld(host);
  expect(wakeUps).toHaveLength(1 + furtherWakeUps);
});

test("a gateway fault is told, and not again by the next listener", async ({ start }) => {
  const { world, env, alerts, endPeriod } = await alerting(start, "discord", { POLL_MS: "100" });
  const server = await serveGateway(world.discord);
  onTestFinished(server.close);
  world.discord.gateway.allowMessageContent(false);
  env.DISCORD_GATEWAY = "true";
  const reports = () => world.logs.filter(({ message }) => message.includes("Message Content intent")).length;
  await world.start();
  await until(() => alerts().length);
  expect(alerts()).toEqual([expect.stringMatching(/^The Discord gateway has a fault.*Message Content/)]);
  await world.instance.stop(0);
  await endPeriod();
  const before = reports();
  await world.start();
  await until(() => reports() > before);
  await world.instance.stop(1000);
  expect(alerts()).toHaveLength(1);
});

test("a spent budget is told, where and as often as the options say", async ({ start }) => {
  const world = await start({ env: { USER_MESSAGES_PER_DAY: "1", ALERT_CHANNEL: "slack:CELSEWHERE" } });
  const { discord } = world;
  await world.start({ alerts: { channel: `discord:${discord.channelId}`, everyMinutes: 60 } });
  for (const text of ["One", "Two"]) await world.ask(world.slack.dm(text));
  const [{ text }] = await until(
    () => discord.botMessages(discord.channelId).length && discord.botMessages(discord.channelId),
  );
  expect(text).toMatch(/USER_MESSAGES_PER_DAY[\s\S]*held back for 60 min/);
});

test.for([
  [{ ALERT_CHANNEL: "#ops" }, "ALERT_CHANNEL: must be adapter:channelId"],
  [{ ALERT_CHANNEL: "teams:C1" }, 'no adapter called "teams"'],
  [{ ALERT_EVERY_MINUTES: "0" }, "ALERT_EVERY_MINUTES: must be"],
  [{ CONSOLE_SHOW_DMS: "perhaps" }, "CONSOLE_SHOW_DMS: must be true or false"],
])("%o stops the start", async ([env, message], { start }) => {
  await expect(start({ env })).rejects.toThrow(message);
});
