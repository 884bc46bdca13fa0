import { memo } from "react";
import { CopyButton } from "./copy-button.tsx";
import { useModule } from "./use-module.ts";

/** Colouring more than this would hold the page up. */
const MAX_HIGHLIGHTED_CHARS = 20_000;

const loadHighlighter = () => import("./highlighter.tsx");

interface CodeProps {
  text: string;
  language?: string;
  /** Left out: the language. */
  title?: string;
}

/** Read-only text in a box. It is plain until the highlighter has arrived. */
export const Code = memo(function Code({ text, language, title = language ?? "text" }: CodeProps) {
  const isColoured = language !== undefined && text.length <= MAX_HIGHLIGHTED_CHARS;
  const highlighter = useModule(loadHighlighter, isColoured);
  return (
    <div className="code">
      <div className="code-title">
        <span className="truncate">{title}</span>
        <CopyButton label="Copy code" text={text} />
      </div>
      <pre>
        <code>{isColoured && highlighter ? highlighter.highlight(text, language) : text}</code>
      </pre>
    </div>
  );
});
