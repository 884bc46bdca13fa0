// The document is Markdown as it was written: a paragraph for each line, and a node for each fenced block.
// Nothing is escaped or tidied on the way in or out, so the model reads what the person saw.
import type { Fragment, Node, Schema } from "@tiptap/pm/model";

export const OPENING_FENCE = /^(`{3,})([\w+#.-]*)$/;

/** The fence is longer than any that the code itself holds. */
function fenced(code: string, language: string): string {
  const longest = (code.match(/^ {0,3}`+/gm) ?? []).reduce((most, run) => Math.max(most, run.trim().length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${code}\n${fence}`;
}

export function toMarkdown(blocks: Fragment): string {
  return blocks.content
    .map(({ type, textContent, attrs }) => (type.spec.code ? fenced(textContent, attrs.language ?? "") : textContent))
    .join("\n");
}

export const lineOf = (schema: Schema, text: string) => schema.node("paragraph", null, text ? schema.text(text) : []);

export const codeBlockOf = (schema: Schema, code: string, language: string) =>
  schema.node("codeBlock", { language: language || null }, code ? schema.text(code) : []);

/** `toMarkdown` gives the same text back. A block that it would write otherwise stays as plain lines. */
export function fromMarkdown(schema: Schema, markdown: string): Node[] {
  const lines = markdown.split("\n");
  const blocks: Node[] = [];
  for (let at = 0; at < lines.length; ) {
    const [, fence, language = ""] = OPENING_FENCE.exec(lines[at] ?? "") ?? [];
    const last = fence ? Math.max(at, lines.indexOf(fence, at + 1)) : at;
    const written = lines.slice(at, last + 1);
    const code = written.slice(1, -1).join("\n");
    if (fenced(code, language) === written.join("\n")) blocks.push(codeBlockOf(schema, code, language));
    else for (const line of written) blocks.push(lineOf(schema, line));
    at = last + 1;
  }
  return blocks;
}
