import { type Editor, Mark } from "@tiptap/core";

/** Marks dictated words that may still change. */
export const Provisional = Mark.create({
  name: "provisional",
  inclusive: false,
  renderHTML: () => ["span", { class: "composer-provisional" }, 0],
});

const TAKES_NO_SPACE = /[\s\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}。、，！？]|^$/u;

function findProvisional({ state }: Editor) {
  let range: { from: number; to: number } | undefined;
  state.doc.descendants((node, at) => {
    if (node.marks.length > 0) range = { from: range?.from ?? at, to: at + node.nodeSize };
  });
  return range;
}

/** Puts words in the place of the provisional ones, or else at the caret. Only settled words can be undone. */
export function writeSpoken(editor: Editor, words: string, isSettled: boolean): void {
  const { view, schema } = editor;
  const range = findProvisional(editor);
  if (range) view.dispatch(view.state.tr.delete(range.from, range.to).setMeta("addToHistory", false));
  if (!words) return;
  const { tr, doc, selection } = view.state;
  // Selecting all reaches past the last line.
  const at = Math.min(range?.from ?? selection.to, doc.content.size - 1);
  const spaceBeside = (from: number) => (TAKES_NO_SPACE.test(doc.textBetween(from, from + 1)) ? "" : " ");
  const text = spaceBeside(at - 1) + words + spaceBeside(at);
  tr.insert(at, schema.text(text, isSettled ? [] : [schema.mark("provisional")]));
  view.dispatch(tr.setMeta("addToHistory", isSettled).scrollIntoView());
}

/** Keeps the provisional words as they are, when nothing better will come. */
export function keepSpoken({ view }: Editor): void {
  view.dispatch(view.state.tr.removeMark(0, view.state.doc.content.size).setMeta("addToHistory", false));
}
