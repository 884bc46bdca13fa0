import { readFile } from "node:fs/promises";
import { expect } from "vitest";
import { calls, callThenReport } from "../support/tools.ts";
import { pausing, until } from "../support/world.ts";
import { box, button, changeSettings, choose, messages, replies, say, untilQuiet } from "./chat.ts";
import { expectAccessible, expectCount, expectText, PATIENCE, PHONE, test } from "./web.ts";

const AGENTS = {
  helper: { name: "Helper", instructions: "You help." },
  lawyer: { name: "Lawyer", description: "Reads contracts", instructions: "You read contracts." },
};

const title = (page) => page.getByRole("heading", { level: 1 });

test("channels of all four types are made, kept in the address, renamed and deleted", async ({ site }) => {
  const world = await site({ bot: { agents: AGENTS } });
  const page = await world.visit();
  async function create(type, fill, name) {
    await button(page, "New channel").click();
    await page.getByRole("radio", { name: type }).check();
    await fill();
    if (type === "Issue") await expectAccessible(page, "new-channel");
    await button(page, "Create").click();
    await expectText(title(page), name);
  }
  await create("General", () => page.getByLabel("Name", { exact: true }).fill("releases"), "releases");
  await create("App", () => page.getByLabel("App id").fill("billing"), "billing");
  await create("Agent", () => page.getByRole("combobox", { name: "Agent" }).selectOption("Lawyer"), "Lawyer");
  await say(page, "Is this binding?");
  await expectText(replies(page), /Lawyer.*fake model's answer/s);
  await create("Issue", () => page.getByLabel("Issue id").fill("ENG-7/a b"), "ENG-7/a b");
  await expectText(
    page.getByRole("navigation"),
    /Channels\s+general\s+releases\s+Issues\s+ENG-7.*Agents\s+Lawyer\s+Apps\s+billing/s,
  );

  await page.reload();
  await expectText(title(page), "ENG-7");
  await page.goBack();
  await expectText(messages(page), "Is this binding?");

  await page.keyboard.press("Control+k");
  await page.keyboard.type("l");
  await page.keyboard.press("ArrowDown");
  await expectAccessible(page, "find");
  await page.keyboard.press("Enter");
  await expectText(title(page), "releases");
  await page.locator("[role=textbox]:focus").waitFor();

  await choose(page, "Channel menu", "Rename");
  await page.getByRole("dialog").getByLabel("Name").fill("launches");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "launches" }).waitFor();
  await page.locator("[aria-label='Channel menu']:focus").waitFor();

  const other = await world.visit(page.url());
  await expectText(title(other), "launches");
  await choose(page, "Channel menu", "Delete channel");
  await button(page.getByRole("dialog"), "Delete").click();
  await expectText(title(page), "general");
  await expectText(other.getByRole("main"), /did not open.*no such channel/s);
  await expectCount(other.getByRole("link", { name: "launches" }), 0);
  await expectAccessible(other, "no-channel");
});

test("people join by invite, switch workspaces, are removed and sign out", async ({ site }) => {
  const world = await site();
  const page = await world.visit();
  await choose(page, /^Workspace/, "Invite people");
  await expectAccessible(page, "invite");
  await button(page, "Create link").click();
  const link = await page.getByLabel("Invite link").inputValue();
  await expectAccessible(page, "invite-link");
  await page.keyboard.press("Escape");

  const guest = await world.visit("/chat", { as: null });
  await expectText(guest.getByRole("main"), /private.*Ask for an invite link/s);
  await expectAccessible(guest, "signed-out");
  async function join(address) {
    await guest.goto(address);
    await guest.getByLabel("Your name").fill("Guest");
    await guest.keyboard.press("Enter");
  }
  await guest.goto("/chat#invite=wrong");
  await expectText(guest.getByRole("main"), "This invite has expired");
  await join(link);
  await expectText(title(guest), "general");
  expect(guest.url()).not.toContain("invite");
  await button(guest, /^Workspace/).click();
  expect(await guest.getByRole("menuitem").allInnerTexts()).toEqual(["Members", "Your devices", "Sign out"]);

  const other = await world.join("Owner", { workspaceId: "other", workspaceName: "Elsewhere" });
  await other.say("Only in the other one");
  await join(
    new URL((await other.call("POST", `${other.workspace}/invites`, {})).url).href.replace(/^.*\/chat/, "/chat"),
  );
  await expectText(messages(guest), "Only in the other one");
  await button(guest, "Workspace: Elsewhere").click();
  await expectAccessible(guest, "workspaces");
  await guest.getByRole("menuitemradio", { checked: false }).click();
  await guest.getByRole("heading", { name: /^Ask/ }).waitFor();

  await choose(page, /^Workspace/, "Members");
  await button(page, "Remove Guest").waitFor();
  await expectAccessible(page, "members");
  await button(page, "Remove Guest").click();
  await button(page, "Remove").click();
  await expectCount(page.getByRole("listitem"), 1);
  await expectText(guest.getByRole("main"), "You are not in this workspace");
  await guest.reload();
  await expectText(guest.getByRole("main"), "You are not in this workspace");

  await button(guest, "Go to Elsewhere").click();
  await choose(guest, /^Workspace/, "Sign out");
  await button(guest, "Sign out").click();
  await guest.getByText("You are not signed in").waitFor();
});

test("a member who is removed during a reply is shown as signed out, and the page stops asking", async ({ site }) => {
  const world = await site();
  const member = await world.join("Second");
  const elsewhere = world.admin.via(world.through(world.instance));
  await world.start();
  const [page, own] = [await world.visit("/chat", { as: member }), await world.visit()];
  const { script, go } = pausing("The first words of it, and then the later ones.");
  world.model.script = script;
  await say(page, "Hello");
  await expectText(replies(page), "The first words");
  await elsewhere.call("DELETE", `${elsewhere.workspace}/members/${member.id}`);
  await expectText(page.getByRole("main"), /You are signed out.*Ask for an invite link/s);

  const asked = [];
  page.on("request", (request) => asked.push(request.url()));
  go();
  await expectText(replies(own), "the later ones");
  await page.waitForTimeout(1500);
  expect(await page.locator("body").innerText()).not.toContain("words");
  expect(asked).toEqual([]);
});

test("a page whose session ends says so, and one that cannot reach the server can try again", async ({ site }) => {
  const world = await site();
  const page = await world.visit("/chat", { before: (tab) => tab.route("**/session", (route) => route.abort()) });
  await expectText(page.getByRole("main"), "The server cannot be reached.");
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expectText(title(page), "general");
  await world.admin.call("DELETE", "/api/web/session");
  world.server.closeAllConnections();
  await page.getByText("You are not signed in").waitFor();
});

test("a pinned agent answers, people and the agent share the to-dos, and the channel is exported", async ({ site }) => {
  const world = await site({ bot: { agents: AGENTS } });
  world.model.script = callThenReport(calls("todo", { action: "add", text: "Read clause 4" }));
  const page = await world.visit();
  await button(page, /^Pinned agent/).click();
  await expectAccessible(page, "pin");
  await page.getByRole("menuitemradio", { name: /Lawyer/ }).click();
  await button(page, "Pinned agent: Lawyer").waitFor();
  await page.getByRole("button", { name: "To-dos" }).click();
  await page.getByLabel("Add a to-do").fill("Sign it");
  await page.keyboard.press("Enter");
  await say(page, "Please call your list");
  await page.getByRole("checkbox", { name: "Read clause 4" }).check();
  expect(world.lastPrompt()).toContain("You read contracts.");
  await untilQuiet(page);

  await page.getByLabel("Edit Sign it").fill("Sign it today");
  await page.keyboard.press("Enter");
  const stored = async () =>
    (await world.admin.call("GET", world.admin.general)).todos.map(({ text, done }) => [text, done]);
  await expect.poll(stored, PATIENCE).toEqual([
    ["Sign it today", false],
    ["Read clause 4", true],
  ]);
  await expectAccessible(page, "todos");

  await page.route("**/todos/*", (route) => route.abort(), { times: 1 });
  await button(page, "Delete Sign it today").click();
  await expectText(page.getByRole("alert"), "cannot be reached");
  await button(page, "Delete Sign it today").click();
  await expect.poll(stored, PATIENCE).toEqual([["Read clause 4", true]]);

  for (const [item, name, content] of [
    ["Export as Markdown", "general.md", /\n\nPlease call your list/],
    ["Export as JSON", "general.json", /"text": ?"Please call your list"/],
  ]) {
    const [download] = await Promise.all([page.waitForEvent("download"), choose(page, "Channel menu", item)]);
    expect(download.suggestedFilename()).toBe(name);
    expect(await readFile(await download.path(), "utf8")).toMatch(content);
  }
});

test("settings start at their defaults, take effect and outlast a reload, as does a draft", async ({ site }) => {
  const world = await site();
  await world.admin.say("Hello");
  const page = await world.visit("/chat", { colorScheme: "dark" });
  const isDark = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor === "rgb(12, 13, 16)");
  await expectCount(page.locator("time"), 2);
  expect(await isDark()).toBe(true);
  await button(page, "Settings").hover();
  await expectText(page.locator(".tooltip:visible"), "Settings");
  await changeSettings(page, async (dialog) => {
    await expectText(dialog.locator("label:has(:checked)"), /^System\nStandard\nAutoscroll.*\nTimestamps/s);
    await expectAccessible(page, "settings");
    expect(await isDark()).toBe(false);
    await dialog.getByRole("radio", { name: "Dark" }).check();
    await dialog.getByRole("switch", { name: /Timestamps/ }).uncheck();
  });
  await page.locator("[contenteditable=true]").fill("Half a thought");
  await until(async () => (await world.admin.call("GET", world.admin.general)).draft.text);
  await page.reload();
  await expectCount(messages(page), 1);
  expect([await isDark(), await page.locator("time").count()]).toEqual([true, 0]);
  await expectText(box(page), "Half a thought");
});

test("on a phone the channels are in a drawer", async ({ site }) => {
  const world = await site({ bot: { agents: AGENTS } });
  await world.admin.call("POST", `${world.admin.workspace}/channels`, { name: "releases" });
  const page = await world.visit("/chat", PHONE);
  await expectText(title(page), "general");
  await expectAccessible(page, "empty-phone");
  expect(await page.getByRole("navigation").count()).toBe(0);
  await button(page, "Channels").tap();
  await expectAccessible(page, "drawer-phone");
  await page.getByRole("link", { name: "releases" }).tap();
  await expectText(title(page), "releases");
  await page.getByRole("button", { name: "To-dos" }).tap();
  await page.getByRole("dialog", { name: "To-dos" }).waitFor();
  await expectAccessible(page, "todos-phone");
  await button(page, "Close").tap();
  await button(page, "Channels").tap();
  await button(page, "New channel").tap();
  await expectAccessible(page, "new-channel-phone");
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
});
