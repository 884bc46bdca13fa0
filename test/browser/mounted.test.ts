import { expect } from "vitest";
import { ADMIN_TOKEN } from "../web/client.ts";
import { goTo, press } from "./console-support.ts";
import { expectText, test } from "./web.ts";

test("under a prefix, an invite leads to a working chat, and the console shows its turn", async ({ site }) => {
  const world = await site({ base: "/bot" });
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const invited = await fetch(`${world.origin}/bot/api/admin/web/invites`, { method: "POST", headers, body: "{}" });
  const strays = [];
  const before = (page) =>
    page.on("request", (request) => /^http:\/\/[^/]+\/(?!bot\/)/.test(request.url()) && strays.push(request.url()));
  const page = await world.visit((await invited.json()).url, { as: null, before });
  await page.getByLabel("Your name").fill("Ann");
  await page.keyboard.press("Enter");
  await page.getByRole("textbox", { name: /Message/ }).fill("Anyone there?");
  await page.keyboard.press("Enter");
  await expectText(page.getByRole("main"), "This is the fake model's answer.");
  await page.reload();
  await expectText(page.getByRole("main"), "Anyone there?");

  await page.goto("/bot/console");
  await page.getByLabel(/token/i).fill(ADMIN_TOKEN);
  await press(page, "Sign in");
  await goTo(page, "Turns");
  await expectText(page.getByRole("main"), "Anyone there?");
  await goTo(page, "System");
  await expectText(page.getByRole("main"), "Healthy");
  expect([page.url(), strays]).toEqual([`${world.origin}/bot/console/system`, []]);
});
