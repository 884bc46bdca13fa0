import { memo, useState } from "react";
import ReactMarkdown, { type Components, type Options } from "react-markdown";
import remarkGfm from "remark-gfm";
import remend from "remend";
import { asTyped, SAFE_URL } from "./as-typed.ts";
import { Boundary } from "./boundary.tsx";
import { Code } from "./code.tsx";
import { highlightMatches } from "./highlight-matches.ts";
import { hasDefinitions, isTooIntricate, settle } from "./markdown-blocks.ts";
import { FORMULA_START } from "./markdown-syntax.ts";
import { useModule } from "./use-module.ts";

const loadMath = () => import("./math.tsx");

export const MENDING = { linkMode: "text-only", htmlTags: false, katex: false } as const;

/** The code of the mathematics has arrived wherever the parser has found some. A fence that says `math` fetches it. */
function Formula(props: { tex: string; isBlock: boolean }) {
  const math = useModule(loadMath);
  return math ? <math.Formula {...props} /> : <code>{props.tex}</code>;
}

const components: Components = {
  code: ({ className, children }) =>
    className?.includes("math-inline") ? (
      <Formula tex={String(children)} isBlock={className.includes("math-display")} />
    ) : (
      <code>{children}</code>
    ),
  a: ({ href, children }) =>
    href ? (
      <a href={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  // Loading an image would tell its host whatever a model was tricked into putting in the address.
  img({ src, alt }) {
    const label = alt ? `Image: ${alt}` : "Image";
    const host = typeof src === "string" && URL.parse(src)?.host;
    return host ? (
      <a href={src} target="_blank" rel="noreferrer">
        {`${label} (not loaded, on ${host})`}
      </a>
    ) : (
      label
    );
  },
  pre({ node }) {
    const code = node?.children[0];
    if (code?.type !== "element") return null;
    const text = code.children.map((child) => (child.type === "text" ? child.value : "")).join("");
    const language = /^language-([^,]+)/.exec(String(code.properties.className))?.[1];
    if (language === "math") return <Formula tex={text} isBlock />;
    return <Code text={text.trimEnd()} language={language} />;
  },
  // The bullets, numbers and bar go on the side where the text begins.
  ul: ({ node: _, ...props }) => <ul dir="auto" {...props} />,
  ol: ({ node: _, ...props }) => <ol dir="auto" {...props} />,
  blockquote: ({ children }) => <blockquote dir="auto">{children}</blockquote>,
  table: ({ children }) => (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls has to be reachable by keyboard
    <table tabIndex={0} dir="auto">
      {children}
    </table>
  ),
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label={checked ? "Done" : "To do"} />,
};

/** Without this, the lines of a block of HTML would run together. */
const htmlAsParagraphs = () => (root: { children: { type: string }[] }) => {
  root.children = root.children.map((node) => (node.type === "html" ? { type: "paragraph", children: [node] } : node));
};

interface TreeNode {
  type: string;
  value?: string;
  children?: TreeNode[];
  data?: { hProperties?: { className?: string[] } };
  position?: { start: { offset?: number } };
}

/** What models write and Markdown lacks: `<br>`, a table cell's only line break, and a displayed formula on one line. */
const modelsHabits = () =>
  function mend(parent: TreeNode, file: { toString(): string }) {
    for (const node of parent.children ?? []) {
      if (node.type === "html" && /^<br\s*\/?>$/i.test(node.value ?? "")) Object.assign(node, LINE_BREAK);
      if (node.type === "inlineMath" && /^(\$\$|\\\[)/.test(String(file).slice(node.position?.start.offset)))
        node.data?.hProperties?.className?.push("math-display");
      mend(node, file);
    }
  };
/** Markdown's own break brings a new line with it, which shows here. */
const LINE_BREAK = { type: "emphasis", children: [], data: { hName: "br" } };

interface BlocksProps {
  text: string;
  /** Words to set off, such as mentions. It must have no capturing groups. */
  highlight?: RegExp;
  /** A person wrote it, who may not have meant it as Markdown. */
  isTyped?: boolean;
}

const Blocks = memo(function Blocks({ text, highlight, isTyped }: BlocksProps) {
  const hasMath = !isTyped && FORMULA_START.test(text);
  const math = useModule(loadMath, hasMath);
  const formulas: Options["remarkPlugins"] = hasMath && math ? [[math.formulas, text]] : [];
  return (
    <ReactMarkdown
      remarkPlugins={[remarkGfm, ...formulas, isTyped ? asTyped : modelsHabits, htmlAsParagraphs]}
      rehypePlugins={highlight ? [[highlightMatches, highlight]] : []}
      urlTransform={(url) => (SAFE_URL.test(url) ? url : undefined)}
      components={components}
    >
      {text}
    </ReactMarkdown>
  );
});

type MarkdownProps = BlocksProps & {
  /** The text is still growing. Its open marks are closed for now, and only its end is parsed again. */
  isStreaming?: boolean;
};

function Pieces({ text, isStreaming, ...shared }: MarkdownProps) {
  const [known, setKnown] = useState<string[]>([]);
  const isWhole = !isStreaming && (known.length === 0 || hasDefinitions(text) || FORMULA_START.test(text));
  const settled = isWhole ? [] : settle(known, text);
  if (!isWhole && settled !== known) setKnown(settled);
  const rest = text.slice(settled.join("").length);
  return [...settled, isStreaming ? remend(rest, MENDING) : rest].map((piece, index) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: a piece has no identity but its place
    <Blocks key={index} text={piece} {...shared} />
  ));
}

/** Renders text that nobody vouches for: HTML stays text, and only web and mail addresses become links. */
export const Markdown = memo(function Markdown(props: MarkdownProps) {
  const plain = <p>{props.text}</p>;
  return (
    <div className="markdown" data-streaming={props.isStreaming} data-typed={props.isTyped}>
      {isTooIntricate(props.text) ? (
        plain
      ) : (
        <Boundary fallback={plain}>
          <Pieces {...props} />
        </Boundary>
      )}
    </div>
  );
});
