import { describe, expect, vi } from "vitest";
import { channelOf, set, undo } from "../console/settings-support.ts";
import { withConsole } from "../console/support.ts";
import { PLATFORMS, test } from "../support/world.ts";

describe.concurrent.each(PLATFORMS)("on %s, autoRespond as a setting", (name) => {
  const isAnswered = async (world, options = {}) => (await world.ask(world[name].say("Anyone?", options))).length > 0;

  test("holds on another instance from the next post, also once Redis is emptied", async ({ start }) => {
    const world = await start(withConsole());
    const to = world.instance;
    await world.start();
    expect(await isAnswered(world)).toBe(false);
    const saved = await set(world, channelOf(world[name]), { autoRespond: true }, { to });
    expect(await isAnswered(world)).toBe(true);
    expect(await isAnswered(world, { channel: name === "slack" ? "C0OTHER" : "900000000000000001" })).toBe(false);

    const post = world[name].say("Anyone?");
    await world.ask(post);
    const calls = world.model.calls.length;
    await world.start();
    await world.ask(world[name].edit(post, "Anyone at all?", { mention: true }));
    expect(world.model.calls).toHaveLength(calls);

    await world.emptyRedis();
    await world.start();
    expect(await isAnswered(world)).toBe(true);
    await undo({ ...world, instance: to }, saved);
    expect(await isAnswered(world)).toBe(false);
  });

  test("is the channel's over the bot's, and costs a mention nothing", async ({ start }) => {
    const world = await start(withConsole());
    await set(world, "bot", { autoRespond: true });
    const read = vi.spyOn(world.instance.bot.coordinator, "read");
    await world.ask(world[name].mention("Hi"));
    expect(read).not.toHaveBeenCalledWith("auto-respond");
    expect(await isAnswered(world)).toBe(true);
    expect(read).toHaveBeenCalledWith("auto-respond");
    await set(world, channelOf(world[name]), { autoRespond: false });
    expect(await isAnswered(world)).toBe(false);
  });
});
