import type { PastResult } from "../store/records.ts";
import { clip } from "../support/text.ts";
import { inert, tag } from "./tags.ts";

export const READ_RESULT = "read_result";

const SHORT_CHARS = 2000;
/** For all the results of one answer. */
const ANSWER_CHARS = 6000;
const STUB_CHARS = 300;

/** The start of a result, and the way to the rest. */
export const stubOf = (id: string, text: string, chars = text.length): string =>
  `${clip(text, STUB_CHARS)}\n[Shortened from ${chars} characters. ${READ_RESULT} with the id "${id}" gives all of it.]`;

/** What the tools of an earlier answer returned: short results whole, the latest first, and the others as stubs. */
export function resultTags(results: PastResult[]): { text: string; stubs: string[] } {
  const stubs: string[] = [];
  let room = ANSWER_CHARS;
  const tags = results.toReversed().map(({ id, toolName, input, text, chars, isError }) => {
    const isWhole = chars <= STUB_CHARS || chars <= Math.min(SHORT_CHARS, room);
    if (isWhole) room -= chars;
    else stubs.push(id);
    const attributes = { tool: toolName, input: input?.replaceAll('"', "'"), failed: isError ? "yes" : "" };
    return tag("result", attributes, inert(isWhole ? text : stubOf(id, text, chars)));
  });
  return { text: tags.reverse().join("\n"), stubs };
}
