import type { Listening } from "../contract/listener.ts";

/** Each report is a line in the log and a Redis command. The first always passes, to replace an earlier listener's. */
export function onlyChanges(report: Listening["report"]): Listening["report"] {
  let last: string | undefined | null = null;
  return (problem) => {
    if (problem !== last) report(problem);
    last = problem;
  };
}
