import { exitCode } from "@tiptap/pm/commands";
import { type Command, TextSelection } from "@tiptap/pm/state";
import { OPENING_FENCE } from "./markdown.ts";

/** A list item or a quote, up to its text. */
const ITEM = /^(\s*)(?:(\d{1,9})([.)] )|([-*+] (?:\[[ x]\] )?|> ))/;

/** Turns a line such as "```js" into a code block. */
export const openCodeBlock: Command = ({ selection: { $from, empty }, schema, tr }, dispatch) => {
  const { parent } = $from;
  const fence = empty && !parent.type.spec.code && OPENING_FENCE.exec(parent.textContent);
  if (!fence || $from.pos !== $from.end()) return false;
  tr.delete($from.start(), $from.end());
  dispatch?.(tr.setNodeMarkup($from.before(), schema.nodes.codeBlock, { language: fence[2] || null }));
  return true;
};

/** Leaves a code block at a closing fence, which people type out of habit. */
export const closeCodeBlock: Command = ({ selection: { $from, empty }, tr }, dispatch, view) => {
  const fence = empty && $from.parent.type.spec.code && /(^|\n)```$/.exec($from.parent.textContent);
  if (!fence || $from.pos !== $from.end() || !view) return false;
  dispatch?.(tr.delete($from.pos - fence[0].length, $from.pos));
  return exitCode(view.state, dispatch);
};

/** Starts the next item of a list, or ends the list at an empty one. */
export const continueList: Command = ({ selection: { $from, empty }, tr }, dispatch) => {
  const line = $from.parent.textContent;
  const item = empty && !$from.parent.type.spec.code && ITEM.exec(line);
  if (!item || $from.parentOffset < item[0].length) return false;
  const [whole, indent, number, dot, bullet = ""] = item;
  if (line === whole) tr.delete($from.start(), $from.end());
  else tr.split($from.pos).insertText(indent + (number ? `${Number(number) + 1}${dot}` : bullet.replace("x", " ")));
  dispatch?.(tr.scrollIntoView());
  return true;
};

/** Puts a sign such as `**` on both sides of the selection, or takes it away. */
export const toggleSign =
  (sign: string): Command =>
  ({ selection: { $from, $to }, doc, tr }, dispatch) => {
    if ($from.parent.type.spec.code) return true;
    // Selecting all reaches outside the lines.
    const inside = TextSelection.between($from, $to);
    const selected = doc.textBetween(inside.from, inside.to);
    // Markdown ignores a sign that has a space on its inner side.
    const to = inside.to - (selected.length - selected.trimEnd().length);
    const from = Math.min(to, inside.from + (selected.length - selected.trimStart().length));
    const [start, end] = [Math.max(0, from - sign.length), Math.min(doc.content.size, to + sign.length)];
    const isOn = doc.textBetween(start, from) === sign && doc.textBetween(to, end) === sign;
    if (isOn) tr.delete(to, end).delete(start, from);
    else tr.insertText(sign, to).insertText(sign, from);
    const shift = isOn ? -sign.length : sign.length;
    dispatch?.(tr.setSelection(TextSelection.create(tr.doc, from + shift, to + shift)));
    return true;
  };
