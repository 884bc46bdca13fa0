import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { PLATFORMS, pausing, test, until, words } from "../support/world.ts";

const down = (wanted) => (store) => (store === wanted ? "down" : undefined);

function lostOnce(wanted) {
  let isLost = false;
  return (_, method) => {
    if (method !== wanted || isLost) return undefined;
    isLost = true;
    return "lost";
  };
}

describe.concurrent("stores and redelivery", () => {
  test.for(PLATFORMS)("%s: copies sent to two instances at once get one answer", async (name, { start }) => {
    const world = await start();
    await world.start();
    const all = Array.from({ length: 8 }, () => world[name].mention("Hi"));
    await Promise.all(all.flatMap((sent) => world.instances.map((to) => world.send(sent, { to }))));
    await world.idle();
    expect(all.map((sent) => world.texts(sent).length)).toEqual(Array(8).fill(1));
    expect(world.model.calls).toHaveLength(8);
  });

  test("a retry ends at Redis's mark, and at the unique key once that is gone", async ({ start }) => {
    const world = await start();
    world.model.script = { firstChunkMs: 200 };
    const sent = world.slack.dm("Hi");
    await world.ask(sent);
    const accepts = async () => {
      const { storeCalls } = await world.start();
      expect(await world.ask(sent, { retry: 1 })).toHaveLength(1);
      return storeCalls.filter((call) => call === "postgres.accept").length;
    };
    expect(await accepts()).toBe(0);
    await world.emptyRedis();
    expect(await accepts()).toBe(1);
  });

  test.for([
    ["is emptied", (world) => world.emptyRedis()],
    ["is down for both", (world) => world.instances.map((each) => each.disturbStores(down("redis")))],
    ["is down for the owner alone", (world) => world.instances[0].disturbStores(down("redis"))],
  ])("a long turn keeps its owner while Redis %s", async ([, disturb], { start }) => {
    const world = await start();
    const { script, go } = pausing(words(40));
    world.model.script = script;
    const sent = world.slack.mention("Hi");
    await world.send(sent);
    await until(() => world.texts(sent).length);
    await world.start();
    await disturb(world);
    await sleep(9000);
    go();
    await world.idle();
    expect(world.texts(sent)).toEqual([words(40)]);
    expect(world.model.calls).toHaveLength(1);
  });

  test("with Postgres down, a running answer is finished and a new message is refused", async ({ start }) => {
    const world = await start();
    const { script, go } = pausing(words(40));
    world.model.script = script;
    const [running, refused] = [world.slack.mention("One"), world.slack.dm("Two")];
    await world.send(running);
    world.instance.disturbStores(down("postgres"));
    go();
    expect(await world.send(refused)).toEqual([503]);
    expect((await world.instance.app.request("/api/health")).status).toBe(503);
    await until(() => world.texts(running)[0] === words(40));

    world.instance.disturbStores();
    expect(await world.ask(refused, { retry: 1 })).toHaveLength(1);
    expect(await world.statuses()).toEqual(["answered", "answered"]);
    expect((await world.instance.app.request("/api/health")).status).toBe(200);
  });

  test("after Slack's last retry the person is told once, and bystanders are not", async ({ start }) => {
    const world = await start();
    const { slack } = world;
    const followed = slack.mention("Earlier");
    await world.ask(followed);
    world.instance.disturbStores(down("postgres"));
    const [mention, chatter] = [slack.mention("Hi"), slack.reply(slack.say("Lunch?"), "Yes")];
    for (const sent of [chatter, mention, slack.reply(followed, "More")]) await world.send(sent, { retry: 3 });
    await world.instance.stop(10_000);
    const told = expect.stringContaining("could not save your message");
    expect([mention, followed, chatter].map(world.texts)).toEqual([[told], [expect.any(String), told], []]);
  });

  test.for(PLATFORMS)("%s: a command that cannot be stored is told so in its response", async (name, { start }) => {
    const world = await start();
    world.instance.disturbStores(down("postgres"));
    const [request] = await world[name].command("Hi").webhooks();
    const response = await world.post(request);
    expect(response.status).toBe(200);
    const reference = (await response.text()).match(/could not save.*Reference: (\w+)/)[1];
    expect(world.logs).toContainEqual(expect.objectContaining({ level: "error", reference }));
  });

  test.for(["accept", "finish"])("a lost response to %s costs no takeover", async (method, { start }) => {
    const world = await start();
    world.instance.disturbStores(lostOnce(method));
    world.model.script = (_, index) => ({ text: `Answer ${index}`, firstChunkMs: index ? 0 : 500 });
    await world.send(world.slack.dm("One"));
    expect(await world.ask(world.slack.dm("Two"))).toEqual(["Answer 0", "Answer 1"]);
    expect(world.instance.storeCalls).not.toContain("postgres.takeOver");
  });

  test("a long rate limit puts delivery off, holding no process and no second model call", async ({ start }) => {
    const world = await start({ adapter: { streaming: false } });
    world.slack.disturb(() => ({ retryAfterMs: 600_000 }));
    const sent = world.slack.dm("Hi");
    await world.send(sent);
    const bot = world.instance.bot;
    await until(() => world.logs.some(({ message }) => message === "Delivery is put off") && !bot.turns.countRunning());
    const [lane] = await bot.store.openLanes(1);
    expect(lane.dueInMs).toBeGreaterThan(590_000);

    // As if the ten minutes had passed.
    expect(await world.rows(sql`delete from threadline.rate_limits returning *`)).not.toEqual([]);
    await bot.store.save(lane, { releaseMs: 0 });
    world.slack.disturb();
    await world.start();
    await world.idle();
    expect(world.texts(sent)).toHaveLength(1);
    expect(world.model.calls).toHaveLength(1);
  });
});
