import { sql } from "drizzle-orm";
import { describe, expect, onTestFinished } from "vitest";
import { createAlerter } from "../../lib/observe/alerts.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { PLATFORMS, test, until } from "../support/world.ts";
import { FORBIDDEN } from "./support.ts";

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
  const endPeriod = () =>
    world.rows(sql`update threadline.alerts set sent_at = sent_at - interval '15 minutes' where bot = ${world.id}`);
  return { world, platform, env, alerts, held, endPeriod };
}

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("failures on two instances without Redis make one alert, and the next counts the rest", async ({ start }) => {
    const { world, platform, alerts, held, endPeriod } = await alerting(start, name);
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

    await endPeriod();
    await world.emptyRedis();
    await world.ask(other.mention("Private words"));
    await until(() => alerts().length === 2);
    expect(alerts()[1]).toContain("3 more like it were held back");
    expect(alerts().join()).not.toContain("Private");
    expect(platform.botMessages(platform.channelId).some(({ pinged }) => pinged)).toBe(false);
  });

  test("an alert that fails harms no turn, raises no alert, and is counted in the next", async ({ start }) => {
    const { world, platform, alerts, held, endPeriod } = await alerting(start, name);
    platform.disturb(() => FORBIDDEN[name]);
    await world.ask(platform.dm("One"));
    await until(async () => (await held()) === 1);
    expect(world.logs.filter(({ message }) => message.startsWith("An alert could not"))).toHaveLength(1);
    expect(await world.statuses()).toEqual(["undeliverable"]);

    await endPeriod();
    platform.disturb(({ args }) => (args.channel === platform.dmChannelId ? FORBIDDEN[name] : undefined));
    await world.ask(platform.dm("Two"));
    await until(() => alerts().length);
    expect(alerts()).toEqual([expect.stringMatching(/^A reply could not be delivered[\s\S]*1 more like it was held/)]);
  });
});

test("kinds do not hold each other back, and Redis stands in for Postgres", async ({ start }) => {
  const { world, alerts } = await alerting(start, "discord");
  const { bot, services } = world.instance.runtime;
  const db = new Proxy({}, { get: () => () => JSON.parse("Postgres is down") });
  const settings = { adapter: "discord", target: { channelId: world.discord.channelId }, everyMinutes: 15 };
  const senders = [0, 1].map(() => createAlerter({ ...services, ...bot, stores: { db } }, settings));
  await Promise.all(senders.flatMap((send) => ["gateway", "budget", "gateway"].map((kind) => send(kind, kind))));
  expect(
    alerts()
      .map((text) => text.split("\n")[0])
      .sort(),
  ).toEqual(["budget", "gateway"]);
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
