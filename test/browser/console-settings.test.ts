import { expect } from "vitest";
import { channelOf, set, settingsOf } from "../console/settings-support.ts";
import { goTo, press, rowsOf, test } from "./console-support.ts";
import { expectAccessible, expectCount, expectText, PHONE } from "./web.ts";

const MARKUP = '<img src=x onerror="alert(1)">';

test("a channel is picked by name, changed by two operators at once, and put back", async ({ operate }) => {
  const world = await operate();
  const { slack } = world;
  slack.setChannel(slack.channelId, { name: "support" });
  slack.setChannel("C0ODD", { name: MARKUP });
  const here = channelOf(slack);
  const page = await world.open("/");
  await goTo(page, "Settings");
  await page.getByRole("link", { name: MARKUP }).waitFor();
  await page.getByLabel("Find a channel or person").fill("#supp");
  await expectCount(page.getByRole("link", { name: MARKUP }), 0);
  await page.getByRole("link", { name: "#support" }).click();
  const form = page.getByRole("region", { name: "#support" });

  await form.getByLabel("Added instructions").fill(`Answer in French. ${MARKUP}`);
  await form.getByLabel("Add a limit").selectOption({ label: "Tokens per day" });
  await form.getByLabel("Tokens per day", { exact: true }).fill("2.000");
  await press(form, "Save");
  await expectText(form.getByRole("alert"), "limits.channel.tokensPerDay must be a whole number");
  await form.getByLabel("Tokens per day", { exact: true }).fill("500,000");

  await set(world, here, { instructions: "Answer in Dutch.", agent: "helper" });
  await press(page, "Refresh");
  await expectCount(rowsOf(page), 1);
  await press(form, "Save");
  await expectText(form.getByRole("alert"), /someone else has changed this.*Answer in Dutch/s);
  expect((await settingsOf(world, here)).instructions).toBe("Answer in Dutch.");
  await expectAccessible(page, "console-settings-clash");

  await set(world, here, { model: "fake" });
  await press(form, "Save");
  await expectText(form, "Saved.");
  const others = { agent: "helper", model: "fake" };
  const limits = { channel: { tokensPerDay: 500_000 } };
  expect(await settingsOf(world, here)).toEqual({ ...others, instructions: `Answer in French. ${MARKUP}`, limits });
  await world.ask(slack.mention("Hi"));
  expect(world.lastPrompt()).toContain("Answer in French.");
  await expectText(rowsOf(page).first(), MARKUP);
  await expectCount(page.locator("main img"), 0);
  await page.getByLabel("Find a channel or person").fill("");
  await expectAccessible(page, "console-settings-saved");

  await press(rowsOf(page).first(), "Undo");
  await expectAccessible(page, "console-settings-undo");
  await press(page.getByRole("dialog"), "Undo this change");
  await expectCount(rowsOf(page), 4);
  expect(await settingsOf(world, here)).toEqual({ ...others, instructions: "Answer in Dutch." });
  await expect.poll(() => form.getByLabel("Added instructions").inputValue()).toBe("Answer in Dutch.");
});

test("a person who has used their budget is given more room today, from a phone", async ({ operate }) => {
  const world = await operate({ USER_MESSAGES_PER_DAY: "1" });
  for (const text of ["One", "Two"]) await world.ask(world.slack.mention(text));
  const page = await world.open("/system", PHONE);
  await page.getByRole("region", { name: "Budgets" }).getByRole("link", { name: "You" }).first().click();
  const form = page.getByRole("region", { name: "You" });
  await form.getByLabel("Messages per day, today only", { exact: true }).fill("5");
  await press(form, "Save");
  await expectText(form, "Saved.");
  await expectAccessible(page, "console-settings-phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  await world.ask(world.slack.mention("Three"));
  expect(await world.statuses()).toEqual(["answered", "refused", "answered"]);
});
