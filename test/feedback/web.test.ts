import { expect } from "vitest";
import { view } from "../console/support.ts";
import { test } from "../web/support.ts";

test("in web chat, each person sees their own rating, and rates only replies of the channel", async ({ open }) => {
  const world = await open();
  const { admin } = world;
  const [member, outsider] = [await world.join("Member"), await world.join("Outsider", { workspaceId: "other" })];
  await admin.say("Hello");
  await world.idle();
  const { reference } = (await admin.entries()).at(-1);
  const put = async (client, body) =>
    (await client.fetch("PUT", `${client.general}/ratings/${reference}`, body)).status;

  expect(await put(member, { verdict: "bad", comment: "Too short" })).toBe(204);
  expect(await put(member, { verdict: "bad" })).toBe(204);
  expect(await put(outsider, { verdict: "bad" })).toBe(404);
  expect(await put(admin, { verdict: "so-so" })).toBe(400);
  expect(await put(admin, { verdict: "bad", comment: "x".repeat(2001) })).toBe(400);
  expect((await view(world, "ratings")).rows).toMatchObject([{ userId: member.id, comment: "Too short" }]);
  expect((await member.call("GET", member.general)).ratings).toEqual({ [reference]: "bad" });
  expect((await admin.call("GET", admin.general)).ratings).toEqual({});

  await member.call("DELETE", `${member.general}/ratings/${reference}`);
  expect((await view(world, "ratings")).rows).toEqual([]);
  expect(await world.statuses()).toEqual(["answered"]);
});
