import { useSyncExternalStore } from "react";

/** Storage can be refused, as in a frame of another site. What is set then lasts as long as the page. */
const unsaved = new Map<string, string>();

export function recall(name: string): string | undefined {
  try {
    return unsaved.get(name) ?? localStorage.getItem(`threadline.${name}`) ?? undefined;
  } catch {
    return undefined;
  }
}

export function remember(name: string, value: string): void {
  try {
    localStorage.setItem(`threadline.${name}`, value);
  } catch {
    unsaved.set(name, value);
  }
}

/** One of a few values, kept in the browser and in step across its tabs. The first is the default. */
export function createPreference<const Value extends string | boolean>(name: string, values: [Value, ...Value[]]) {
  const listeners = new Set<() => void>();
  const read = () => values.find((value) => String(value) === recall(name)) ?? values[0];
  let current = read();

  function refresh() {
    current = read();
    for (const listener of listeners) listener();
  }
  addEventListener("storage", refresh);

  const get = () => current;
  function subscribe(listener: () => void) {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  return {
    get,
    subscribe,
    use: () => useSyncExternalStore(subscribe, get),
    set(value: Value) {
      remember(name, String(value));
      refresh();
    },
  };
}
