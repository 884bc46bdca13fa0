import katex from "katex";
import { mathFromMarkdown } from "mdast-util-math";
import { math } from "micromark-extension-llm-math";
import { memo } from "react";
import { BASE } from "./base.ts";
import { extendSyntax, FORMULA_START, type Processor } from "./markdown-syntax.ts";

/** A model can be talked into writing any formula, so none may link, load, loop or cover the page. */
const LIMITS = { trust: false, strict: "ignore", maxSize: 20, maxExpand: 200, errorColor: "currentColor" } as const;
const MAX_FORMULA_CHARS = 5000;

document.head.append(
  Object.assign(document.createElement("link"), { rel: "stylesheet", href: `${BASE}/threadline/math.css` }),
);

type Construct = Exclude<NonNullable<ReturnType<typeof math>["text"]>[string], unknown[] | undefined>;

/** A remark plugin that finds `$…$`, `$$…$$`, `\(…\)` and `\[…\]` in `source`. */
export function formulas(this: Processor, source: string) {
  const start = new RegExp(FORMULA_START, "y");
  const guarded = (construct: Construct): Construct => ({
    ...construct,
    tokenize(effects, ok, nok) {
      start.lastIndex = this.now().offset;
      return start.test(source) ? construct.tokenize.call(this, effects, ok, nok) : nok;
    },
  });
  const { flow, text = {} } = math();
  const inline = Object.entries(text).map(([code, construct]) => [code, guarded(construct as Construct)]);
  extendSyntax(this, { flow, text: Object.fromEntries(inline) }, mathFromMarkdown());
}

function htmlOf(tex: string, displayMode: boolean): string | undefined {
  try {
    return tex.length > MAX_FORMULA_CHARS ? undefined : katex.renderToString(tex, { ...LIMITS, displayMode });
  } catch {
    return undefined;
  }
}

/** One that is unfinished or wrong is shown as it was written. */
export const Formula = memo(function Formula({ tex, isBlock }: { tex: string; isBlock: boolean }) {
  const html = htmlOf(tex, isBlock);
  if (!html) return <code>{tex}</code>;
  return (
    <span
      className="formula"
      dir="ltr"
      data-block={isBlock}
      tabIndex={isBlock ? 0 : undefined}
      // biome-ignore lint/security/noDangerouslySetInnerHtml: KaTeX escapes all that it is given
      dangerouslySetInnerHTML={{ __html: html }}
    />
  );
});
