// Each of these was found by the simulation.
import { describe, expect, vi } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";

const numbered = (_, index) => ({ text: `Answer ${index}` });

describe.concurrent.each(PLATFORMS)("%s", (name) => {
  test("a request that was stored, and not yet shown, gets its card after a kill", async ({ start }) => {
    const world = await start({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
    world.model.script = callThenReport(calls("refund", { order: "A" }));
    world.instance.disturbStores((_, method) => (method === "save" ? "lost" : undefined));
    const sent = world[name].mention("call it");
    await world.send(sent);
    await until(() => world.logs.some(({ message }) => message === "A checkpoint was not stored"));
    await world.instance.kill();
    await world.start();
    await world.idle();
    expect(openCards(world[name], sent)).toHaveLength(1);
  });

  test("a reply that overtook its mention is fetched after a long rate limit", async ({ start }) => {
    const world = await start();
    world.model.script = numbered;
    const mention = world[name].mention("Delayed", { sentAt: Date.now() - 60_000 });
    await world.send(world[name].reply(mention, "Overtaking"));
    const limits = [{ retryAfterMs: 5000 }];
    world[name].disturb((call) => (/replies|^GET .*messages$/.test(call.name) ? limits.pop() : undefined));
    expect(await world.ask(mention)).toEqual(["Answer 0", "Answer 1"]);
    expect(limits).toEqual([]);
  });

  test("a reply that came while its mention was being stored is fetched", async ({ start }) => {
    const world = await start();
    world.model.script = numbered;
    const thaw = world.instance.freeze();
    const mention = world[name].mention("Slow to store");
    const sending = world.send(mention, { to: world.instance });
    await world.start();
    await sleep(2100);
    await world.send(world[name].reply(mention, "Overtaking"));
    thaw();
    await sending;
    await until(() => world.texts(mention).length);
    await world.idle();
    expect(world.texts(mention)).toEqual(["Answer 0", "Answer 1"]);
  });
});

test("a command keeps its place in line on an instance whose clock is behind", async ({ start }) => {
  const world = await start();
  const { script, go } = pausing("The first answer, which takes its time.");
  world.model.script = ({ body }, index) =>
    index ? { text: /Second|Third/.exec(body.messages.at(-1).content)[0] } : script;
  const [first, second, third] = ["First", "Second", "Third"].map((text) => world.slack.command(text));
  await world.send(first);
  await world.send(second);
  const behind = vi.spyOn(Date, "now").mockReturnValue(Date.now() - 30_000);
  await world.send(third).finally(() => behind.mockRestore());
  go();
  await world.idle();
  expect(world.texts(first).slice(1)).toEqual(["Second", "Third"]);
});
