import type { Locator } from "playwright-core";
import { describe, expect, it } from "vitest";
import { replies, say } from "./chat.ts";
import { answersIn, openPlayground, PATIENCE, page, pageErrors, paneOf, product, send, threadWith } from "./stage.ts";
import { expectAccessible, expectText } from "./web.ts";

openPlayground();

async function expectAnswers(scope: Locator, count: number) {
  const expected = Array(count).fill(expect.stringContaining("demo model"));
  await expect.poll(() => answersIn(scope).allInnerTexts(), PATIENCE).toEqual(expected);
}

it("says that the demo model is answering", async () => {
  expect(await page.getByRole("status").innerText()).toMatch(/MODEL/);
});

it("leads from the root to the playground", async () => {
  await page.goto(new URL("/", product.playgroundUrl).href);
  expect(page.url()).toBe(product.playgroundUrl);
});

it("links to the web chat, which needs no sign-in here, and back", async () => {
  await page.getByRole("link", { name: "Web chat" }).click();
  await say(page, "Hello");
  await expectText(replies(page), "demo model");
  await expectAccessible(page, "local");
  await page.getByRole("link", { name: "Playground" }).click();
  await paneOf("Slack").getByRole("button", { name: "What can you do?" }).waitFor();
  await expectAccessible(page, "playground");
});

describe.each(["Slack", "Discord"])("the %s pane", (name) => {
  it("streams the answer to a mention, and answers a reply in its thread", async () => {
    const pane = paneOf(name);
    // Watched from inside the page, since polling from here could miss the steps.
    const seenLengths = await pane.evaluateHandle((element) => {
      const lengths = new Set<number>();
      new MutationObserver(() => {
        const answer = element.querySelector("[data-bot=true] .markdown");
        if (answer) lengths.add(answer.textContent.length);
      }).observe(element, { subtree: true, childList: true, characterData: true });
      return lengths;
    });
    await pane.getByRole("button", { name: "What can you do?" }).click();
    const thread = threadWith(pane, "What can you do?");
    await expectAnswers(thread.locator(".replies"), 1);
    await expect
      .poll(() => seenLengths.evaluate((lengths) => Math.max(...lengths) - ([...lengths][0] ?? 0)), PATIENCE)
      .toBeGreaterThan(20);

    await thread.getByRole("button", { name: "Reply in thread" }).click();
    await page.keyboard.type("And what else?");
    await page.keyboard.press("Enter");
    await expectAnswers(thread.locator(".replies"), 2);

    await thread.getByRole("button", { name: "Bad answer" }).first().click();
    if (name === "Slack") {
      await thread.getByLabel("What was wrong?").fill("Too long");
      await expectAccessible(page, "playground-rating");
      await page.keyboard.press("Enter");
      await thread.getByLabel("What was wrong?").waitFor({ state: "detached" });
    } else await expectText(thread.getByRole("list", { name: "Reactions" }), "👎");
    expect(await pane.getByRole("alert").count()).toBe(0);
    expect(pageErrors).toEqual([]);
  });

  it("answers a command, and a reply under its answer", async () => {
    const pane = paneOf(name);
    // Typed after the mention that the box starts with, which the command replaces.
    await pane.getByRole("textbox").focus();
    await page.keyboard.type("/ask Is this on?");
    expect(await pane.getByRole("textbox").inputValue()).toBe("/ask Is this on?");
    await page.keyboard.press("Enter");
    const answer = pane.locator(".thread:has-text('/ask Is this on?') ~ .thread");
    await expectAnswers(answer, 1);

    await answer.getByRole("button", { name: "Reply in thread" }).click();
    await page.keyboard.type("Tell me more");
    await page.keyboard.press("Enter");
    await expectAnswers(answer.locator(".replies"), 1);
  });

  it("answers a direct message, which is still there after a reload", async () => {
    const pane = paneOf(name);
    await pane.getByRole("radio", { name: "Direct message" }).check();
    await send(pane, "Hello in private");
    await expectAnswers(pane, 1);

    await page.reload();
    await pane.getByRole("radio", { name: "Direct message" }).check();
    await expectAnswers(pane, 1);
    expect(await pane.getByRole("article", { name: "Message from You" }).innerText()).toContain("Hello in private");
  });

  it("renders Markdown, but leaves HTML, script links and images as text", async () => {
    const pane = paneOf(name);
    const html = '<img src="/playground/missing" onerror="document.title=1">';
    await send(pane, `Markup: **bold** ${html} [run](javascript:alert(1)) ![pixel](http://127.0.0.1:1/pixel.png)`);
    const message = threadWith(pane, "Markup:").locator(".markdown");
    expect(await message.innerText()).toBe(`Markup: bold ${html} run Image: pixel (not loaded, on 127.0.0.1:1)`);
    expect(await message.locator("strong").allInnerTexts()).toEqual(["bold"]);
    expect(await message.locator("a").allInnerTexts()).toEqual(["Image: pixel (not loaded, on 127.0.0.1:1)"]);
    expect(await page.locator("img").count()).toBe(0);
    expect(pageErrors).toEqual([]);
  });
});

it("keeps a draft that was refused, and says why", async () => {
  const pane = paneOf("Discord");
  await send(pane, "x".repeat(2_001));
  expect(await pane.getByRole("alert").innerText()).toBe("A message can have at most 2000 characters here.");
  expect(await pane.getByRole("textbox").inputValue()).toHaveLength(2_001);
});

it("shows one pane at a time on a phone", async () => {
  await page.setViewportSize({ width: 360, height: 740 });
  expect(await page.getByRole("heading", { level: 2 }).allInnerTexts()).toEqual(["Slack"]);
  await page.getByRole("radio", { name: "Discord" }).check();
  expect(await page.getByRole("heading", { level: 2 }).allInnerTexts()).toEqual(["Discord"]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await expectAccessible(page, "playground-phone");
});

it("says when it is disconnected, and comes back by itself", async () => {
  await page.route("**/playground/events", (route) => route.abort());
  await page.reload();
  expect(await page.getByRole("alert").innerText()).toContain("Disconnected");
  await page.unrouteAll();
  await expect.poll(() => page.getByRole("alert").count(), PATIENCE).toBe(0);
});

it.each(["", "/main.js", "/events"])("refuses a forwarded request for /playground%s", async (path) => {
  const response = await fetch(product.playgroundUrl + path, { headers: { "x-forwarded-for": "203.0.113.7" } });
  expect([response.status, await response.text()]).toEqual([403, expect.stringContaining("tunnel or proxy")]);
});

it("answers a teammate's forum post that has a file, and your reply to it", async () => {
  const pane = paneOf("Discord");
  await pane.getByText("Forum", { exact: true }).click();
  const forum = pane.locator(".conversation:not([hidden])");
  await forum.getByRole("button", { name: "As teammate" }).click();
  await forum.getByRole("textbox", { name: "Title" }).fill("Build fails");
  await forum.getByRole("textbox", { name: "Write a post" }).fill("@Threadline Why?");
  await forum
    .locator("[type=file]")
    .setInputFiles({ name: "build.log", mimeType: "text/plain", buffer: Buffer.from("exit 1") });
  await forum.getByRole("button", { name: "Remove build.log" }).waitFor();
  await expectAccessible(page, "playground");
  await forum.getByRole("button", { name: "Send" }).click();
  await expectAnswers(forum.locator(".replies"), 1);
  await expectText(forum.getByRole("article", { name: "Message from Teammate" }), "Build fails");
  await forum.getByRole("link", { name: "build.log" }).waitFor();

  await forum.getByRole("button", { name: "As teammate" }).click();
  await forum.getByRole("button", { name: "Reply in thread" }).click();
  await page.keyboard.type("@Threadline And now?");
  await page.keyboard.press("Enter");
  await forum.locator(".replies").getByRole("article", { name: "Message from You" }).waitFor();
  await expectAnswers(forum.locator(".replies"), 2);

  await page.setViewportSize({ width: 360, height: 700 });
  await page.getByRole("radiogroup", { name: "Platform" }).getByText("Discord").click();
  await pane.getByText("general", { exact: true }).click();
  for (const control of [pane.getByRole("radiogroup"), pane.getByRole("button", { name: "Send", exact: true })]) {
    const { x, width } = await control.boundingBox();
    expect(x + width).toBeLessThanOrEqual(360);
  }
  expect(pageErrors).toEqual([]);
});
