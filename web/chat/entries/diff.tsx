import { structuredPatch } from "diff";
import { useMemo } from "react";
import type { Edit } from "./edits.ts";
import { reveal } from "./hidden.ts";

const MAX_COMPARE_MS = 200;

function linesOf(edit: Edit): string[] {
  if ("patch" in edit) return edit.patch.trimEnd().split(/\r?\n/);
  const { before, after } = edit;
  const hunks = structuredPatch("", "", `${before}\n`, `${after}\n`, "", "", {
    context: 3,
    timeout: MAX_COMPARE_MS,
  })?.hunks;
  // Texts that take too long to compare have little in common.
  if (!hunks) return [...before.split("\n").map((line) => `-${line}`), ...after.split("\n").map((line) => `+${line}`)];
  return hunks.flatMap(({ lines }, index) => (index > 0 ? ["@@", ...lines] : lines));
}

function tagOf(line: string, index: number, lines: string[]) {
  const opensFile = (at: number) =>
    lines[at]?.startsWith("--- ") && lines[at + 1]?.startsWith("+++ ") && lines[at + 2]?.startsWith("@@");
  if (opensFile(index) || opensFile(index - 1)) return "small";
  return ({ "+": "ins", "-": "del", "@": "small" } as const)[line[0] as "+" | "-" | "@"] ?? "span";
}

export function Diff({ edit }: { edit: Edit }) {
  const lines = useMemo(() => linesOf(edit), [edit]);
  const tags = lines.map(tagOf);
  const total = (tag: string) => tags.filter((each) => each === tag).length;
  return (
    <div className="code diff">
      <div className="code-title">
        <span className="truncate">{reveal(edit.title)}</span>
        <span>{`+${total("ins")} −${total("del")}`}</span>
      </div>
      <pre>
        {tags.map((Tag, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: lines can repeat
          <Tag key={index}>{reveal(lines[index] || " ")}</Tag>
        ))}
      </pre>
    </div>
  );
}
