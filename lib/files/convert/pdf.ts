import { getDocumentProxy } from "unpdf";
import { sleep } from "../../support/time.ts";
import { hasPassword, noText, tooComplex } from "../refusals.ts";
import type { Jobs } from "./contract.ts";

const MAX_CHARS = 16_000_000;

type Page = Awaited<ReturnType<Awaited<ReturnType<typeof getDocumentProxy>>["getPage"]>>;

/** Filled-in forms and comments are no part of a page's text. */
async function annotationsOf(page: Page): Promise<string> {
  const lines = (await page.getAnnotations()).map(({ subtype, fieldName, fieldValue, contentsObj, url }) => {
    if (fieldValue) return `\n[${fieldName}: ${fieldValue}]`;
    if (url) return `\n[link: ${url}]`;
    return contentsObj?.str && subtype !== "Popup" ? `\n[comment: ${contentsObj.str}]` : "";
  });
  return lines.join("");
}

export const pdf: Jobs["pdf"] = async ({ bytes, upTo }) => {
  // The library takes the buffer away from its caller, and refuses Node's `Buffer`.
  const file = await getDocumentProxy(new Uint8Array(bytes), { verbosity: 0 }).catch((error: Error) => {
    throw error.name === "PasswordException" ? hasPassword() : error;
  });
  try {
    let [text, hasWords] = ["", false];
    for (let number = 1; number <= file.numPages && !(hasWords && text.length > upTo); number++) {
      const page = await file.getPage(number);
      const { items } = await page.getTextContent();
      const words = items.map((item) => ("str" in item ? item.str + (item.hasEOL ? "\n" : "") : "")).join("");
      hasWords ||= Boolean(words.trim());
      text += `--- Page ${number} of ${file.numPages} ---\n${words.trim() || "[no text]"}${await annotationsOf(page)}\n\n`;
      if (text.length > MAX_CHARS) throw tooComplex();
      page.cleanup();
      await sleep(0);
    }
    if (!hasWords) throw noText();
    return text.trimEnd();
  } finally {
    await file.loadingTask.destroy();
  }
};
