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
