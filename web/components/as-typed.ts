import { extendSyntax, type Processor } from "./markdown-syntax.ts";

/** As much of a Markdown syntax tree as this plugin touches. */
interface TreeNode {
  type: string;
  value?: string;
  url?: string;
  title?: string | null;
  data?: object;
  position?: { start: { offset?: number }; end: { offset?: number } };
  children?: TreeNode[];
}

export const SAFE_URL = /^(?:https?:\/\/|mailto:)/i;

/** Each would make the lines that look like it vanish. */
const NOT_MEANT = ["definition", "gfmFootnoteDefinition", "setextUnderline", "thematicBreak"];
const HOLDS_A_LINE = new Set(["paragraph", "heading", "tableCell"]);
const EMPHASIS = new Set(["emphasis", "strong", "delete"]);

const startOf = (node: TreeNode | undefined) => node?.position?.start.offset;
const endOf = (node: TreeNode | undefined) => node?.position?.end.offset;

/**
 * A remark plugin for what people write. Markdown would eat the signs of `2*3*4`, `__init__` and `\\host`, and the
 * indentation of pasted code. Here all that the composer shows as plain text is left as it was typed.
 */
export function asTyped(this: Processor) {
  extendSyntax(this, { disable: { null: NOT_MEANT } });
  return restoreTyping;
}

function restoreTyping(root: TreeNode, file: { toString(): string }) {
  const source = String(file);
  const isDiff = /^\+ /m.test(source);

  function isMeant({ type, url, title }: TreeNode, start: number, end: number): boolean {
    if (url !== undefined) return SAFE_URL.test(url) && !title;
    if (!EMPHASIS.has(type)) return type !== "text" && type !== "break";
    const [written, around] = [source.slice(start, end), source.charAt(start - 1) + source.charAt(end)];
    return type === "delete" ? written.startsWith("~~") : !written.startsWith("__") && !/[a-z\d]/i.test(around);
  }

  function restore(line: TreeNode, isNested: boolean): void {
    const nodes = line.children ?? [];
    // An address that was found after parsing has no position, and nor has the text around it.
    if (!nodes.every((node) => node.position)) return;
    let at = startOf(nodes[0]) ?? 0;
    const restored: TreeNode[] = [];
    function keepUpTo(end: number) {
      const typed = source.slice(at, end);
      // In a list or a quote, the start of each further line belongs to that.
      const value = isNested ? typed.replace(/\n[ \t>]*/g, "\n") : typed;
      // HTML is shown as text too, and unlike text its lines are not trimmed.
      if (value) restored.push({ type: "html", value });
    }
    function take(node: TreeNode) {
      const [start, end] = [startOf(node), endOf(node)];
      if (start === undefined || end === undefined) return;
      if (!isMeant(node, start, end)) return node.children?.forEach(take);
      if (EMPHASIS.has(node.type)) restore(node, isNested);
      keepUpTo(start);
      restored.push(node);
      at = end;
    }
    nodes.forEach(take);
    keepUpTo(endOf(nodes.at(-1)) ?? 0);
    line.children = restored;
  }

  /** Markdown would count on from the first number, and show the signs of a diff as bullets. */
  function keepMarker(item: TreeNode): void {
    const start = startOf(item) ?? 0;
    const marker = /^(\d+[.)]|[+-])/.exec(source.slice(start, start + 10))?.[0];
    if (!marker || (marker === "-" && !isDiff)) return;
    const value = Number.parseInt(marker, 10);
    const hProperties = { value, ...(marker !== `${value}.` && { style: `list-style-type: "${marker} "` }) };
    item.data = { hProperties };
  }

  function visit(parent: TreeNode): void {
    for (const node of parent.children ?? []) {
      if (node.type === "listItem") keepMarker(node);
      if (HOLDS_A_LINE.has(node.type)) restore(node, parent !== root);
      else visit(node);
    }
  }
  visit(root);
}
