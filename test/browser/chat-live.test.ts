import { expect } from "vitest";
import { pausing, until, words } from "../support/world.ts";
import { box, button, choose, messages, replies, say, setHidden, untilQuiet } from "./chat.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, test } from "./web.ts";

const TEXT = words(60);
const answerOf = (page) => replies(page).last().locator(".markdown");
const expectWhole = (page) => expect.poll(() => answerOf(page).allInnerTexts(), PATIENCE).toEqual([TEXT]);

/** Counts the event streams that the server holds open. */
function watchStreams({ server }) {
  const streams = { open: 0 };
  server.on("request", ({ url }, response) => {
    if (!url.includes("/events")) return;
    streams.open++;
    response.on("close", () => streams.open--);
  });
  return streams;
}

test("a message shows before the server has it, and its reply streams with its marks closed", async ({ site }) => {
  const world = await site();
  const { script, go } = pausing("This is **very important** to know.", 1);
  world.model.script = script;
  const page = await world.visit();
  await page.getByRole("heading", { name: /^Ask/ }).waitFor();
  await box(page).and(page.locator("[contenteditable]")).waitFor();
  await expectAccessible(page, "empty");

  const held = Promise.withResolvers();
  await page.route("**/messages", (route) => held.promise.then(() => route.continue()));
  await say(page, "Hello there");
  await expectText(messages(page), /Sending….*Hello there/s);
  await expectText(replies(page), "Thinking…");
  held.resolve();

  await expect.poll(() => answerOf(page).locator("strong").allInnerTexts(), PATIENCE).toEqual(["very i"]);
  await expectAccessible(page, "streaming");
  go();
  await untilQuiet(page);
  expect(await answerOf(page).innerText()).toBe("This is very important to know.");
  expect(await messages(page).allInnerTexts()).toEqual([expect.not.stringContaining("Sending")]);
  await expectText(page.locator("main > [aria-live]"), "to know.");
});

test("a reload and a second tab pick a reply up in mid-stream", async ({ site }) => {
  const world = await site();
  const { script, go } = pausing(TEXT, 6);
  world.model.script = script;
  const page = await world.visit();
  await say(page, "Count");
  await expectText(answerOf(page), "word14");
  await page.reload();
  const second = await world.visit();
  for (const tab of [page, second]) {
    await expectText(answerOf(tab), /^word0 .*word14/);
    await button(tab, "Stop").waitFor();
  }
  go();
  for (const tab of [page, second]) await expectWhole(tab);
  expect(world.model.calls).toHaveLength(1);
});

test("a dropped connection is announced, and what was missed is made up", async ({ site }) => {
  const world = await site();
  const { script, go } = pausing(TEXT, 3);
  world.model.script = script;
  const page = await world.visit();
  await say(page, "Count");
  await expectText(answerOf(page), "word5");

  await page.route("**/events?*", (route) => route.abort());
  world.server.closeAllConnections();
  await expectText(page.getByRole("status"), "Reconnecting");
  await expectAccessible(page, "offline");
  go();
  await world.idle();
  await page.unrouteAll();
  await expectWhole(page);
  await expectCount(page.getByText("Reconnecting"), 0);
  await button(page, "Send").waitFor();
});

test("a send whose answers are all lost keeps the draft, and arrives once when it is sent again", async ({ site }) => {
  const world = await site();
  const page = await world.visit("/chat", { before: (tab) => tab.route("**/events?*", (route) => route.abort()) });
  const clientIds = [];
  page.on("request", (sent) => sent.url().endsWith("/messages") && clientIds.push(sent.postDataJSON().clientId));
  await page.route("**/messages", (route) => route.fetch().then(() => route.abort()));
  await say(page, "Only once");
  await expectText(page.getByRole("alert"), "The server cannot be reached.");
  expect(await box(page).innerText()).toBe("Only once");

  await page.unroute("**/messages");
  await button(page, "Send").click();
  await until(() => clientIds.length === 4);
  await page.unrouteAll();
  await expectText(answerOf(page), "fake model's answer");
  expect(new Set(clientIds).size).toBe(1);
  expect([await messages(page).count(), world.model.calls.length]).toEqual([1, 1]);
});

test("two people in a channel see each other's messages and replies", async ({ site }) => {
  const world = await site();
  world.model.script = (_call, index) => ({ text: `Answer ${index + 1}` });
  const first = await world.visit();
  const second = await world.visit("/chat", { as: await world.join("Guest", { role: "member" }) });
  await say(first, "From the admin");
  await expectText(replies(second), "Answer 1");
  await say(second, "From the guest");
  for (const page of [first, second]) {
    await expectText(page.getByRole("log"), /Admin.*From the admin.*Answer 1.*Guest.*From the guest.*Answer 2/s);
  }
});

test("a reply can be stopped, copied and asked for again", async ({ site }) => {
  const world = await site();
  world.model.script = { text: TEXT, hangAfterChunks: 2 };
  const page = await world.visit("/chat", { permissions: ["clipboard-read", "clipboard-write"] });
  await say(page, "Count");
  await expectText(answerOf(page), "word3");
  await button(page, "Stop").click();
  await untilQuiet(page);
  expect(world.model.calls[0].open).toBe(false);

  world.model.script = { text: "A **second** try." };
  await replies(page).first().hover();
  await button(page, "Retry").click();
  await expectText(answerOf(page), "A second try.");
  expect(await messages(page).locator(".markdown").allInnerTexts()).toEqual(["Count", "Count"]);
  await button(replies(page).last(), "Copy reply").click();
  await button(page, "Copied").waitFor();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("A **second** try.");
});

test("a hidden tab holds a stream only while a reply is due, and then raises a notification", async ({ site }) => {
  const world = await site();
  const streams = watchStreams(world);
  const page = await world.visit("/chat", {
    // A browser without a screen shows none, and never grants the permission.
    before: (tab) =>
      tab.addInitScript(() => {
        globalThis.raised = [];
        globalThis.Notification = class {
          static permission = "default";
          static requestPermission = async () => Object.assign(Notification, { permission: "granted" }).permission;
          constructor(title, { body }) {
            globalThis.raised.push([title, body]);
          }
        };
      }),
  });
  const raised = () => page.evaluate(() => globalThis.raised);
  await until(() => streams.open === 1);
  await setHidden(page, true);
  await until(() => streams.open === 0);
  await world.admin.say("While you were away");
  await world.idle();
  expect(await messages(page).count()).toBe(0);
  await setHidden(page, false);
  await expectText(page.getByRole("log"), /While you were away.*fake model's answer/s);

  await choose(page, "Channel menu", "Notify me of replies");
  await until(async () => (await world.admin.call("GET", world.admin.general)).channel.notifyOnComplete);
  world.model.script = { text: "Seen at once." };
  await world.admin.say("While you watch");
  await expectText(answerOf(page), "Seen at once.");
  await untilQuiet(page);

  const { script, go } = pausing("All done at last, and more.", 1);
  world.model.script = script;
  await world.admin.say("A slow one");
  await expectText(answerOf(page), "All done");
  await setHidden(page, true);
  go();
  await expect.poll(raised, PATIENCE).toEqual([["general", "All done at last, and more."]]);
  await until(() => streams.open === 0);
});

test("the plain box hands its text and the focus to the editor", async ({ site }) => {
  const world = await site();
  const held = Promise.withResolvers();
  const page = await world.visit("/chat", {
    before: (tab) => tab.route("**/chunks/composer-*", (route) => held.promise.then(() => route.continue())),
  });
  const height = async () => (await page.locator(".dock").boundingBox()).height;
  await page.locator("textarea:focus").waitFor();
  await page.keyboard.type("Sent from the plain box");
  await page.keyboard.press("Enter");
  await expectText(answerOf(page), "fake model's answer");
  await page.keyboard.type("Typed before");
  const before = await height();
  held.resolve();
  await page.keyboard.type(", during and after the swap", { delay: 25 });
  await page.locator("[contenteditable=true]:focus").waitFor();
  expect(await box(page).innerText()).toBe("Typed before, during and after the swap");
  expect(await height()).toBe(before);
});

test("a message that must wait is marked as seen until it is answered", async ({ site }) => {
  const world = await site();
  const { script, go } = pausing(TEXT, 6);
  world.model.script = script;
  const page = await world.visit();
  await say(page, "Count");
  await expectText(answerOf(page), "word14");
  await say(page, "And backwards");
  await expectText(messages(page).last(), /Seen.*And backwards/s);
  expect(await messages(page).first().innerText()).not.toContain("Seen");
  go();
  await untilQuiet(page);
  expect(await messages(page).last().innerText()).not.toContain("Seen");
});
