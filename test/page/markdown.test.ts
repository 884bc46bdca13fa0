import * as fc from "fast-check";
import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, it } from "vitest";
import { Markdown } from "../../web/components/markdown.tsx";
import { settle } from "../../web/components/markdown-blocks.ts";

const htmlOf = (text) =>
  renderToStaticMarkup(createElement(Markdown, { text }))
    .replace(/^<div class="markdown">|<\/div>$/g, "")
    .replaceAll(">\n<", "><");

const LINES = ["", "", "", "Words", "- item", "2. item", "  indented", "    code", "```", "  ```", "- ```", "~~~"];
const MORE = ["> quote", "# Title", "---", "| a | b |", "| - | - |", "<pre>", "</pre>", "<div>", "**bold**"];

it("cuts a growing text only where the pieces look the same as the whole", () => {
  const texts = fc
    .array(fc.constantFrom(...LINES, ...MORE), { minLength: 8, maxLength: 24 })
    .map((all) => all.join("\n"));
  let cuts = 0;
  fc.assert(
    fc.property(texts, fc.integer({ min: 1, max: 9 }), (text, step) => {
      let settled = [];
      for (let length = 0; length <= text.length; length += step) settled = settle(settled, text.slice(0, length));
      cuts += settled.length;
      const pieces = [...settled, text.slice(settled.join("").length)];
      expect(pieces.map(htmlOf).join("")).toBe(htmlOf(text));
    }),
    { seed: 6, numRuns: 200 },
  );
  expect(cuts).toBeGreaterThan(50);
});

it("starts again when the text is replaced", () => {
  expect(settle(["Old\n\n"], "New\n\nNext\n")).toEqual(["New\n\n"]);
});
