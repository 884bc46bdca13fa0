import { createServer } from "node:http";
import { expect, onTestFinished } from "vitest";
import { listenOnLoopback } from "../support/serve-fakes.ts";
import { button, messages, replies, say } from "./chat.ts";
import { expectAccessible, expectText, PHONE, test } from "./web.ts";

/** Another page on this machine, which includes the script with the attributes in its address. */
async function hostPage() {
  const server = createServer(({ url }, response) => {
    const query = new URL(url, "http://localhost").searchParams;
    response.setHeader("content-type", "text/html");
    response.end(`<!doctype html><html lang="en"><title>Tracker</title><h1>Tracker</h1>
      <script src="${query.get("bot")}/threadline/embed.js" ${query.get("attributes") ?? ""}></script>`);
  });
  const sameSite = await listenOnLoopback(server);
  onTestFinished(() => server.close().closeAllConnections());
  const address = (origin, bot, attributes = "") => `${origin}/?${new URLSearchParams({ bot, attributes })}`;
  return { sameSite, crossSite: sameSite.replace("127.0.0.1", "localhost"), address };
}

const panelOf = (page) => page.frameLocator("iframe[title=Chat]");
const idsAgent = {
  instructions: ({ requestContext }) => `Ids: ${requestContext.get("issueId")} ${requestContext.get("appId")}`,
};

test("a listed origin frames the panel, opens and closes it, and moves it to another issue", async ({ site }) => {
  const host = await hostPage();
  const world = await site({ web: { embedOrigins: [host.sameSite] }, agent: idsAgent });
  const page = await world.visit(
    host.address(host.sameSite, world.origin, 'data-issue="ENG-1" data-name="Login fails"'),
  );
  const panel = panelOf(page);
  expect(await page.locator("iframe").count()).toBe(0);
  await button(page, "Chat").click();
  await expectText(panel.getByRole("heading", { level: 1 }), "Login fails");
  await panel.locator("[contenteditable=true]:focus").waitFor();
  await say(panel, "What is known?");
  await expectText(replies(panel), "fake model's answer");
  expect(world.lastPrompt()).toContain("Ids: ENG-1 undefined");
  await expectAccessible(page, "embedded");

  await button(panel, "Close panel").click();
  await page.locator("iframe").waitFor({ state: "hidden" });
  await page.locator("button:focus").press("Enter");
  await panel.locator("[contenteditable=true]:focus").waitFor();
  await button(panel, "Close panel").click();
  await page.locator("button:focus").waitFor();
  await page.evaluate(() => {
    Threadline.panel.show({ app: "billing" });
    Threadline.panel.toggle();
  });
  await expectText(panel.getByRole("heading", { level: 1 }), "billing");
  await say(panel, "And here?");
  await expectText(replies(panel), "fake model's answer");
  expect(world.lastPrompt()).toContain("Ids: undefined billing");
  await page.evaluate(() => Threadline.panel.show({ issue: "ENG-1" }));
  await expectText(messages(panel), "What is known?");

  const alone = await world.visit("/chat/panel?issue=ENG-1", { viewport: { width: 420, height: 700 } });
  await expectText(messages(alone), "What is known?");
  await expectAccessible(alone, "panel");
  await alone.goto("/chat/panel");
  await expectText(alone.getByRole("main"), "needs either ?issue=ID or ?app=ID");
});

test("Escape closes what is open inside the panel, then the panel, and the launcher gets the focus", async ({
  site,
}) => {
  const host = await hostPage();
  const world = await site({ web: { embedOrigins: [host.sameSite] }, bot: { agents: { first: {}, second: {} } } });
  const page = await world.visit(host.address(host.sameSite, world.origin));
  await page.evaluate(() => {
    Threadline.createPanel({ issue: "ENG-1", open: true });
    window.closings = 0;
    addEventListener("message", ({ data }) => data.threadline === "close" && window.closings++);
  });
  const panel = panelOf(page);
  const editor = panel.locator("[contenteditable=true]");
  async function dismiss(role) {
    // Radix takes the key once it has moved the focus in.
    await panel.locator(role === "listbox" ? "[role=listbox]" : `[role=${role}]:focus-within`).waitFor();
    await page.keyboard.press("Escape");
    await panel.getByRole(role).waitFor({ state: "detached" });
    await panel.locator(":is(button, [contenteditable]):focus").waitFor();
  }

  await editor.pressSequentially("Ask @");
  await dismiss("listbox");
  await page.keyboard.type("nobody");
  await button(panel, /^To-dos/).click();
  await dismiss("dialog");
  await button(panel, "Channel menu").click();
  await dismiss("menu");
  await editor.press("Escape");
  await page.locator("iframe").waitFor({ state: "hidden" });
  expect(await page.evaluate(() => [window.closings, document.activeElement.textContent])).toEqual([1, "Chat"]);

  await page.keyboard.press("Enter");
  await expectText(panel.locator("[contenteditable=true]:focus"), "Ask @nobody");
});

test("a frame that does not load can be closed, and tried again", async ({ site }) => {
  const host = await hostPage();
  const world = await site({ web: { embedOrigins: [host.sameSite] } });
  const page = await world.visit(host.address(host.sameSite, world.origin, 'data-issue="ENG-1"'), PHONE);
  await page.route("**/chat/panel?*", (route) => route.abort(), { times: 1 });
  await button(page, "Chat").click();
  await expectText(page.getByRole("status"), "The chat did not load");
  await expectAccessible(page, "panel-failed");
  await page.keyboard.press("Escape");
  await page.locator("iframe").waitFor({ state: "hidden" });
  await page.keyboard.press("Enter");
  await button(page, "Close").click();
  await button(page, "Chat").click();
  await button(page, "Retry").click();
  await say(panelOf(page), "Hello");
  await expectText(replies(panelOf(page)), "fake model's answer");
});

test("the panel gets over a token route that fails, and offers no page that a token cannot open", async ({ site }) => {
  const host = await hostPage();
  let valid = "first";
  const authenticate = ({ headers }) =>
    headers.get("authorization") === `Bearer ${valid}` ? { userId: "u1", name: "Embedded", workspaceId: "app" } : null;
  const world = await site({ web: { embedOrigins: [host.crossSite], authenticate } });
  const page = await world.visit(host.address(host.crossSite, world.origin), { as: null });
  await page.evaluate(() => {
    const answers = ["<h1>Bad gateway</h1>\n<p>…", "first\n", undefined, "second"];
    Threadline.createPanel({ issue: "ENG-2", token: () => (answers.length ? answers.shift() : "second"), open: true });
  });
  const panel = panelOf(page);
  await panel.locator("[contenteditable=true]").waitFor();
  valid = "second";
  await say(panel, "Hello");
  await expectText(replies(panel), "fake model's answer");
  await button(panel, "Channel menu").click();
  await expectText(panel.getByRole("menu"), "Settings");
  expect(await panel.getByRole("menu").innerText()).not.toContain("full page");
});

test("an origin that is not listed cannot frame it", async ({ site }) => {
  const [listed, other] = [await hostPage(), await hostPage()];
  const world = await site({ web: { embedOrigins: [listed.sameSite] } });
  const page = await world.visit(other.address(other.sameSite, world.origin, 'data-issue="ENG-1"'));
  const refusal = page.waitForEvent("console", (line) => line.text().includes("frame-ancestors"));
  await button(page, "Chat").click();
  await refusal;
  expect(await panelOf(page).locator("#root").count()).toBe(0);
  expect(await world.admin.call("GET", `${world.admin.workspace}/channels`)).toHaveLength(1);
  world.faults.length = 0;
});

test("on another site it signs in by a token from its parent alone, and asks for a new one when that lapses", async ({
  site,
}) => {
  const host = await hostPage();
  let valid = "token-1";
  const offered = new Set();
  function authenticate({ headers }) {
    offered.add(headers.get("authorization"));
    return headers.get("authorization") === `Bearer ${valid}`
      ? { userId: "u1", name: "Embedded", workspaceId: "app" }
      : null;
  }
  const world = await site({ web: { embedOrigins: [host.crossSite], authenticate } });
  const page = await world.visit(host.address(host.crossSite, world.origin), { as: null });
  await page.evaluate(() => {
    let count = 0;
    const sibling = document.body.appendChild(document.createElement("iframe"));
    function token() {
      // Another frame of the page gets its word in first.
      sibling.contentWindow.eval('parent[1].postMessage({ threadline: "token", token: "from-a-sibling" }, "*")');
      return new Promise((resolve) => setTimeout(resolve, 50, `token-${++count}`));
    }
    Threadline.createPanel({ issue: "ENG-2", token, open: true, launcher: false });
  });
  const panel = panelOf(page);
  await panel.locator("[contenteditable=true]").waitFor();
  expect(await page.evaluate(() => document.activeElement.tagName)).toBe("BODY");
  await say(panel, "First");
  await expectText(replies(panel), "fake model's answer");
  valid = "token-2";
  await say(panel, "Second");
  await expectText(panel.getByRole("log"), /Embedded.*Second.*fake model's answer/s);
  expect([...offered].filter(Boolean)).not.toContain("Bearer from-a-sibling");
  expect(offered).toContain("Bearer token-2");
  valid = "none that the page can get";
  await expectText(panel.getByRole("main"), "You are signed out");
});
