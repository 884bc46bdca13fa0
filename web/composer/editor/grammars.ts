import { common, createLowlight } from "lowlight";
import type { Span } from "./spans.ts";

/** Code is coloured again at each key, so longer code stays plain. Guessing tries every language in turn. */
const MAX_CHARS = 10_000;
const MAX_GUESSED_CHARS = 2000;
const GUESSES = ["typescript", "python", "json", "bash", "sql", "xml", "go", "rust"];

const lowlight = createLowlight(common);

type Token = ReturnType<typeof lowlight.highlight>["children"][number];

function tokensOf(code: string, language: string | null): Token[] {
  if (!language)
    return code.length > MAX_GUESSED_CHARS ? [] : lowlight.highlightAuto(code, { subset: GUESSES }).children;
  return lowlight.registered(language) && code.length <= MAX_CHARS ? lowlight.highlight(language, code).children : [];
}

export function codeSpans(code: string, language: string | null): Span[] {
  const spans: Span[] = [];
  let at = 0;
  function visit(token: Token, className: string) {
    if (token.type === "element") {
      for (const child of token.children) visit(child, (token.properties.className as string[]).join(" "));
    } else if (token.type === "text") {
      if (className) spans.push({ from: at, to: at + token.value.length, className });
      at += token.value.length;
    }
  }
  for (const token of tokensOf(code, language)) visit(token, "");
  return spans;
}
