import { tool } from "ai";
import { expect } from "vitest";
import * as z from "zod";
import { pausing } from "../support/world.ts";
import { box, button, choose, messages, replies, say, seed } from "./chat.ts";
import { expectLargeTargets, test } from "./team.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE } from "./web.ts";

const title = (page) => page.getByRole("heading", { level: 1 });
const chats = (page) => page.getByRole("region", { name: "Private chats" }).getByRole("link");
const link = (page, name) => page.getByRole("navigation").getByRole("link", { name });
const mark = (page, name, kind) => link(page, name).getByRole("img", { name: kind });
const found = (page) => page.locator(".row[data-found]");

async function search(page, words) {
  await page.keyboard.press("Control+k");
  await page.getByRole("combobox").fill(words);
}

async function newChat(page) {
  await button(page, "New private chat").click();
  await expectText(title(page), "New chat");
}

test("over HTTPS behind a proxy, a private chat is titled, renamed, found and deleted by its owner alone", async ({
  team,
}) => {
  const { admin, member, model } = await team({ isSecure: true });
  const [hers, his] = [await admin.visit(), await member.visit()];
  expect(his.url()).toMatch(/^https:/);
  await say(his, "Is the build green?");
  await expectText(messages(hers), "Is the build green?");
  for (const page of [hers, his]) await expectText(replies(page), "fake model's answer");

  await newChat(his);
  await expectAccessible(his, "new-chat");
  await say(his, "How do I ask for a raise?");
  await expectText(replies(his), "fake model's answer");
  await expectText(chats(his), "How do I ask for a raise?");
  expect(model.calls).toHaveLength(2);

  await search(hers, "raise");
  await expectText(hers.getByRole("status"), "No message matches.");
  await hers.goto(his.url());
  await hers.getByText("There is no such channel.").waitFor();
  await link(hers, "general").waitFor();
  expect(await chats(hers).count()).toBe(0);
  await button(hers, "Go to the chat").click();
  await expectText(title(hers), "general");

  await choose(his, "Chat menu", "Rename");
  await his.getByLabel("Name", { exact: true }).fill("general");
  await button(his, "Rename").click();
  await expectText(chats(his), "general");
  await search(his, "raise");
  await expectCount(his.getByRole("option"), 1);
  await his.keyboard.press("Enter");
  await expectText(found(his), "How do I ask for a raise?");

  await choose(his, "Chat menu", "Delete chat");
  await button(his.getByRole("dialog"), "Delete").click();
  await expectText(messages(his), "Is the build green?");
  await expectCount(chats(his), 0);
  await search(his, "raise");
  await expectText(his.getByRole("status"), "No message matches.");
});

test("the sidebar shows a colleague's new channel, what is unread and what waits, with no reload", async ({ team }) => {
  const deploy = { description: "Deploys", inputSchema: z.object({}), needsApproval: true, execute: () => "Done" };
  const { admin, member, model, idle } = await team({ agent: { tools: { deploy: tool(deploy) } } });
  const page = await member.visit();
  await expectText(title(page), "general");
  const { id } = await admin.call("POST", `${admin.workspace}/channels`, { name: "releases" });
  await link(page, "releases").waitFor();
  expect(await link(page, "releases").getByRole("img").count()).toBe(0);

  model.script = (_call, index) => (index ? { text: "Deployed." } : { toolCalls: [{ name: "deploy", input: {} }] });
  await admin.say("Ship it", {}, `${admin.workspace}/channels/${id}`);
  for (const kind of ["Unread", "Waits for a decision"]) await mark(page, "releases", kind).waitFor();
  await expectAccessible(page, "marks");
  const otherDevice = await member.visit();
  await link(page, "releases").click();
  await button(page, "Approve").waitFor();
  await link(page, "general").click();
  await expectCount(mark(page, "releases", "Unread"), 0);
  await otherDevice.reload();
  await mark(otherDevice, "releases", "Waits for a decision").waitFor();
  expect(await mark(otherDevice, "releases", "Unread").count()).toBe(0);

  await button(await admin.visit(`/chat?channel=${id}`), "Approve").click();
  await expectCount(mark(page, "releases", "Waits for a decision"), 0);
  await mark(page, "releases", "Unread").waitFor();
  await idle();

  // An answer that ends after its asker has left.
  const { script, go } = pausing("One two three four five six", 2);
  model.script = script;
  await newChat(page);
  await say(page, "Take your time");
  await expectText(replies(page), "One");
  await link(page, "general").click();
  await expectText(title(page), "general");
  expect(await mark(page, "Take your time", "Unread").count()).toBe(0);
  go();
  await mark(page, "Take your time", "Unread").waitFor();

  await admin.call("DELETE", `${admin.workspace}/channels/${id}`);
  await expectCount(link(page, "releases"), 0);
});

test("by keyboard alone, a search leads to a message far back in another channel", async ({ team }) => {
  const world = await team();
  const lines = Array.from({ length: 400 }, (_, index) => `No. ${index}${"\nmore".repeat(index % 4)}`);
  const marked = "## Keys\n**Rotate** `a*b*c`, as [the guide](https://example.com/howto) says";
  const bold = `**${"very ".repeat(70)}bold**`;
  const notice = { kind: "notice", text: marked, isPlain: false, answers: "" };
  await seed(world, [
    ...lines.with(150, "The <b>staging</b> key is in the vault").with(390, "Vault closed"),
    notice,
    { ...notice, text: `${bold} middle ${bold}` },
    "__init__ is **2*3*4**",
  ]);
  const page = await world.member.visit();
  await page.locator("[role=textbox]:focus").waitFor();
  await button(page, "New private chat").press("Enter");
  await expectText(title(page), "New chat");

  async function expectLedTo(text) {
    await expectText(found(page), text);
    await page.locator("[role=textbox]:focus").waitFor();
    await expect.poll(async () => (await found(page).boundingBox()).y, PATIENCE).toSatisfy((y) => y > 40 && y < 640);
  }
  await search(page, "vault");
  await expectCount(page.getByRole("option"), 2);
  await page.keyboard.press("ArrowDown");
  await expectText(page.getByRole("option", { selected: true }), "<b>staging</b>");
  await expectAccessible(page, "search");
  await page.keyboard.press("Enter");
  await expectLedTo("key is in the vault");
  await expectAccessible(page, "found");
  await expectLedTo("key is in the vault");

  await search(page, "closed VAULT");
  await expectCount(page.getByRole("option"), 1);
  await page.keyboard.press("Enter");
  await expectLedTo("Vault closed");

  await search(page, "rotate");
  await expectText(page.getByRole("option"), "Keys Rotate a*b*c, as the guide says");
  await page.getByRole("combobox").fill("middle");
  await expectText(page.getByRole("option"), /…[^*]+bold middle very[^*]+…$/);
  await page.getByRole("combobox").fill("init");
  await expectText(page.getByRole("option"), "__init__ is 2*3*4");
  await page.getByRole("combobox").fill("howto");
  await expectText(page.getByRole("option").locator("mark"), "howto");
  await page.getByRole("combobox").fill("more");
  await expectCount(page.getByRole("option"), 21);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await expectCount(page.getByRole("option"), 41);
  await expectText(page.getByRole("option", { selected: true }), "No. 37");
  await page.keyboard.press("Escape");
  await box(page).waitFor();
});

test("on a phone, the drawer, a chat's menu and the search have targets of 44 px", async ({ team }) => {
  const { admin, member, idle } = await team();
  for (let count = 0; count < 10; count++)
    await member.call("POST", "/api/chat", { message: `Plans for week ${count}` });
  const page = await member.visit("/chat", PHONE);
  await button(page, "Channels").tap();
  await newChat(page);
  await admin.say("What are our plans for the release that was put off last week, and who is to tell the customers?");
  await idle();
  await page.getByRole("img", { name: "News in another channel" }).waitFor();
  await expectLargeTargets(page, ".channel-header");
  await button(page, "Chat menu").tap();
  await page.getByRole("menu").waitFor();
  await expectLargeTargets(page, "[role=menu]");
  await page.keyboard.press("Escape");

  await button(page, "Channels").tap();
  await expectCount(chats(page), 5);
  await expectLargeTargets(page, "[role=dialog]");
  await expectAccessible(page, "phone-drawer");
  await button(page, "Show 6 more").tap();
  await expectCount(chats(page), 11);
  await button(page, "Search").tap();
  await page.locator("[role=combobox]:focus").fill("week plans");
  await expectCount(page.getByRole("option"), 11);
  await expectLargeTargets(page, "[role=dialog]");
  await expectAccessible(page, "phone-search");
  await page.getByRole("option").first().tap();
  await expectText(found(page), "our plans for the release");
});

test("a channel offers only the agents that work in it", async ({ team }) => {
  const agents = { helper: {}, billing: { channels: ["general"] }, oncall: { channels: ["C0ELSEWHERE"] }, writer: {} };
  const { member } = await team({ bot: { agents } });
  const page = await member.visit();
  const offered = async () => {
    await button(page, /^Pinned agent/).click();
    await page.getByRole("menu").waitFor();
    const names = await page.getByRole("menuitemradio").allInnerTexts();
    await page.keyboard.press("Escape");
    return names.slice(1).map((name) => name.toLowerCase());
  };
  expect(await offered()).toEqual(["helper", "billing", "writer"]);
  await newChat(page);
  expect(await offered()).toEqual(["helper", "writer"]);
  await expect(member.call("PATCH", member.general, { pinnedAgent: "oncall" })).rejects.toThrow(
    /^400 .*helper, billing, writer\.$/,
  );
});
