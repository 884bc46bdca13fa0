import { expect } from "vitest";
import { until } from "../support/world.ts";
import { button, replies, say } from "./chat.ts";
import { goTo, rowsOf, test } from "./console-support.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE } from "./web.ts";

const MARKUP = '<img src=x onerror="document.title=1"> **wrong**';

test("an answer is rated in web chat, and found in the console with its comment as text", async ({ operate }) => {
  const world = await operate();
  const { slack, discord } = world;
  for (const [index, verdict] of ["good", "good", "bad"].entries()) {
    const sent = slack[index < 2 ? "mention" : "dm"](`Question ${index}`);
    await world.ask(sent);
    await world.send(slack.rate(slack.botMessages(sent)[0], verdict));
  }
  const sent = discord.mention("How do I reset my password?");
  await world.ask(sent);
  await world.send(discord.react(discord.botMessages(sent)[0], "👎"));

  const chat = await world.visit("/chat");
  await say(chat, "What is the refund policy?");
  await button(replies(chat), "Good answer").click();
  await button(replies(chat), "Bad answer").click();
  await chat.getByLabel("What was wrong?").fill(MARKUP);
  await expectAccessible(chat, "chat-rating");
  await button(chat, "Send comment").click();
  await expectCount(chat.getByLabel("What was wrong?"), 0);
  await chat.reload();
  const isPressed = () => button(replies(chat), "Bad answer").getAttribute("aria-pressed");
  await expect.poll(isPressed, PATIENCE).toBe("true");

  const page = await world.open("/", { viewport: { width: 1280, height: 1200 } });
  await goTo(page, "Feedback");
  const bad = rowsOf(page.getByRole("table", { name: "Bad answers" }));
  await expectCount(bad, 3);
  await expectText(bad.first(), MARKUP);
  await expectText(bad.last(), "Hidden: direct message");
  await expectText(page.getByRole("region", { name: "Share rated good" }), "40%");
  await expectAccessible(page, "feedback");
  await button(page, "Replay these").click();
  expect(new URL(page.url()).searchParams.get("turns").split(",")).toHaveLength(2);
  await page.goBack();
  await rowsOf(page.getByRole("table", { name: "By channel" }))
    .filter({ hasText: "web" })
    .getByRole("link")
    .click();
  await expectCount(bad, 1);
  await bad.getByRole("link", { name: "What is the refund policy?" }).click();
  await expectText(page.locator(".ratings"), MARKUP);
  await expectAccessible(page, "turn-rated");
  const phone = await world.open("/feedback", PHONE);
  await phone.getByRole("table", { name: "Bad answers" }).scrollIntoViewIfNeeded();
  await expectAccessible(phone, "feedback-phone");
  expect(await phone.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);

  await button(replies(chat), "Bad answer").click();
  await until(async () => (await isPressed()) === "false");
  await page.reload();
  await page.getByRole("heading", { name: "Answer", exact: true }).waitFor();
  await expectCount(page.locator(".ratings"), 0);
  expect(world.model.calls).toHaveLength(5);
});
