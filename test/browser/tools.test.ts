import { readFile } from "node:fs/promises";
import { afterEach, describe, expect, it } from "vitest";
import { replies, say } from "./chat.ts";
import { answersIn, openPlayground, PATIENCE, page, pageErrors, paneOf, product, send, threadWith } from "./stage.ts";

import { expectAccessible } from "./web.ts";

openPlayground();
afterEach(() => expect(pageErrors).toEqual([]));

const expectText = (scope, text) => expect.poll(() => scope.innerText(), PATIENCE).toMatch(text);
const expectAnswer = (thread, text) => expectText(answersIn(thread).last(), text);
const buttonsOn = (card) => card.locator(".card-buttons button").allInnerTexts();

describe.each(["Slack", "Discord"])("the %s pane", (name) => {
  async function ask(text) {
    await send(paneOf(name), `@Threadline ${text}`);
    return threadWith(paneOf(name), text);
  }

  it("shows the progress of a suggested look-up", async () => {
    await paneOf(name).getByRole("button", { name: "Look up order 1042" }).click();
    const thread = threadWith(paneOf(name), "Look up order 1042");
    const progress = thread.getByRole(name === "Slack" ? "listitem" : "group");
    await expectText(progress, /^Look up order.*Running/s);
    if (name === "Slack") await expectText(thread, "Threadline is calling demo_look_up…");
    await expectText(progress, /^Look up order.*Done/s);
    await expectAnswer(thread, /Order 1042 is one desk lamp.*demo model/s);
  });

  it("runs a refund that is approved with the keyboard", async () => {
    const thread = await ask("Refund order 11");
    const card = thread.getByRole("group").first();
    await expectText(card, /^Run Refund order\?.*"order": "11"/s);
    expect(await buttonsOn(card)).toEqual(["Approve", "Deny"]);
    await card.getByRole("button", { name: "Approve" }).press("Enter");
    await expectAnswer(thread, "Order 11 is refunded");
    await expectText(card, "Approved by You.");
    expect(await buttonsOn(card)).toEqual([]);
    expect(await card.evaluate((element) => element === document.activeElement)).toBe(true);
  });

  it("does not run one that is denied", async () => {
    const thread = await ask("Refund order 12");
    await thread.getByRole("button", { name: "Deny" }).click();
    await expectAnswer(thread, /did not go through.*denied/s);
    await expectText(thread.getByRole("group"), "Denied by You.");
  });

  it("takes a question's answer from a button", async () => {
    const thread = await ask("Ship order 13");
    await expectText(thread.getByRole("group"), "How should order 13 be shipped?");
    expect(await buttonsOn(thread.getByRole("group"))).toEqual(["Standard", "Express", "Pick-up"]);
    await thread.getByRole("button", { name: "Express" }).click();
    await expectAnswer(thread, "You chose: Express");
  });

  it("takes a typed answer, whose markup stays inert on the card", async () => {
    const thread = await ask("Ship order 14");
    await thread.getByRole("button", { name: "Express" }).waitFor();
    await thread.getByRole("button", { name: "Reply in thread" }).click();
    await page.keyboard.type("By **bike** <b>today</b>");
    await page.keyboard.press("Enter");
    await expectAnswer(thread, "You chose: By bike");
    await expectText(thread.getByRole("group"), "You answered: By **bike** <b>today</b>");
    expect(await buttonsOn(thread.getByRole("group"))).toEqual([]);
  });

  it("offers a file for download, and shows a reaction", async () => {
    const thread = await ask("Export order 15");
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      thread.getByRole("link", { name: "order-15.csv" }).click(),
    ]);
    expect(download.suggestedFilename()).toBe("order-15.csv");
    expect(await readFile(await download.path(), "utf8")).toBe("order,item,price\n15,Desk lamp,49\n");
    await expectText(thread.getByRole("list", { name: "Reactions" }), "✅");
  });

  it("shows a private notice", async () => {
    await expectAnswer(await ask("Whisper about order 16"), /you alone|DEMO-16/);
    // Without a click or a command to answer, Discord has only the DM for that.
    if (name === "Discord") await paneOf(name).getByRole("radio", { name: "Direct message" }).check();
    const notice = paneOf(name).getByRole("article").filter({ hasText: "DEMO-16" });
    await expectText(notice, name === "Slack" ? "Only visible to you" : "The tracking code of order 16");
  });
});

it("says so when a button or a file is no longer there", async () => {
  const body = JSON.stringify({ platform: "slack", id: "1.2", label: "Approve" });
  const headers = { "content-type": "application/json" };
  const click = await fetch(`${product.playgroundUrl}/clicks`, { method: "POST", headers, body });
  expect([click.status, await click.text()]).toEqual([400, "That button is no longer here."]);
  const file = await fetch(`${product.playgroundUrl}/files/slack/1.2/0`);
  expect([file.status, await file.text()]).toEqual([404, "That file is no longer here."]);
});

it("shows what a job waits for and then its result, in the playground and in web chat", async () => {
  const pane = paneOf("Slack");
  await send(pane, "@Threadline Engrave order 77");
  const thread = threadWith(pane, "Engrave order 77");
  await expectText(thread, "Waiting for the engraving of order 77");
  await page.getByRole("link", { name: "Web chat" }).click();
  await say(page, "Engrave order 78");
  await expectText(replies(page).last(), "Waiting for a job");
  await expectAccessible(page, "job");
  await expectText(replies(page).last(), "Order 78 is engraved.");
  await page.getByRole("link", { name: "Playground" }).click();
  await expectText(thread, "Order 77 is engraved.");
});
