import type { Entry } from "../../store/search.ts";
import { characterStart, clip } from "../../support/text.ts";

/** At most `maxChars` of whole characters around the hit, with "…" where text was left out. */
export function snippet({ before, hit, after }: Entry, maxChars: number): string {
  const text = before + hit + after;
  const spare = Math.max(0, maxChars - hit.length - 2);
  // What one side does not need goes to the other.
  const lead = Math.max(spare >> 1, spare + 1 - after.length);
  if (text.length <= maxChars || before.length <= lead) return clip(text, maxChars);
  const wanted = before.length - Math.min(lead, spare + 1);
  // Without the line break, characterStart would split the text's first character.
  const startOf = (index: number) => characterStart(`\n${text}`, index + 1) - 1;
  // Cutting later rather than earlier keeps the hit in view.
  let start = startOf(wanted);
  for (let next = wanted; start < wanted && next < Math.min(before.length, wanted + 32); ) start = startOf(++next);
  return maxChars > 1 ? `…${clip(text.slice(start), maxChars - 1)}` : "…";
}
