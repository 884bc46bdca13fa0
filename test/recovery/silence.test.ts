import { describe, expect } from "vitest";
import { calls, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, test, until } from "../support/world.ts";

describe.concurrent.each(PLATFORMS)("%s: after a crash", (name) => {
  const channel = name === "slack" ? "C0HELP" : "1200000000000000057";

  /** The process dies in the step after `call`, which its successor ends with `text`. */
  async function crashing(world, sent, call, text) {
    world.model.script = (_, index) => [call, { text, chunkChars: 4, hangAfterChunks: 1 }][index] ?? { text };
    await world.send(sent);
    await until(() => world.model.calls.length === 2);
    await world.instance.kill();
    await world.start();
    await world.idle();
  }

  test("a silent turn has still shown nothing", async ({ start }) => {
    const look = recorded({ metadata: { readOnly: true } });
    const world = await start({ agent: { tools: { look: look.tool } }, adapter: { autoRespond: [channel] } });
    const post = world[name].say("Lunch at noon", { channel });
    await crashing(world, post, calls("look", { order: "A" }), "[no reply]");
    expect(await world.statuses()).toEqual(["skipped"]);
    expect(world[name].calls.filter((call) => /^(chat\.|assistant\.|POST|PATCH)/.test(call.name))).toEqual([]);
  });

  test("a hand-off still keeps the bot quiet", async ({ start }) => {
    const world = await start({ adapter: { handOff: { user: STRANGER[name] } } });
    const root = world[name].mention("A person, please");
    await crashing(world, root, calls("hand_off", { reason: "Asked for" }), "Someone will come.");
    await world.ask(world[name].reply(root, "Anyone?"));
    expect(await world.statuses()).toEqual(["answered", "skipped"]);
  });
});
