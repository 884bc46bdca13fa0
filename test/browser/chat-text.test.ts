import { expect } from "vitest";
import { button, messages, seed } from "./chat.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE, test } from "./web.ts";

test("a person's message keeps the signs and spaces that were not meant as Markdown", async ({ site }) => {
  const world = await site();
  const plain = [
    "2*3*4 in __init__.py, from ~5 to 10~ &amp; \\\\host\\*",
    "def f(a_b, *args):\n    # note\n\treturn a*b*c < 3",
    "a\tb  \n1\t2 <img src=x> <b>x</b>",
  ];
  await seed(world, [
    ...plain,
    "**Bold 2*3*4** _slant_ ~~gone~~ `code` https://example.com\n\n> a*b*c\n> d\n\n- [x] __e__",
  ]);
  const page = await world.visit();
  await expectCount(messages(page), 4);
  const shown = page.locator("[role=log] .markdown");
  expect((await shown.allInnerTexts()).slice(0, 3)).toEqual(plain);
  const marked = await shown.last().locator("strong, em, del, code, a, blockquote, li").allInnerTexts();
  expect(marked.map((text) => text.trim())).toEqual([
    ...["Bold 2*3*4", "slant", "gone", "code", "https://example.com"],
    ...["a*b*c\nd", "__e__"],
  ]);
});

test("a long paste is folded, and right-to-left lists have their bullets on the right", async ({ site }) => {
  const world = await site();
  const log = Array.from({ length: 300 }, (_, index) => `line ${index}`).join("\n");
  await seed(world, [log, "- واحد\n- اثنان\n\n> مرحبا\n\n3. three"]);
  const page = await world.visit("/chat", PHONE);
  await expectText(messages(page).first(), /line 11 …\s+Show all$/);
  const directions = page.locator(".markdown :is(ul, blockquote, ol[start='3'])");
  expect(await directions.evaluateAll((all) => all.map((each) => getComputedStyle(each).direction))).toEqual([
    "rtl",
    "rtl",
    "ltr",
  ]);
  await expectAccessible(page, "folded");
  await button(page, "Show all").click();
  await expectText(messages(page).first(), log);
  await button(page, "Show less").click();
  await expectText(messages(page).first(), /line 11 …\s+Show all$/);
});

test("a wide table scrolls by itself on a phone, with a shade at its edge", async ({ site }) => {
  const world = await site();
  const row = (cell) => `|${`${cell}|`.repeat(9)}\n`;
  await seed(world, [`${row("Heading")}${row("-")}${row("value")}\n| a | b |\n| - | - |\n| 1 | 2 |`]);
  const page = await world.visit("/chat", PHONE);
  const table = page.getByRole("table").first();
  const edge = async () => {
    const { x, y, width } = await table.boundingBox();
    return page.screenshot({ clip: { x: x + width - 8, y, width: 8, height: 4 } });
  };
  const shaded = await edge();
  await expectAccessible(page, "wide-table");
  await table.evaluate((element) => element.scrollTo(element.scrollWidth, 0));
  await expect.poll(async () => shaded.equals(await edge()), PATIENCE).toBe(false);
});

test("the to-do list takes the focus, and Escape gives it back", async ({ site }) => {
  const page = await (await site()).visit();
  await page.locator("[contenteditable=true]:focus").waitFor();
  await button(page, "To-dos").press("Enter");
  await page.keyboard.type("Ship it\n");
  await page.getByRole("checkbox", { name: "Ship it" }).waitFor();
  await page.keyboard.press("Escape");
  await expectCount(page.getByRole("complementary"), 0);
  await expectText(page.locator(":focus"), "To-dos");
});
