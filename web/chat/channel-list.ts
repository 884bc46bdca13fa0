import { mutate } from "swr";

const AT_MOST_EVERY_MS = 1000;

/** The lists that were fetched a moment ago, and whether each has changed since. */
const resting = new Map<string, boolean>();

/** Fetches a workspace's list of channels again. In a busy workspace, many changes share one request. */
export function refreshList(path: string): void {
  const isResting = resting.has(path);
  resting.set(path, isResting);
  if (isResting) return;
  void mutate(path);
  setTimeout(() => {
    const hasChanged = resting.get(path);
    resting.delete(path);
    if (hasChanged) refreshList(path);
  }, AT_MOST_EVERY_MS);
}
