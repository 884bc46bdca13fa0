import { runInNewContext } from "node:vm";
import * as fc from "fast-check";

const MARKS = [
  ...[
    "[",
    "]",
    "](",
    "![",
    "(",
    ")",
    "`",
    "```",
    "~",
    "~~~",
    "*",
    "**",
    "_",
    "|",
    "\\",
    "#### ",
    "- [ ] ",
    "<",
    ">",
    "@",
  ],
  ...["<@1", "&", ":", ".", "1", "a", " ", "\t", "\n", "\n\n", "\n|-|-|\n", "\u0301", "😀", "👩‍👩‍👧", "https://"],
];

/** Markup in any order, around Greek letters. No conversion writes those, so they show what is lost or reordered. */
export const markdown = fc
  .array(fc.oneof(fc.stringMatching(/^[α-ω]{1,8}$/), fc.constantFrom(...MARKS)), { maxLength: 80, size: "max" })
  .map((pieces) => pieces.join(""));

export const letters = (text) => text.match(/[α-ω😀]/gu)?.join("") ?? "";

const PATTERNS = [...MARKS, "*a ", "`a", "[a](", "[a](https://", "|a\n", "|-\n", "```\n", "1. ", "\n "];

/**
 * Gives `work` a long run of each pattern. At these sizes linear work takes a fraction of a second and quadratic work
 * minutes, which no load makes up for. Only a time-out of the engine can stop a regular expression.
 */
export function eachLongRun(chars, work, patterns = PATTERNS) {
  for (const pattern of patterns) {
    const text = `*x ${"".padEnd(chars, pattern).toWellFormed()}ω`;
    try {
      runInNewContext("work(text)", { work, text }, { timeout: 20_000 });
    } catch (cause) {
      throw new Error(`Failed on a run of ${JSON.stringify(pattern)}`, { cause });
    }
  }
}

export function* paths(value, path = []) {
  yield path;
  if (value && typeof value === "object")
    for (const key of Object.keys(value)) yield* paths(value[key], [...path, key]);
}

export const replaced = (value, [key, ...rest], by) =>
  key === undefined ? by : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });

const spoiler = fc.oneof(
  fc.jsonValue(),
  markdown,
  fc.constantFrom(undefined, "", "0", "9".repeat(20), "a\0b", "\ud83d", "__proto__", -1, 2 ** 31, 2 ** 53 - 1, 1e308),
);

/** One of the samples, with anything in the place of any part of its `payload`. */
export const spoiled = (samples) =>
  fc
    .tuple(
      fc.constantFrom(...samples.flatMap((sample) => [...paths(sample.payload)].map((path) => ({ sample, path })))),
      spoiler,
    )
    .map(([{ sample, path }, value]) => ({ ...sample, payload: replaced(sample.payload, path, value) }));
