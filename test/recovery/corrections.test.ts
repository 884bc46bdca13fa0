import { describe, expect } from "vitest";
import { ASKED, CORRECTION, operator } from "../support/operator.ts";
import { calls, openCards, ROLE, recorded, STRANGER } from "../support/tools.ts";
import { PLATFORMS, pausing, test, until } from "../support/world.ts";

describe.concurrent.each(PLATFORMS)("%s: a correction", (name) => {
  async function asked(start, options = {}) {
    const restart = recorded({}, ({ order }) => `restarted ${order}`);
    const world = await start({ agent: { tools: { restart: restart.tool } }, ...options });
    const go = operator(world);
    const sent = world[name].dm(ASKED);
    const answers = () => world.texts(sent).filter((text) => /I restarted|Just talk|Reference/.test(text));
    const ended = async () => [restart.runs.map(({ order }) => order), answers().length, await world.statuses()];
    return { world, go, sent, answers, ended };
  }
  const ONCE = [["staging"], 1, ["answered"]];

  test.for(["kill", "stop"])("is not lost by a %s while its handler has it", async (how, { start }) => {
    let seen = 0;
    const onDirectMessage = (thread, message, byDefault) =>
      message.text === CORRECTION && !seen++ ? new Promise(() => {}) : byDefault(thread, message);
    const { world, go, sent, ended } = await asked(start, { channels: { handlers: { onDirectMessage } } });
    await world.send(sent);
    await until(() => world.model.calls.length);
    await world.send(world[name].dm(CORRECTION));
    go();
    await until(() => seen);
    await world.instance[how]();
    await world.start();
    await world.idle();
    expect(await ended()).toEqual(ONCE);
    expect(world.texts(sent).join()).not.toContain("not known");
  });

  test("joins a turn that was put off, before its first step", async ({ start }) => {
    const { world, go, sent, answers, ended } = await asked(start);
    const { script } = world.model;
    go();
    world.model.script = { status: 429, headers: { "retry-after": "12" } };
    await world.send(sent);
    await until(() => world.logs.some(({ message }) => message === "The turn is put off"));
    await world.send(world[name].dm(CORRECTION));
    const refused = world.model.calls.length;
    world.model.script = script;
    await until(() => answers().length);
    await world.idle();
    expect(await ended()).toEqual(ONCE);
    expect(world.model.calls[refused].prompt).toContain(CORRECTION);
  });
});

async function askedByMember(start) {
  const restart = recorded({}, ({ order }) => `restarted ${order}`);
  const world = await start({ agent: { tools: { restart: restart.tool } }, env: { ALLOW_ROLES: ROLE.slack } });
  const go = operator(world);
  await world.send(world.slack.dm(ASKED, { roles: [ROLE.slack] }));
  await until(() => world.model.calls.length);
  return { world, go, restart };
}

/** An instance that has yet to learn who is in the group, and cannot. */
async function startUnableToCheck(world) {
  const to = await world.start();
  world.slack.disturb(({ name }) => (name.startsWith("usergroups") ? { status: 500 } : undefined));
  return to;
}

test("a correction whose access could not be checked at first is judged before the side effect", async ({ start }) => {
  const { world, go, restart } = await askedByMember(start);
  const to = await startUnableToCheck(world);
  await world.send(world.slack.dm(CORRECTION), { to });
  expect(world.logs.some(({ message }) => message.startsWith("Access could not be checked"))).toBe(true);
  go();
  await world.idle();
  expect([restart.runs.map(({ order }) => order), await world.statuses()]).toEqual([["staging"], ["answered"]]);
});

test("a run waits, without spending steps, until a correction's access can be checked", async ({ start }) => {
  const { world, go, restart } = await askedByMember(start);
  const first = world.instance;
  const to = await startUnableToCheck(world);
  await world.send(world.slack.dm(CORRECTION), { to });
  // Its successor has yet to learn who is in the group.
  await first.kill();
  go();
  await until(() => world.logs.some(({ message }) => message === "The turn is put off"));
  // The step that was cut off, and its repetition.
  expect([restart.runs, world.model.calls.length]).toEqual([[], 2]);
  world.slack.disturb();
  await world.idle();
  expect([restart.runs.map(({ order }) => order), await world.statuses()]).toEqual([["staging"], ["answered"]]);
});

test("a late mention that joins a run still has the replies fetched that overtook it", async ({ start }) => {
  const world = await start({ agent: { tools: { restart: recorded({}, ({ order }) => `restarted ${order}`).tool } } });
  const { slack } = world;
  const go = operator(world);
  const late = slack.mention(CORRECTION);
  await world.send(slack.reply(late, "Is anyone there?", { user: STRANGER.slack }));
  const asking = slack.reply(late, ASKED, { mention: true });
  await world.send(asking);
  await until(() => world.model.calls.length);
  await world.send(late);
  go();
  await world.idle();
  expect(world.texts(late)).toContainEqual(expect.stringContaining("I restarted staging."));
  expect(await world.statuses()).toHaveLength(2);
});

test("a correction still holds the call when its edit could not be checked", async ({ start }) => {
  const { world, go, restart } = await askedByMember(start);
  const correction = world.slack.dm("Actually, stagign only");
  await world.send(correction);
  const to = await startUnableToCheck(world);
  await world.send(world.slack.edit(correction, CORRECTION), { to });
  go();
  await world.idle();
  expect(restart.runs.map(({ order }) => order)).toEqual(["staging"]);
});

test("a question that is being answered stays in the history when its edit could not be checked", async ({ start }) => {
  const world = await start({ env: { ALLOW_ROLES: ROLE.slack } });
  const { script, go } = pausing("On it.", 0);
  world.model.script = (_, index) => (index ? {} : script);
  const sent = world.slack.dm("Is stagign up", { roles: [ROLE.slack] });
  await world.send(sent);
  await until(() => world.model.calls.length);
  const to = await startUnableToCheck(world);
  await world.send(world.slack.edit(sent, "Is staging up"), { to });
  world.slack.disturb();
  go();
  await world.idle();
  await world.ask(world.slack.dm("And now?"));
  expect(world.lastPrompt()).toContain("Is staging up");
});

test.concurrent("a run that dies after a click still reads what was written while it waited", async ({ start }) => {
  const restart = recorded({ needsApproval: true });
  const world = await start({ agent: { tools: { restart: restart.tool } } });
  world.model.script = (_, index) => (index ? { text: "Noted." } : calls("restart", { order: "production" }));
  const sent = world.slack.dm(ASKED);
  await world.ask(sent);
  await world.ask(world.slack.dm(CORRECTION));
  world.instance.disturbStores((_, method) => (method === "takeCorrections" ? "down" : undefined));
  await world.send(world.slack.click(openCards(world.slack, sent)[0], "Deny"));
  await until(() => world.instance.storeCalls.includes("postgres.takeCorrections"));
  await world.instance.kill();
  await world.start();
  await world.idle();
  expect(world.model.calls.map(({ prompt }) => prompt.includes(CORRECTION))).toEqual([false, true, true]);
});
