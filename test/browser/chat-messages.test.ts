import { MockLanguageModelV4 } from "ai/test";
import sharp from "sharp";
import { expect } from "vitest";
import { calls, callThenReport, recorded } from "../support/tools.ts";
import { box, button, messages, replies, say, seed, untilQuiet } from "./chat.ts";
import { expectLargeTargets, test } from "./team.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE } from "./web.ts";

const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

async function copied(page, message, label: string) {
  await message.hover();
  await button(message, label).click();
  await button(message, "Copied").waitFor();
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a message is edited and deleted by keyboard, and a colleague on a phone follows", async ({ team }) => {
  const refund = recorded();
  const world = await team({ agent: { tools: { refund: refund.tool } } });
  world.model.script = callThenReport({ ...calls("refund", { order: "A1" }), text: "Looking." });
  const [hers, his] = [await world.admin.visit("/chat", CLIPBOARD), await world.member.visit("/chat", PHONE)];
  await say(hers, "call it for teh-order-4711");
  await expectText(replies(his), "refunded A1");
  await untilQuiet(hers);
  expect(await copied(hers, replies(hers), "Copy reply")).toBe("Looking.\n\nResult: refunded A1");
  expect(await copied(hers, messages(hers), "Copy message")).toBe("call it for teh-order-4711");
  expect(await messages(his).getByRole("button").count()).toBe(1);

  await button(hers, "Edit").press("Enter");
  await hers.keyboard.type(" never mind");
  await hers.keyboard.press("Escape");
  await hers.locator("[aria-label=Edit]:focus").press("Enter");
  await expectAccessible(hers, "editing");
  await hers.keyboard.press("ControlOrMeta+a");
  await hers.keyboard.type("call it for the order\n");
  await expectText(messages(his), /Edited\s+call it for the order/);
  await expectText(replies(his), "may have taken effect already");
  await expectCount(replies(his), 1);
  await button(hers, "Deny").click();
  await expectText(replies(his).locator("[aria-expanded]"), /Denied/);
  expect(refund.runs).toHaveLength(1);
  expect(await (await world.member.fetch("GET", `${world.member.general}/export`)).text()).not.toContain("4711");

  await say(his, "Thanks");
  await expectCount(messages(hers), 2);
  await untilQuiet(his);
  await expectLargeTargets(his, "main");
  await expectAccessible(his, "phone-messages");
  await button(his, "Edit").tap();
  await expectLargeTargets(his, "main");
  await expectAccessible(his, "phone-editing");

  await button(hers, "Delete").press("Enter");
  await expectAccessible(hers, "deleting");
  await button(hers.getByRole("dialog"), "Delete").press("Enter");
  for (const page of [hers, his]) await expectCount(page.locator("[role=log] article"), 2);
  await hers.locator("[role=log]:focus").waitFor();
});

test("Retry counts once, Stop is there while one types, and the bare words are true here", async ({ team }) => {
  const world = await team();
  const [hers, his] = [await world.admin.visit(), await world.member.visit()];
  await say(hers, "Count");
  await expectText(replies(his), "fake model's answer");
  world.model.script = { text: "One two three four five six seven", hangAfterChunks: 1 };
  const sending = his.waitForRequest("**/messages");
  await button(his, "Retry").evaluate((retry) => [retry.click(), retry.click()]);
  expect((await sending).postDataJSON().retries).toBe((await world.admin.entries())[0].id);
  await expectText(replies(hers), "One");
  await box(his).fill("Next");
  await expectAccessible(his, "stop-and-send");
  await button(his, "Stop").click();
  await world.idle();
  await expectText(box(his), "Next");
  await expectCount(messages(hers), 2);
  expect(world.model.calls).toHaveLength(2);

  await say(hers, "mute");
  await expectText(replies(his).last(), "cannot be muted");
  await say(hers, "help");
  await expectText(replies(his).last(), "answers every message here");
  expect(await replies(his).last().innerText()).not.toMatch(/mute|mention|thread\b/i);

  await button(hers, "New channel").click();
  await hers.getByRole("dialog").getByRole("textbox").fill("   ");
  await hers.keyboard.press("Enter");
  await expectText(hers.getByRole("alert"), "Fill in “Name”.");
});

test("a send that hangs is told and survives a reload, and a silent stream is replaced", async ({ team }) => {
  const { admin, member } = await team();
  let isSilent = true;
  const [hers, his] = await Promise.all([
    admin.visit("/chat", { before: (page) => page.route("**/messages", () => {}) }),
    member.visit("/chat", { before: (page) => page.route("**/events?*", (route) => isSilent || route.continue()) }),
  ]);
  await say(hers, "Do not lose this");
  await expectText(hers.getByRole("main"), "Reconnecting…");
  await hers.reload();
  await hers.unrouteAll();
  await expectText(hers.locator("[contenteditable=true]"), "Do not lose this");
  await button(hers, "Send").click();
  await expectText(his.getByRole("main"), "Reconnecting…");
  isSilent = false;
  await expectText(replies(his), "fake model's answer");
  await expectCount(messages(his), 1);
  await expectCount(his.getByText("Reconnecting…"), 0);
});

test("what is typed stays, and an answer's mathematics and line breaks are set", async ({ team }) => {
  const world = await team();
  const typed = ["[ERROR]: timeout", "handlers[0](event) ![a](b) <c:d>", "[^1]: note", "Total\n---", "$a$ <br>"];
  await seed(world, [...typed, "2. b\n4. d\n7. g", "+ new\n- old"]);
  const fetched = [];
  const page = await world.member.visit("/chat", {
    ...PHONE,
    before: (each) => each.on("requestfinished", (request) => fetched.push(request.url())),
  });
  await expectCount(messages(page), 7);
  expect((await page.locator("[role=log] .markdown").allInnerTexts()).slice(0, 5)).toEqual(typed);
  expect(await page.locator(".markdown ol li").evaluateAll((all) => all.map(({ value }) => value))).toEqual([2, 4, 7]);
  expect(await page.locator(".markdown ul li").first().getAttribute("style")).toContain('"+ "');
  expect(fetched.join()).not.toContain("math");

  world.model.script = {
    text: String.raw`It costs $5 or **more**, up to $10, in $HOME/$USER \[1\]. With $a_1 * b_1$ and \(x^2\):

\[
\sum_{i=1}^n \frac{1}{i^2} \le \frac{\pi^2}{6}
\]

$$\sqrt{2}$$ ${"`$code$`"} $\href{https://example.com}{x}$ $\wrong{$

| a |
| - |
| one<br>two |`,
  };
  await world.admin.say("Sum it");
  await expectText(replies(page).locator("td"), /^one\ntwo$/);
  await untilQuiet(page);
  await expectCount(page.locator(".formula"), 5);
  await expectCount(page.locator(".formula[data-block=true]"), 2);
  await expectCount(replies(page).locator("a"), 0);
  await expectText(replies(page), "It costs $5 or more, up to $10, in $HOME/$USER [1].");
  expect(await replies(page).locator("code").allInnerTexts()).toEqual(["$code$", "\\wrong{"]);
  await expect.poll(() => fetched.join(), PATIENCE).toMatch(/KaTeX_Math.*woff2/);
  await expectAccessible(page, "mathematics");
});

test("a file that will not be read says so before it is sent", async ({ team }) => {
  const page = await (await team()).member.visit("/chat", PHONE);
  const file = (name, mimeType, text) => ({ name, mimeType, buffer: Buffer.from(text) });
  await page
    .locator("input[type=file]")
    .setInputFiles([
      file("notes.txt", "text/plain", "Plain words"),
      file("logs.zip", "application/zip", "PK\x03\x04 and more"),
      file("photo.png", "image/png", "No picture"),
    ]);
  const notices = page.locator(".composer .notice");
  await expectText(notices, /^logs.zip will not be read: it is an archive\. Unpack.*\s+photo.png .* damaged/);
  await expectLargeTargets(page, ".composer");
  await expectAccessible(page, "unreadable");
  await button(page, "Remove logs.zip").click();
  await expectCount(notices, 1);
  expect(await button(page, "Send").isEnabled()).toBe(true);
});

test("a picture that the model draws is shown to everyone, with its sources", async ({ team }) => {
  const png = await sharp({ create: { width: 60, height: 40, channels: 3, background: "teal" } })
    .png()
    .toBuffer();
  const chunks = [
    { type: "file", mediaType: "image/png", data: { type: "data", data: png } },
    { type: "source", sourceType: "url", id: "1", url: "https://example.com/teal", title: "Teal" },
    { type: "finish", finishReason: { unified: "stop" }, usage: { inputTokens: {}, outputTokens: {} } },
  ];
  const model = new MockLanguageModelV4({ doStream: async () => ({ stream: ReadableStream.from(chunks) }) });
  const { admin, member } = await team({ agent: { model } });
  const page = await member.visit("/chat", PHONE);
  await admin.say("Draw");
  const width = () =>
    replies(page)
      .locator("img")
      .evaluate((image) => image.naturalWidth);
  await expect.poll(width, PATIENCE).toBe(60);
  await button(page, "1 source").tap();
  await expectText(replies(page).getByRole("link"), "Teal");
  await expectLargeTargets(page, "main");
});
