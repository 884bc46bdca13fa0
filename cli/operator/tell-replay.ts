import stringWidth from "fast-string-width";
import { wrapAnsi } from "fast-wrap-ansi";
import type { Answer, Replay } from "../../lib/operate/runs/views.ts";
import { indent, oneLine, printable } from "../terminal.ts";
import { tellUsage } from "./tell-story.ts";

const BETWEEN = " │ ";
const NOTES: Record<string, string> = { error: " (failed)", unrecorded: " (not recorded)" };

function sideBySide(left: string, right: string, width: number): string[] {
  const [old = [], fresh = []] = [left, right].map((text) =>
    wrapAnsi(printable(text).replaceAll("\t", "  "), width, { hard: true, trim: false }).split("\n"),
  );
  return Array.from({ length: Math.max(old.length, fresh.length) }, (_, row) => {
    const line = old[row] ?? "";
    return `${line}${" ".repeat(Math.max(0, width - stringWidth(line)))}${BETWEEN}${fresh[row] ?? ""}`.trimEnd();
  });
}

const headOf = (title: string, answer: Answer) =>
  [`${title}  ${answer.model}`, tellUsage(answer), ...(answer.costUsd === undefined ? ["No price is set"] : [])].join(
    "\n",
  );

const bodyOf = ({ calls, text }: Answer) =>
  [
    ...calls.map(({ toolName, input = "", status }) => oneLine(`→ ${toolName} ${input}${NOTES[status] ?? ""}`)),
    text || "(no answer)",
  ].join("\n");

export function tellReplay({ reference, question, caveats, old, new: fresh }: Replay, columns: number): string {
  const width = Math.max(20, (columns - BETWEEN.length) >> 1);
  return [
    `Turn ${reference}`,
    indent(question.trim(), "  > "),
    ...sideBySide(headOf("OLD", old), headOf("NEW", fresh), width),
    `${"─".repeat(width)}─┼─${"─".repeat(width)}`,
    ...sideBySide(bodyOf(old), bodyOf(fresh), width),
    ...caveats.map((caveat) => `Note: ${caveat}`),
  ].join("\n");
}
