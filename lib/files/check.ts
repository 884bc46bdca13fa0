import { FileUnavailable } from "../contract/errors.ts";
import { describe } from "./attempt.ts";
import { contentOf } from "./content.ts";
import type { Item, Source } from "./contract.ts";
import { Unreadable } from "./refusals.ts";
import type { Settings } from "./settings.ts";
import { forPrompt } from "./text.ts";

const withoutModel = async () => "Words";

/** Reads a file as its turn will, up to where a model would be paid. A failure that may pass is no problem yet. */
export async function problemWith(item: Item, settings: Settings, source: Source): Promise<string | undefined> {
  const { name } = item.attachment;
  const unpaid = { ...settings, ocr: settings.ocr && withoutModel, transcript: settings.transcript && withoutModel };
  try {
    await contentOf(item, unpaid, source, forPrompt(name));
    return undefined;
  } catch (error) {
    if (!(error instanceof FileUnavailable)) return undefined;
    return `${name} will not be read: ${describe(error)}. ${error instanceof Unreadable ? error.advice : ""}`.trim();
  }
}
