import { useSyncExternalStore } from "react";

/** Below this there is room for the conversation alone. main.css has the same width. */
const narrow = matchMedia("(width < 800px)");

function subscribe(listener: () => void) {
  narrow.addEventListener("change", listener);
  return () => narrow.removeEventListener("change", listener);
}

export const useNarrow = () => useSyncExternalStore(subscribe, () => narrow.matches);
