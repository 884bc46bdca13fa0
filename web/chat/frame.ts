import { BASE } from "../components/base.ts";
import type { FromFrame, ToFrame } from "../embed/messages.ts";
import { access, renewToken, setToken } from "./api.ts";

const TOKEN_WAIT_MS = 10_000;

/** embed.js says in the address what the page around the frame will do. */
const offers = new URLSearchParams(parent === window ? "" : location.search).get("embed");

export const isPanel = location.pathname.replace(/\/$/, "") === `${BASE}/chat/panel`;
export const canClose = offers !== null;
export const hasToken = offers === "token";

const tell = (message: FromFrame) => parent.postMessage(message, "*");

/** From now on the frame has a close button of its own. */
export const tellReady = () => tell({ threadline: "ready" });

export const closePanel = () => tell({ threadline: "close" });

/** Whatever inside the panel has a use for the key prevents its default, as Radix's menus and dialogs do. */
export function closeOnEscape(): void {
  addEventListener("keydown", ({ key, defaultPrevented, isComposing, repeat }) => {
    if (key === "Escape" && !defaultPrevented && !isComposing && !repeat) closePanel();
  });
}

/** Tells when the panel is opened again. Gives the function that ends that. */
export function onReopened(act: () => void): () => void {
  const hear = ({ source, data }: MessageEvent<ToFrame | undefined>) =>
    source === parent && data?.threadline === "focus" && act();
  addEventListener("message", hear);
  return () => removeEventListener("message", hear);
}

function askForToken(): Promise<boolean> {
  const signal = AbortSignal.timeout(TOKEN_WAIT_MS);
  return new Promise((resolve) => {
    // The frame's policy lets only a listed origin be its parent.
    function receive({ source, data }: MessageEvent<ToFrame | undefined>) {
      if (source !== parent || data?.threadline !== "token") return;
      // An error page is no token, and as a header it would keep every request from leaving.
      const token = typeof data.token === "string" ? /^\s*([!-~]{1,8000})\s*$/.exec(data.token)?.[1] : undefined;
      setToken(token);
      resolve(token !== undefined);
    }
    addEventListener("message", receive, { signal });
    signal.addEventListener("abort", () => resolve(false));
    tell({ threadline: "token-wanted" });
  });
}

/** Takes a token from the embedding page if it offers one: now, and whenever the server refuses the last. */
export function receiveToken(): void {
  if (!hasToken) return;
  access.renew = askForToken;
  void renewToken();
}
