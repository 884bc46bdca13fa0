import { Fragment, type Node, type Schema, Slice } from "@tiptap/pm/model";
import type { EditorProps } from "@tiptap/pm/view";
import { codeBlockOf, fromMarkdown, lineOf, toMarkdown } from "./markdown.ts";

export interface PasteTargets {
  onFiles(files: File[]): void;
  /** Whether it took the text, which is then not pasted. */
  takeLongText(text: string): boolean;
}

/** VS Code and its forks say which language was copied. */
function languageOf(data: DataTransfer): string | undefined {
  const mode = /"mode":"([\w+#.-]+)"/.exec(data.getData("vscode-editor-data"))?.[1];
  return mode === "markdown" || mode === "plaintext" ? undefined : mode?.replace(/react$/, "");
}

/** Its first and last lines join the text around the caret, which ends up after any code. */
function sliceOf(schema: Schema, blocks: Node[]): Slice {
  const lines = blocks.at(-1)?.type.spec.code ? [...blocks, lineOf(schema, "")] : blocks;
  return new Slice(Fragment.from(lines), lines[0]?.type.spec.code ? 0 : 1, 1);
}

const withPlainBreaks = (text: string) => text.replace(/\r\n?/g, "\n");

/** The plain text of a copied link is only its title, which would leave the agent without the address. */
function asLink(text: string, html: string): string | undefined {
  const title = text.trim();
  if (!html || /[\n[\]]|:\/\//.test(title)) return undefined;
  const link = new DOMParser().parseFromString(html, "text/html").querySelector("a");
  const address = link?.textContent.trim() === title ? link.getAttribute("href") : undefined;
  if (!address || !/^https?:\/\/\S+$/.test(address)) return undefined;
  return text.replace(title, () => `[${title}](${address.replaceAll("(", "%28").replaceAll(")", "%29")})`);
}

/** Links aside, only a clipboard's plain text is read, as its HTML loses the indentation of code. */
export const clipboard = ({ onFiles, takeLongText }: PasteTargets): EditorProps => ({
  handlePaste(view, { clipboardData: data }) {
    if (!data) return false;
    const text = withPlainBreaks(data.getData("text/plain"));
    // Office programs add a picture of what was copied, and file managers add the file's name.
    if (data.files.length > 0 && !(text && data.types.includes("text/html"))) {
      onFiles([...data.files]);
      return true;
    }
    if (!text) return false;
    if (takeLongText(text)) return true;
    const { tr, schema, selection } = view.state;
    const language = text.trim().includes("\n") && languageOf(data);
    const blocks = () =>
      language
        ? [codeBlockOf(schema, text, language)]
        : fromMarkdown(schema, asLink(text, data.getData("text/html")) ?? text);
    if (selection.$from.parent.type.spec.code) tr.insertText(text);
    else tr.replaceSelection(sliceOf(schema, blocks()));
    view.dispatch(tr.scrollIntoView());
    return true;
  },
  // The window takes dropped files.
  handleDrop: (_, event) => Boolean(event.dataTransfer?.files.length),
  clipboardTextParser: (text, _, __, { state: { schema } }) =>
    sliceOf(schema, fromMarkdown(schema, withPlainBreaks(text))),
  clipboardTextSerializer: ({ content, openStart }) =>
    content.childCount === 1 && openStart > 0 ? content.textBetween(0, content.size) : toMarkdown(content),
});
