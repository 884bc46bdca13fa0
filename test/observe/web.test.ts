import { expect } from "vitest";
import { until } from "../support/world.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { test } from "../web/support.ts";

test("a web message is found by its id and its reply's, and can be rerun and resent", async ({ open }) => {
  const world = await open({ env: { ALERT_CHANNEL: "web:main:general" } });
  const operator = world.as({ authorization: `Bearer ${ADMIN_TOKEN}` });
  const why = (query) => operator.call("GET", `/api/admin/why?q=${encodeURIComponent(query)}`);
  const redo = (action, { reference }) =>
    operator.call("POST", `/api/admin/turns/${reference}/${action}`).then(() => world.idle());
  const texts = async () => (await world.admin.entries()).map(({ text }) => text);

  world.model.script = { status: 401 };
  await world.admin.say("Hi");
  await world.idle();
  await until(async () => (await texts()).some((text) => text.startsWith("A turn failed in web:general")));
  const [message, reply] = await world.admin.entries();
  const story = await why(` ${message.id}\n`);
  expect(story).toMatchObject({ outcome: "failed", message: { adapter: "web", id: message.id, text: "Hi" } });
  expect(await why(reply.id)).toEqual(story);
  expect((await why(message.id.replace(/.$/, "z"))).turns).toEqual([]);

  world.model.script = { text: "Hello." };
  await redo("rerun", story.turns[0]);
  await redo("resend", (await why(message.id)).turns[1]);
  expect((await texts()).filter((text) => ["Hi", "Hello."].includes(text))).toEqual(["Hi", "Hello.", "Hello."]);
  expect(world.model.calls).toHaveLength(2);
});
