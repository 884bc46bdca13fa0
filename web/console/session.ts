import { useSyncExternalStore } from "react";
import { ApiError, access, fetchOk, setToken } from "../chat/api.ts";

const KEY = "threadline.admin-token";
const WRONG_TOKEN = "That is not this bot's ADMIN_TOKEN.";

let state: "in" | "out" | "expired" = "out";
const listeners = new Set<() => void>();

/** The token lasts as long as the tab, or where storage is refused, as long as the page. */
function keep(token: string | undefined, next: typeof state): void {
  setToken(token);
  try {
    if (token) sessionStorage.setItem(KEY, token);
    else sessionStorage.removeItem(KEY);
  } catch {}
  state = next;
  for (const listener of listeners) listener();
}

try {
  const token = sessionStorage.getItem(KEY);
  if (token) keep(token, "in");
} catch {}

access.onLost = () => state === "in" && keep(undefined, "expired");

export async function signIn(token: string): Promise<void> {
  // No header can carry anything else.
  if (!/^[ -~\u00a0-\u00ff]+$/.test(token)) throw new Error(WRONG_TOKEN);
  await fetchOk("/api/admin/console/setup", { headers: { authorization: `Bearer ${token}` } }).catch(
    (error: unknown) => {
      throw error instanceof ApiError && error.status === 401 ? new Error(WRONG_TOKEN) : error;
    },
  );
  keep(token, "in");
}

export const signOut = () => keep(undefined, "out");

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

export const useSession = () => useSyncExternalStore(subscribe, () => state);
