import { Check, CircleAlert, Clock, LoaderCircle, type LucideIcon } from "lucide-react";
import type { TaskView } from "../../testing/playground/protocol.ts";

const WAITING = { icon: Clock, word: "Waiting" } as const;
const STATES: Record<string, { icon: LucideIcon; word: string }> = {
  in_progress: { icon: LoaderCircle, word: "Running" },
  complete: { icon: Check, word: "Done" },
  error: { icon: CircleAlert, word: "Failed" },
};

export function Tasks({ tasks }: { tasks: TaskView[] }) {
  return (
    <ul className="tasks" aria-label="Tasks">
      {tasks.map(({ id, title, status }) => {
        const { icon: Icon, word } = STATES[status] ?? WAITING;
        return (
          <li key={id} data-status={status}>
            <Icon className={status === "in_progress" ? "spin" : undefined} />
            <span>{title}</span>
            <small>{word}</small>
          </li>
        );
      })}
    </ul>
  );
}
