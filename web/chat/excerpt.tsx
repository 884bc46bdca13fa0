import { memo } from "react";
import ReactMarkdown from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";
import { asTyped } from "../components/as-typed.ts";
import { MENDING } from "../components/markdown.tsx";

interface TreeNode {
  type: string;
  tagName?: string;
  value?: string;
  children?: TreeNode[];
}

const textOf = ({ value, children = [] }: TreeNode): string => value ?? children.map(textOf).join("");

/** Leaves only the text, with the words marked. */
const flatten = (source: string, words: string[]) => () => (root: TreeNode) => {
  const pattern = new RegExp(`(${words.map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|")})`, "iu");
  const shown = textOf(root).replace(/<br\s*\/?>/gi, " ");
  // What was found may be a link's address, or the marks themselves.
  root.children = (pattern.test(shown) ? shown : source).split(pattern).map((value, index) => {
    const text = { type: "text", value };
    return index % 2 ? { type: "element", tagName: "mark", properties: {}, children: [text] } : text;
  });
};

/** Either end may have been cut inside a pair of marks. */
function mended(text: string): string {
  const begun = text.replace(/^(…[^*`]*[^\s*`])\*\*(?=[\s.,:;]|$)/, "$1");
  return text.endsWith("…") ? remend(begun, MENDING) : begun;
}

interface ExcerptProps {
  text: string;
  words: string[];
  /** A person wrote it. */
  isTyped: boolean;
}

/** A piece of a message as it reads in the channel, without Markdown's marks. */
export const Excerpt = memo(({ text, words, isTyped }: ExcerptProps) => (
  <ReactMarkdown remarkPlugins={isTyped ? [remarkGfm, asTyped] : [remarkGfm]} rehypePlugins={[flatten(text, words)]}>
    {isTyped ? text : mended(text)}
  </ReactMarkdown>
));
