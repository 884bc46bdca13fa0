import type { Browser, Locator, Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, beforeEach } from "vitest";
import { sharedChromium } from "./chromium.ts";
import { startProduct } from "./product.ts";

export { PATIENCE } from "./web.ts";

export let product: Awaited<ReturnType<typeof startProduct>>;
let browser: Browser;
export let page: Page;
export let pageErrors: string[];

/** Gives a test file a server of its own, and each of its tests a fresh page. */
export function openPlayground() {
  beforeAll(async () => {
    product = await startProduct();
    browser = await sharedChromium();
  });

  afterAll(async () => {
    await product?.stop();
  });

  beforeEach(async () => {
    page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
    pageErrors = [];
    page.on("pageerror", (error) => pageErrors.push(error.message));
    // Whatever the content security policy blocks is reported here.
    page.on("console", (line) => line.type() === "error" && pageErrors.push(line.text()));
    await page.goto(product.playgroundUrl);
    await page.getByRole("status").waitFor();
  });

  afterEach(() => page.close());
}

export const paneOf = (name: string) => page.getByRole("region", { name });
export const answersIn = (scope: Locator) =>
  scope.getByRole("article", { name: "Message from Threadline" }).locator(".markdown");
export const threadWith = (pane: Locator, text: string) => pane.locator(".thread", { hasText: text }).first();

export async function send(pane: Locator, text: string) {
  await pane.getByRole("textbox").fill(text);
  await pane.getByRole("textbox").press("Enter");
}
