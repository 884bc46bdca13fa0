import type { Page } from "playwright-core";
import { functionSchema } from "../../lib/store/sql/index.ts";
import { createChannels } from "../../web/server/store/channels.ts";
import { expectCount } from "./web.ts";

export const button = (scope, name: string | RegExp) => scope.getByRole("button", { name, exact: true });
export const box = (page) => page.getByRole("textbox", { name: "Message", exact: true });
export const replies = (page) => page.locator("[role=log] article[data-bot=true]");
export const messages = (page) => page.locator("[role=log] article[data-bot=false]");

export async function say(page, text: string) {
  // The editor takes the plain box's place, and `fill` would lose the box that it had found.
  await page.locator("[contenteditable=true]").fill(text);
  await button(page, "Send").click();
}

/** Until no reply is due or being written. */
export const untilQuiet = (page) => expectCount(page.locator("article[aria-busy=true]"), 0);

export async function choose(page, menu: string | RegExp, item: string | RegExp) {
  await button(page, menu).click();
  await page.getByRole("menu").getByText(item).click();
}

export async function changeSettings(page: Page, change: (dialog) => Promise<unknown>) {
  await button(page, "Settings").click();
  await change(page.getByRole("dialog"));
  await page.keyboard.press("Escape");
}

/** Playwright's pages are always visible, so this plays the browser's part. */
export const setHidden = (page: Page, hidden: boolean) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  }, hidden);

/** Stores entries in #general without a turn for each. A string is a message. */
export async function seed(world, bodies) {
  const channels = createChannels(world.stores.db, await functionSchema(), `${world.id}/web`);
  const author = { id: "seeder", name: "Seeder" };
  for (const each of bodies) {
    const id = crypto.randomUUID();
    const body = typeof each === "string" ? { kind: "message", clientId: id, author, files: [], text: each } : each;
    await channels.putEntry({ channelKey: channels.keyOf("main", "general"), id, userId: author.id, body });
  }
}
