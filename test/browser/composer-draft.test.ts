import { expect } from "vitest";
import { compose } from "./composer.ts";
import { expectAccessible, expectCount, expectText, test } from "./web.ts";

test("a draft with code and a file is there after a reload, and is gone once it is sent", async ({ site }) => {
  const { page, root, box, type, transfer, button, ...expecting } = await compose(await site());
  await transfer("paste", {}, { "notes.txt": "some notes" });
  await type("Read_this\n```js\nlet a");
  const text = "Read_this\n```js\nlet a\n```";
  await expecting.expectDraft(text, ["notes.txt"]);
  await page.reload();
  await expecting.expectLines(["Read_this", "let a"]);
  await expectText(box.locator("pre .hljs-keyword"), "let");
  await button("Send").click();
  await expecting.expectSent([text]);
  expect((await expecting.messages())[0].files).toMatchObject([{ name: "notes.txt" }]);
  await expecting.expectDraft("");
  await page.reload();
  await expecting.expectLines([""]);
  await expectCount(root.getByRole("listitem"), 0);
});

test("leaving the page saves what the pause had not", async ({ site }) => {
  const { page, type, expectDraft } = await compose(await site(), { before: (page) => page.clock.install() });
  await page.clock.pauseAt(Date.now() + 10_000);
  await type("Half a thought");
  await page.goto("about:blank");
  await expectDraft("Half a thought");
});

test("a slow save that lands after the send does not bring the message back", async ({ site }) => {
  const { page, type, expectSent, expectDraft } = await compose(await site());
  const held = Promise.withResolvers();
  await page.route("**/draft", held.resolve, { times: 1 });
  await type("Once only");
  const route = await held.promise;
  await page.keyboard.press("Enter");
  await expectSent(["Once only"]);
  await route.continue();
  await (await route.request().response()).finished();
  await expectDraft("");
});

test("a message that could not be sent comes back, ahead of what was typed since", async ({ site }) => {
  const { page, root, type, expectLines, expectSent, expectDraft } = await compose(await site());
  const held = Promise.withResolvers();
  await page.route("**/messages", async (route) => {
    await held.promise;
    await route.fulfill({ status: 429, json: { error: "Slow down a little." } });
  });
  await type("First");
  await page.keyboard.press("Enter");
  await type("Second");
  held.resolve(undefined);
  await expectText(root.getByRole("alert"), "Your message was not sent. Slow down a little.");
  await expectLines(["First", "Second"]);
  await expectDraft("First\nSecond");
  await expectAccessible(page, "composer-not-sent");
  await page.unroute("**/messages");
  await page.keyboard.press("Enter");
  await expectSent(["First\nSecond"]);
  await expectCount(root.getByRole("alert"), 0);
});

test("a draft that could not be saved says so, and is saved later", async ({ site }) => {
  const { page, root, type, expectDraft } = await compose(await site());
  await page.route("**/draft", (route) => route.abort());
  await type("Offline");
  await expectText(root, "The draft is not saved.");
  await page.unroute("**/draft");
  await expectDraft("Offline");
  await expectCount(root.getByText("not saved"), 0);
});

test("each channel has its own draft, and an upload goes on while another is open", async ({ site }) => {
  const world = await site();
  await world.admin.call("POST", `${world.admin.workspace}/channels`, { name: "Other" });
  const { page, type, transfer, expectLines, expectDraft } = await compose(world);
  const held = Promise.withResolvers();
  await page.route("**/parts/0", held.resolve);
  await transfer("drop", {}, { "slow.txt": "slow" });
  await type("For general");
  await page.getByRole("link", { name: "Other" }).click();
  await expectLines([""]);
  await (await held.promise).continue();
  await expectDraft("For general", ["slow.txt"]);
  await page.getByRole("link", { name: "general" }).click();
  await expectLines(["For general"]);
});
