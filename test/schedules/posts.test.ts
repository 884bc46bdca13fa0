import { describe, expect } from "vitest";
import { PLATFORMS, test } from "../support/world.ts";
import { ADMIN, admin, fire, listed, SCHEDULING, schedule } from "./support.ts";

describe.concurrent.for(PLATFORMS)("%s", (name) => {
  test("a post is shown once for its key, with no model, and stays in the history", async ({ start }) => {
    const world = await start({ env: ADMIN });
    const asked = world[name].dm("Hi");
    await world.ask(asked);
    const post = { adapter: name, channelId: asked.channel, text: "stop", idempotencyKey: "deploy-1" };
    const results = await Promise.all([1, 2, 3].map(() => admin(world, "POST", "/posts", post)));
    expect(results.map(({ status }) => status).sort()).toEqual([200, 200, 202]);
    await admin(world, "POST", "/posts", { ...post, text: "Deployed", idempotencyKey: undefined });
    await world.idle();
    await world.emptyRedis();
    const { idempotencyKey, ...bare } = post;
    expect(await admin(world, "POST", "/posts", bare, { "idempotency-key": idempotencyKey })).toMatchObject({
      status: 200,
    });
    expect(await admin(world, "POST", "/posts", { ...post, text: "Other" })).toMatchObject({ status: 409 });

    expect((await world.ask(world[name].dm("What?"))).slice(1, -1)).toEqual(["stop", "Deployed"]);
    expect(world.model.calls).toHaveLength(2);
    expect(world.model.calls[1].body.messages).toContainEqual({ role: "assistant", content: "Deployed" });
  });

  test("a prompt is answered by the agent that it names, more often than a bot's would be", async ({ start }) => {
    const agents = { first: { instructions: "I am first." }, second: { instructions: "I am second." } };
    const world = await start({ env: ADMIN, bot: { agents }, channels: { maxBotTurns: 1 } });
    const { channelId } = world[name];
    for (const prompt of ["help", "Report"])
      await admin(world, "POST", "/posts", { adapter: name, channelId, prompt, agent: "second" });
    await world.idle();
    expect(world.model.calls.map(({ prompt }) => prompt.slice(0, 12))).toEqual(["I am second.", "I am second."]);
    expect(world[name].botMessages(channelId)).toHaveLength(2);
  });

  test("a handler posts and schedules through ctx.bot", async ({ start }) => {
    async function onDirectMessage(thread, _message, _next, { bot, reference }) {
      const to = { adapter: name, channelId: world[name].channelId };
      await bot.post({ ...to, text: "Now", idempotencyKey: reference });
      await bot.schedule({ ...to, text: "Later", when: "in 1d" });
      const { id } = await bot.schedule({ ...to, text: "Never", when: "in 1d" });
      await thread.post(String(await bot.unschedule(id)));
    }
    const world = await start({ env: ADMIN, channels: { handlers: { onDirectMessage, onMention: false } } });
    expect(await world.ask(world[name].dm("Tell them"))).toEqual(["true"]);
    await fire(world);
    expect(world[name].botMessages(world[name].channelId).map(({ text }) => text)).toEqual(["Now", "Later"]);
  });
});

describe.concurrent("the operator", () => {
  test("is told what is wrong with a request, and nothing is stored", async ({ start }) => {
    const world = await start({ env: ADMIN });
    const good = { adapter: "slack", channelId: world.slack.channelId, text: "Hi", when: "in 1d" };
    for (const [body, status, sentence] of [
      ["{", 400, "JSON object"],
      [{ ...good, adapter: "irc" }, 400, "must be one of slack, discord"],
      [{ ...good, prompt: "Both" }, 400, "either text or prompt"],
      [{ ...good, text: undefined }, 400, "either text or prompt"],
      [{ ...good, text: " \u0000" }, 400, "text: must not be blank"],
      [{ ...good, text: "x".repeat(40_001) }, 400, "text:"],
      [{ ...good, text: undefined, prompt: "Hi", agent: "nobody" }, 400, "agent: must be one of"],
      [{ ...good, chanel: "C1" }, 400, "chanel"],
      [{ ...good, when: "0 9 * * *" }, 400, "needs timeZone"],
      [{ ...good, timeZone: "Mars/Base" }, 400, "IANA"],
      [{ ...good, channelId: "#general" }, 422, "cannot post there"],
    ]) {
      expect(await admin(world, "POST", "/schedules", body)).toEqual({
        status,
        error: expect.stringContaining(sentence),
      });
    }
    expect(await listed(world)).toEqual([]);
    expect(await admin(world, "GET", "/schedules?after=x")).toMatchObject({ status: 400 });
    expect(await admin(world, "DELETE", "/schedules/x")).toMatchObject({ status: 404 });
  });

  test("lists and cancels anyone's schedules in this bot, without the words of a DM", async ({ start }) => {
    const [world, other] = [await start({ env: SCHEDULING }), await start({ env: ADMIN })];
    const own = { adapter: "slack", channelId: world.slack.channelId, text: "Hi", when: "in 1d", idempotencyKey: "k" };
    const { id } = await admin(world, "POST", "/schedules", own);
    expect(await admin(world, "POST", "/schedules", own)).toMatchObject({ status: 200, id, isRepeat: true });
    await schedule(world, world.slack.dm("Remind me"), { action: "remind", when: "in 1d", text: "Private" });
    const all = await listed(world);
    expect(all.map(({ owner, text }) => [owner, text])).toEqual([
      ["operator", "Hi"],
      [`slack:${world.slack.userId}`, undefined],
    ]);
    expect(await admin(other, "DELETE", `/schedules/${id}`)).toMatchObject({ status: 404 });
    for (const each of all)
      expect(await admin(world, "DELETE", `/schedules/${each.id}`)).toMatchObject({ status: 200 });
    expect(await world.instance.bot.store.openLanes(5)).toEqual([]);
  });
});

test.concurrent.for(["slack", "discord"])(
  "%s: a handler can post to its own thread by its id",
  async (name, { start }) => {
    const handler = (thread, { text }, _byDefault, { bot, platform }) =>
      bot.post({ adapter: platform, channelId: thread.channelId, threadId: thread.id, text: `Posted ${text.at(-1)}` });
    const world = await start({
      channels: { handlers: { onMention: handler, onDirectMessage: handler, onSubscribedMessage: handler } },
    });
    const platform = world[name];
    const first = platform.mention("1");
    await world.ask(first);
    await world.ask(platform.reply(first, "2"));
    expect(world.texts(first)).toEqual(["Posted 1", "Posted 2"]);
    expect(await world.ask(platform.dm("3"))).toEqual(["Posted 3"]);
    expect(await world.ask(platform.command("4"))).toContain("Posted 4");
  },
);
