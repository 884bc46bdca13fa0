import { expect } from "vitest";
import { pausing } from "../support/world.ts";
import { button, changeSettings, messages, replies, say, seed, untilQuiet } from "./chat.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, test } from "./web.ts";

const numbered = (count) => Array.from({ length: count }, (_, index) => `No. ${index}${"\nmore".repeat(index % 4)}`);
const paragraphs = (count) => Array.from({ length: count }, (_, index) => `Paragraph ${index}.`).join("\n\n");

const log = (page) => page.getByRole("log");
const distanceToEnd = (page) => log(page).evaluate((list) => list.scrollHeight - list.clientHeight - list.scrollTop);
const expectAtEnd = (page) => expect.poll(() => distanceToEnd(page), PATIENCE).toBeLessThan(2);
const topOf = async (page, text) => (await page.getByText(text).first().boundingBox()).y;

async function wheel(page, pixels) {
  await log(page).hover({ position: { x: 20, y: 200 } });
  await page.mouse.wheel(0, pixels);
}

/** Scrolls a screen at a time until a message shows, and reports what was in the page on the way. */
const walk = (page, direction, goal) =>
  log(page).evaluate(
    async (list, [direction, goal]) => {
      const seen = new Set();
      const most = { rows: 0, index: 0, gaps: 0 };
      while (!seen.has(goal)) {
        list.scrollBy(0, direction * list.clientHeight);
        await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
        const rows = [...list.querySelectorAll(".row")];
        const numbers = rows
          .map((row) => Number(/No\. (\d+)/.exec(row.textContent)?.[1] ?? Number.NaN))
          .filter((it) => it >= 0);
        for (const number of numbers) seen.add(number);
        most.rows = Math.max(most.rows, rows.length);
        most.index = Math.max(most.index, Number(rows.at(-1).dataset.index));
        most.gaps += numbers.filter((number, at) => number !== numbers[0] + at).length;
      }
      return { ...most, seen: seen.size };
    },
    [direction, goal],
  );

test("a channel of up to 100 messages is all in the page, and a longer one is not", async ({ site }) => {
  const world = await site();
  await seed(world, numbered(100));
  const page = await world.visit();
  await expectCount(messages(page), 100);
  await expectAtEnd(page);
  await say(page, "One more");
  await expectText(replies(page), "fake model's answer");
  expect(await messages(page).count()).toBeLessThan(30);
  await expectAtEnd(page);
});

test("a long channel pages both ways with no gap, and keeps no more than it may", async ({ site }) => {
  const world = await site({ web: { virtualiseAbove: 20, keepInMemory: 100 } });
  await seed(world, numbered(300));
  const page = await world.visit();
  await expectText(messages(page).last(), "No. 299");
  const up = await walk(page, -1, 0);
  expect(up).toMatchObject({ gaps: 0, index: expect.toSatisfy((index) => index < 100) });
  expect(up.rows).toBeLessThan(30);
  expect(up.seen).toBeGreaterThan(285);

  // What arrives meanwhile lies beyond the stretch that is kept.
  await world.admin.say("No. 300");
  await world.idle();
  expect(await walk(page, 1, 300)).toMatchObject({ gaps: 0, index: expect.toSatisfy((index) => index < 100) });

  await walk(page, -1, 150);
  await expectAccessible(page, "long");
  await button(page, "Jump to latest").click();
  await expectText(replies(page), "fake model's answer");
  await expectAtEnd(page);
  await expectCount(button(page, "Jump to latest"), 0);
});

test("an older page arrives without moving what is being read, and a failed one can be fetched again", async ({
  site,
}) => {
  const world = await site({ web: { virtualiseAbove: 20 } });
  await seed(world, numbered(120));
  const page = await world.visit("/chat", { before: (tab) => tab.route("**/entries?*", (route) => route.abort()) });
  await expectText(messages(page).last(), "No. 119");
  await walk(page, -1, 70);
  await log(page).press("Home");
  await expect.poll(() => log(page).evaluate((list) => list.scrollTop), PATIENCE).toBe(0);
  const top = await topOf(page, "No. 72");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expectText(log(page), "No. 69");
  expect(await topOf(page, "No. 72")).toBeCloseTo(top, -1);
});

test("the list follows a reply until the reader scrolls up, and not at all with autoscroll off", async ({ site }) => {
  const world = await site();
  const page = await world.visit();
  const { script, go } = pausing(paragraphs(120), 60);
  world.model.script = script;
  await say(page, "Go on");
  await expectText(replies(page), "Paragraph 60.");
  await expectAtEnd(page);
  const first = await page.getByText("Paragraph 0.").elementHandle();

  await wheel(page, -400);
  await expect.poll(() => distanceToEnd(page), PATIENCE).toBeGreaterThan(398);
  const top = await topOf(page, "Paragraph 40.");
  go();
  await untilQuiet(page);
  expect(await topOf(page, "Paragraph 40.")).toBeCloseTo(top, -1);
  expect(await first.evaluate((paragraph) => paragraph.isConnected)).toBe(true);
  await button(page, "Jump to latest").click();
  await expectAtEnd(page);

  await changeSettings(page, (dialog) => dialog.getByRole("switch", { name: /Autoscroll/ }).uncheck());
  world.model.script = { text: paragraphs(40).replaceAll("Paragraph", "Line") };
  await world.admin.say("And again");
  await expectText(replies(page), "Line 39.");
  await button(page, "Jump to latest").waitFor();
  expect(await distanceToEnd(page)).toBeGreaterThan(800);
});
