import { sql } from "drizzle-orm";
import { expect } from "vitest";
import { sleep } from "../../lib/support/time.ts";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { until } from "../support/world.ts";
import { test } from "./support.ts";

test("a reply that comes to wait for a person during a deploy is kept", async ({ open }) => {
  const world = await open({ agent: { tools: { refund: recorded({ needsApproval: true }).tool } } });
  world.model.script = callThenReport(calls("refund", { order: "A" }));
  const { instance } = world;
  let thaw: () => void;
  instance.disturbStores((_, method) => {
    if (method === "save") thaw ??= instance.freeze();
  });
  await world.admin.say("call it");
  await until(() => thaw);
  const stopping = instance.stop(0);
  await sleep(100);
  thaw();
  await stopping;
  await world.start();
  await world.idle();
  expect((await world.admin.entries()).at(-1)).toMatchObject({ kind: "reply", status: "waiting_for_user" });
});

test("an owner that has lost its turn adds nothing to the channel", async ({ open }) => {
  const world = await open();
  await world.admin.say("Hi");
  await world.idle();
  const before = await world.admin.entries();
  const [{ reference, fence, channel_key: channelKey }] = await world.rows(sql`
    select reference, fence, channel_key from threadline.web_entries
    where channel_key like ${`${world.id}/%`} and reference is not null`);
  const { adapter } = world.instance.bot.platforms.get("web");
  const page = { text: "A late notice", plain: true, final: true };
  const stamp = { reference, fence, nonce: "late", isFirst: true };
  await expect(adapter.show({ channelKey, cause: "", userId: "" }, page, undefined, stamp)).rejects.toThrow();
  expect(await world.admin.entries()).toEqual(before);
});
