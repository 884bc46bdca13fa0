import { getSchema } from "@tiptap/core";
import { CodeBlock } from "@tiptap/extension-code-block";
import { Document } from "@tiptap/extension-document";
import { Paragraph } from "@tiptap/extension-paragraph";
import { Text } from "@tiptap/extension-text";
import { Fragment } from "@tiptap/pm/model";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { codeBlockOf, fromMarkdown, toMarkdown } from "../../web/composer/editor/markdown.ts";
import { lineSpans } from "../../web/composer/editor/spans.ts";

const schema = getSchema([Document, Paragraph, Text, CodeBlock]);
const line = fc.oneof(
  fc.constantFrom("", "```", "```ts", "````", " ```", "~~~", "\tx ", "a_b <i> &amp; \\"),
  fc.string(),
);
const text = fc.array(line, { minLength: 1 }).map((lines) => lines.join("\n"));

test("any text comes out of the editor as it went in", async () => {
  const holds = (markdown) => toMarkdown(Fragment.from(fromMarkdown(schema, markdown))) === markdown;
  await fc.assert(fc.property(text, holds), { seed: 1, numRuns: 1000 });
});

test("a code block stays one block, whatever fences its code holds", async () => {
  const property = fc.property(text, (code) => {
    const block = codeBlockOf(schema, code, "c++");
    expect(fromMarkdown(schema, toMarkdown(Fragment.from(block))).map((each) => each.toJSON())).toEqual([
      block.toJSON(),
    ]);
  });
  await fc.assert(property, { seed: 2, numRuns: 300 });
});

test.for([
  ["a **b** _c_ ~~d~~", ["md-bold **b**", "md-italic _c_", "md-struck ~~d~~"]],
  ["snake_case_name, __init__ and 2*3*4 or a * b * c", []],
  ["`**x** @billing` https://a.example/_b_/", ["md-code `**x** @billing`", "md-link https://a.example/_b_/"]],
  ["@Billing, not @nobody or me@billing", ["md-mention @Billing"]],
])("%s is styled as Markdown reads it", ([written, expected]) => {
  const spans = lineSpans(written, new Set(["billing"])).filter(({ className }) => className !== "md-sign");
  expect(spans.map(({ from, to, className }) => `${className} ${written.slice(from, to)}`)).toEqual(expected);
});
