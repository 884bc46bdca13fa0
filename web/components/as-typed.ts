/** As much of a Markdown syntax tree as this plugin touches. */
interface TreeNode {
  type: string;
  value?: string;
  position?: { start: { offset?: number }; end: { offset?: number } };
  children?: TreeNode[];
}

const HOLDS_A_LINE = new Set(["paragraph", "heading", "tableCell"]);
const EMPHASIS = new Set(["emphasis", "strong", "delete"]);

const startOf = (node: TreeNode | undefined) => node?.position?.start.offset;
const endOf = (node: TreeNode | undefined) => node?.position?.end.offset;

/**
 * A remark plugin for what people write. Markdown would eat the signs of `2*3*4`, `__init__` and `\\host`, and the
 * indentation of pasted code. Here all that the composer shows as plain text is left as it was typed.
 */
export const asTyped = () => (root: TreeNode, file: { toString(): string }) => {
  const source = String(file);

  function isMeant({ type }: TreeNode, start: number, end: number): boolean {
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

  function visit(parent: TreeNode): void {
    for (const node of parent.children ?? []) {
      if (HOLDS_A_LINE.has(node.type)) restore(node, parent !== root);
      else visit(node);
    }
  }
  visit(root);
};
