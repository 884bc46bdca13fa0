import { sql } from "drizzle-orm";
import { describe, expect } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { ends, holdsOf, modelOf, says, used, usedOf } from "../policy/support.ts";
import { FAST_WRITER, PLATFORMS, test, until, words } from "../support/world.ts";

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const countOf = async (world, status) => (await world.statuses()).filter((each) => each === status).length;

/** Writes all that it may, up to `tokens`, and adds up what a provider would bill. */
function billing(tokens) {
  const model = modelOf("m", async ({ maxOutputTokens = tokens }) => {
    const output = Math.min(tokens, maxOutputTokens);
    model.billed += 100 + output;
    await sleep(30);
    return [says("An answer."), ends(100, output)];
  });
  return Object.assign(model, { billed: 0 });
}

async function onTwoInstances(world, all) {
  await world.start();
  await Promise.all(all.map((sent, index) => world.send(sent, { to: world.instances[index % 2] })));
  await world.idle(60_000);
}

test("fifty parallel turns on two instances stay within a budget, and use it", async ({ start }) => {
  const model = billing(3000);
  const world = await start({ env: { ...FAST_WRITER, USER_TOKENS_PER_DAY: "40000" }, agent: { model } });
  await onTwoInstances(
    world,
    times(50, () => world.slack.mention("Hi")),
  );
  expect(model.billed).toSatisfy((tokens) => tokens <= 40_000 && tokens > 39_000);
  expect([await usedOf(world, "user/tokens"), await holdsOf(world)]).toEqual([model.billed, []]);
  expect([await countOf(world, "answered"), await countOf(world, "refused")]).toEqual([13, 37]);
  expect(world.slack.whispers(world.slack.userId)).toHaveLength(1);
});

test("turns that find a budget only reserved wait, and are all answered", async ({ start }) => {
  const world = await start({ env: { USER_TOKENS_PER_DAY: "30000" }, agent: { model: billing(10) } });
  await onTwoInstances(
    world,
    times(20, () => world.slack.mention("Hi")),
  );
  expect([await countOf(world, "answered"), await usedOf(world, "user/tokens")]).toEqual([20, 20 * 110]);
});

test.for([5e6, 1e12])(
  "people who take turns in several threads under shared limits of %d tokens never deadlock",

  async (tokensPerDay, { start }) => {
    const model = billing(10);
    const limit = { messagesPerDay: 1000, tokensPerDay };
    const world = await start({ agent: { model }, bot: { limits: { user: limit, channel: limit, workspace: limit } } });
    const { slack } = world;
    const roots = times(8, (index) => slack.say("Root", { channel: `C${index % 3}` }));
    await onTwoInstances(
      world,
      times(40, (index) => slack.reply(roots[index % 8], "Hi", { mention: true, user: `U${index % 5}` })),
    );
    expect(JSON.stringify(world.logs)).not.toContain("deadlock");
    for (const scope of ["user", "channel", "workspace"]) {
      expect([await usedOf(world, `${scope}/messages/day`), await usedOf(world, `${scope}/tokens`)]).toEqual([
        40,
        model.billed,
      ]);
    }
  },
);

test("a burst on two instances gets exactly its limit of messages", async ({ start }) => {
  const world = await start({ env: { USER_MESSAGES_PER_MINUTE: "7" } });
  await onTwoInstances(
    world,
    times(20, () => world.slack.mention("Hi")),
  );
  expect([world.model.calls.length, world.slack.whispers(world.slack.userId).length]).toEqual([7, 1]);
});

describe.concurrent("limits", () => {
  test.for([{ USER_MESSAGES_PER_MINUTE: "1" }, { USER_TOKENS_PER_DAY: "3200" }])(
    "%j outlasts Redis and a restart",
    async (env, { start }) => {
      const world = await start({ env, agent: { model: billing(3000) } });
      for (const text of ["One", "Two", "Three"]) {
        await world.ask(world.slack.dm(text));
        await world.instance.kill();
        await world.emptyRedis();
        await world.start();
      }
      expect(await world.statuses()).toEqual(["answered", "refused", "refused"]);
      expect(world.texts(world.slack.dmChannelId)).toHaveLength(2);
    },
  );

  test("a crash spends what was reserved, and the turn is still answered", async ({ start }) => {
    const model = modelOf("m", (_, index) => (index ? [says("Done."), ends(400, 100)] : new Promise(() => {})));
    const world = await start({ agent: { model } });
    const sent = world.slack.dm("Hi");
    await world.send(sent);
    await until(() => model.calls.length);
    const [{ amount }] = await holdsOf(world);
    await world.instance.kill();
    await world.start();
    await world.idle();
    expect([world.texts(sent), await usedOf(world, "user/tokens"), await holdsOf(world)]).toEqual([
      ["Done."],
      amount + 500,
      [],
    ]);
  });

  test("a crash after the answer was recorded spends only what was used", async ({ start }) => {
    const world = await start({ agent: { model: billing(400) } });
    world.discord.disturb(() => ({ retryAfterMs: 30_000 }));
    await world.send(world.discord.dm("Hi"));
    const recorded = sql`select from threadline.turns where conversation_id like ${`${world.id}/%`} and checkpoint ? 'outcome'`;
    await until(async () => (await world.rows(recorded)).length);
    await world.instance.kill();
    world.discord.disturb();
    await world.start();
    await world.idle();
    expect([await world.statuses(), await usedOf(world, "user/tokens")]).toEqual([["answered"], 500]);
  });

  test.for(["accept", "reserve", "finish"])("a lost response to %s counts nothing twice", async (method, { start }) => {
    const step = { type: "tool-call", toolCallId: "c", toolName: "missing", input: "{}" };
    const model = modelOf("m", (_, index) => [index ? says("Done.") : step, ends(20_000, 100)]);
    const world = await start({ agent: { model } });
    let losses = 0;
    world.instance.disturbStores((_, called) => (called === method && !losses++ ? "lost" : undefined));
    const sent = world.slack.dm("Hi");
    await world.ask(sent);
    await world.emptyRedis();
    await world.start();
    await world.ask(sent, { retry: 1 });
    expect(losses).toBeGreaterThan(0);
    expect([Object.values(await used(world)).sort(), await holdsOf(world)]).toEqual([[1, 40_200], []]);
  });

  test("a reservation that nobody settles lapses, and counts as spent", async ({ start }) => {
    const world = await start({ agent: { model: billing(10) } });
    const key = `${world.id}/user/tokens/day/slack:${world.slack.userId}`;
    await world.rows(sql`insert into threadline.holds values (${key}, 'dead', 5000, 0, now())`);
    await world.ask(world.slack.dm("Hi"));
    expect([await usedOf(world, "user/tokens"), await holdsOf(world)]).toEqual([5110, []]);
  });

  test.for(PLATFORMS)(
    "%s: with rules and every budget on, one store call precedes the model",
    async (name, { start }) => {
      const limit = { messagesPerHour: 100, tokensPerDay: 1e6, usdPerMonth: 50 };
      const world = await start({
        env: { MODEL_PRICES: "fake=3/15", DENY_ROLES: "SX,1", DENY_CHANNELS: "2" },
        bot: { limits: { user: limit, channel: limit, workspace: limit } },
      });
      const platform = world[name];
      platform.say("Makes the group exist", { user: "3", roles: ["SX"] });
      const { storeCalls } = world.instance;
      const before = [];
      world.model.script = () => {
        before.push(
          storeCalls.splice(0).filter((call) => /postgres\.(?!save|openLanes|checkLater|finish|readiness)/.test(call)),
        );
        return {};
      };
      const mention = platform.mention(words(5000));
      const all = [mention, platform.reply(mention, "漢".repeat(20_000)), platform.dm("Hi"), platform.command("Hi")];
      for (const sent of all) await world.ask(sent);
      expect(before).toEqual(times(4, () => ["postgres.accept"]));
    },
  );
});
