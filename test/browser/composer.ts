import type { Page } from "playwright-core";
import { expect } from "vitest";
import { PATIENCE } from "./web.ts";

/** Opens the chat page and gives the parts of its composer, once the editor has replaced the plain box. */
export async function compose(world, profile = {}) {
  const page: Page = await world.visit("/chat", profile);
  const root = page.locator(".composer");
  const box = root.getByRole("textbox", { name: "Message" });
  await box.click();
  const stored = () => world.admin.call("GET", world.admin.general);
  const messages = async () => (await stored()).entries.filter(({ kind }) => kind === "message");
  return {
    page,
    root,
    box,
    messages,
    button: (name: string) => root.getByRole("button", { name, exact: true }),
    /** A line break is Shift+Enter. */
    async type(text: string) {
      for (const [at, line] of text.split("\n").entries()) {
        if (at > 0) await page.keyboard.press("Shift+Enter");
        await page.keyboard.type(line);
      }
    },
    /** Raises a paste or a drop that carries texts by their type, and files by their name. */
    transfer: (event: "paste" | "drop" | "dragenter", texts = {}, files = {}) =>
      box.evaluate(
        (target, { event, texts, files }) => {
          const data = new DataTransfer();
          for (const [type, text] of Object.entries<string>(texts)) data.setData(type, text);
          for (const [name, text] of Object.entries<string>(files)) data.items.add(new File([text], name));
          const init = { clipboardData: data, dataTransfer: data, bubbles: true, cancelable: true };
          target.dispatchEvent(new (event === "paste" ? ClipboardEvent : DragEvent)(event, init));
        },
        { event, texts, files },
      ),
    expectLines: (lines: string[]) => expect.poll(() => box.locator("> *").allTextContents(), PATIENCE).toEqual(lines),
    expectSent: (texts: string[]) =>
      expect.poll(async () => (await messages()).map(({ text }) => text), PATIENCE).toEqual(texts),
    expectDraft: (text: string, fileNames: string[] = []) =>
      expect
        .poll(async () => (await stored()).draft, PATIENCE)
        .toMatchObject({ text, files: fileNames.map((name) => ({ name })) }),
  };
}
