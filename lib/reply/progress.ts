import type { Progress, Task } from "../contract/page.ts";
import { joinLines } from "../support/text.ts";

const MARKS: Record<Task["status"], string> = { pending: "○", in_progress: "◐", complete: "✓", error: "✗" };
const MAX_LINES = 12;

const label = ({ status, title }: Task) => `${MARKS[status]} ${title.replace(/\s+/g, " ").replace(/[\\`*~[\]]/g, "")}`;

/** Progress as text, for a message that is not a native stream. */
export function progressText({ layout, title, tasks }: Progress): string {
  if (layout === "timeline") {
    const hidden = tasks.length - MAX_LINES;
    return joinLines([title, hidden > 0 && `… ${hidden} more`, ...tasks.slice(-MAX_LINES).map(label)]);
  }
  const groups = [...Map.groupBy(tasks, label)].map(([name, alike]) =>
    alike.length > 1 ? `${name} ×${alike.length}` : name,
  );
  return joinLines([title, groups.slice(-MAX_LINES).join(" · ")]);
}
