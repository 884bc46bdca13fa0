import { expect } from "vitest";
import { test } from "../support/world.ts";
import { ANSWER, distributed, ENV } from "./support.ts";

const [OLD, NEW] = [ENV.ENCRYPTION_KEY, "n".repeat(32)];
const BOTH = { ENCRYPTION_KEY: NEW, ENCRYPTION_KEY_FALLBACKS: `${"x".repeat(32)}, ${OLD}` };

test("the key is changed with every workspace served at every step", async ({ start }) => {
  const world = await distributed(start);
  const one = await world.install();
  const link = await world.invite();
  const deploy = (env) => Object.assign(world.env, env) && world.start();
  const knowsNew = await deploy({ ENCRYPTION_KEY_FALLBACKS: NEW });
  await deploy(BOTH);
  const two = await world.install(await one.addWorkspace());
  expect([await world.answers(one), await world.answers(two, { to: knowsNew })]).toEqual([[ANSWER], [ANSWER]]);

  const summary = expect.stringContaining("ENCRYPTION_KEY_FALLBACKS can go");
  const done = { status: 200, unreadable: 0, canRemoveFallbacks: true, summary };
  expect(await world.admin("POST", "/keys/rotate")).toEqual({ ...done, reencrypted: 2, current: 1 });
  expect(await world.admin("POST", "/keys/rotate")).toEqual({ ...done, reencrypted: 0, current: 3 });
  await deploy({ ENCRYPTION_KEY_FALLBACKS: "" });
  expect([await world.answers(one), await world.answers(two)]).toEqual([[ANSWER], [ANSWER]]);
  expect((await world.visit(link)).status).toBe(302);
});

test("a key that was changed carelessly is named, and costs no installation", async ({ start }) => {
  const world = await distributed(start);
  await world.install();
  world.env.ENCRYPTION_KEY = NEW;
  await world.start();
  expect((await world.installed())[0].problem).toContain("ENCRYPTION_KEY_FALLBACKS");
  expect(await world.admin("POST", "/keys/rotate")).toMatchObject({
    unreadable: 1,
    summary: expect.stringContaining("No key opens 1"),
  });
  const uninstall = await world.slack.sign(
    JSON.stringify({ type: "event_callback", team_id: world.slack.teamId, event: { type: "app_uninstalled" } }),
  );
  expect((await world.post(uninstall)).status).toBe(503);
  Object.assign(world.env, BOTH);
  await world.start();
  expect(await world.answers(world.slack)).toEqual([ANSWER]);
});
