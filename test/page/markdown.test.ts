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

const LINES = ["", "", "", "Words", "- item", "1. item", "  indented", "    code", "```", "  ```", "- ```", "~~~"];
const MORE = ["> quote", "# Title", "---", "| a | b |", "| - | - |", "<pre>", "</pre>", "<div>", "**bold**"];

it("cuts a growing text only where the pieces look the same as the whole", async () => {
  const texts = fc
    .array(fc.constantFrom(...LINES, ...MORE), { minLength: 8, maxLength: 24 })
    .map((all) => all.join("\n"));
  let cuts = 0;
  await fc.assert(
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

it.each(["*a_ ", "a]", ">", "*a **a "])("shows a flood of %j as it is, without parsing it", (unit) => {
  const text = `**First** ${unit.repeat(10_000)}`;
  expect(htmlOf(text)).toBe(`<p>${text.replaceAll(">", "&gt;")}</p>`);
});

it("parses a long text of ordinary paragraphs and code", () => {
  const text = `${"Some **bold** and [linked](https://example.com) words.\n\n".repeat(700)}~~~\n${"a_b = c_d\n".repeat(3000)}~~~`;
  expect(htmlOf(text).match(/<strong>/g)).toHaveLength(700);
});

it("neither loses nor repeats a word of what a person typed, and makes no element of it", async () => {
  const signs = ["*", "**", "_", "__", "~", "~~", "`", "\\", " ", "\n", "\n\n", "\n> ", "\n- ", "\n- [x] ", "\n# "];
  const pieces = fc.array(fc.constantFrom(...signs, "\n    ", "<b>", " a@b.co ", "word", "word"), { maxLength: 30 });
  await fc.assert(
    fc.property(pieces, (all) => {
      const text = all.map((piece, index) => (piece === "word" ? `W${index}` : piece)).join("");
      // What follows an opening fence is the code's language.
      fc.pre(!/```|~~~/.test(text));
      const html = renderToStaticMarkup(createElement(Markdown, { text, isTyped: true }));
      expect(html).not.toContain("<b>");
      expect(html.replace(/<[^>]*>/g, " ").match(/W\d+/g)).toEqual(text.match(/W\d+/g));
    }),
    { seed: 6, numRuns: 500 },
  );
});
