import { expect } from "vitest";
import { pausing, test, until } from "../../support/world.ts";
import { page, stage, stamp } from "./stage.ts";

test.for([
  ["update_failed", "uncertain"],
  ["external_channel_migrating", "uncertain"],
  ["org_login_required", "uncertain"],
  ["block_mismatch", "gone"],
  ["is_inactive", "forbidden"],
  ["app_access_restricted", "forbidden"],
  ["enterprise_is_restricted", "forbidden"],
  ["restricted_action_thread_locked", "forbidden"],
  ["token_expired", "forbidden"],
  ["msg_too_long", "rejected"],
])("Slack's %s is %s", async ([error, kind]) => {
  const { slack, adapter, hear } = await stage();
  const { place } = await hear(slack.dm("Hi"));
  slack.disturb(() => ({ error }));
  await expect(adapter.show(place, page({ text: "Hi" }), { id: "1.1" }, stamp)).rejects.toMatchObject({
    trouble: { kind },
  });
});

test("a rate limit that comes with the status 200 is waited out for as long as it says", async () => {
  const intercept = () => Response.json({ ok: false, error: "ratelimited" }, { headers: { "retry-after": "30" } });
  const { slack, adapter } = await stage({ intercept });
  await expect(adapter.directory.userName("U1", slack.teamId)).rejects.toMatchObject({
    trouble: { retryAfterMs: 30_000 },
  });
});

test("a workspace whose plan has no user groups has nobody in them", async () => {
  const { slack, adapter } = await stage();
  slack.disturb(() => ({ error: "plan_upgrade_required" }));
  expect(await adapter.directory.isInGroup({ userId: "U1" }, ["SOPS"], slack.teamId)).toBe(false);
});

test("an answer whose message cannot take an edit ends whole in a new one", async ({ start }) => {
  const world = await start();
  const { script, go } = pausing("One two three four five six.");
  world.model.script = script;
  const sent = world.slack.dm("Hi");
  await world.send(sent);
  const { id } = await until(() => world.slack.botMessages(sent)[0]);
  world.slack.disturb(({ name, args }) =>
    name === "chat.update" && args.ts === id ? { error: "block_mismatch" } : undefined,
  );
  go();
  await world.idle();
  expect(world.texts(sent)).toEqual([script.text]);
});
