// A classic script for other sites: it defines `Threadline.createPanel`, and calls it if its tag names an issue or an app.
import { createCover } from "./cover.ts";
import type { FromFrame, ToFrame } from "./messages.ts";

/** Selects the channel, which is made if need be. `name` is used only then. */
type Subject = ({ issue: string; app?: undefined } | { app: string; issue?: undefined }) & {
  name?: string;
  workspace?: string;
};

type PanelOptions = Subject & {
  /** A function is called again whenever the token is refused. */
  token?: string | (() => string | Promise<string>);
  /** Whether there is a button in the corner that opens the panel. */
  launcher?: boolean;
  open?: boolean;
};

const script = document.currentScript as HTMLScriptElement;
const { origin } = new URL(script.src);

// Set through the object model, which a page's content security policy leaves alone.
const FIXED = "position:fixed;z-index:2147483000;margin:0;border:0;box-shadow:0 4px 32px #0000002e;";
const FRAME = `${FIXED}inset:0 0 0 auto;width:min(420px,100%);height:100%;background:Canvas;`;
const LAUNCHER = `${FIXED}inset:auto 20px 20px auto;padding:11px 18px;border-radius:22px;background:#555dd0;color:#fff;font:500 14px/1.4 system-ui,sans-serif;cursor:pointer;`;

function createPanel({ token, launcher: hasLauncher = true, open: startsOpen = false, ...first }: PanelOptions) {
  const listening = new AbortController();
  let address = addressOf(first);
  let frame: HTMLIFrameElement | undefined;
  let opener: HTMLElement | null = null;
  let isOpen = false;
  let isReady = false;

  const launcher = Object.assign(document.createElement("button"), { type: "button", textContent: "Chat" });
  launcher.style.cssText = LAUNCHER;
  // Safari does not focus a button that is clicked.
  launcher.onclick = () => toggle(true, launcher);
  if (hasLauncher) document.body.append(launcher);

  const cover = createCover(reload, () => toggle(false));

  function addressOf({ issue, app, name, workspace }: Subject): string {
    if (!issue === !app) throw new TypeError("Threadline's panel needs either an issue or an app.");
    const query = Object.entries({ issue, app, name, workspace, embed: token ? "token" : "cookie" });
    return `${new URL("../chat/panel", script.src)}?${new URLSearchParams(query.filter(([, value]) => value) as string[][])}`;
  }

  function toggle(open = !isOpen, from = document.activeElement) {
    if (open && !isOpen) opener = from === document.body ? null : (from as HTMLElement | null);
    const hadFocus = frame === document.activeElement || cover.hasFocus();
    isOpen = open;
    // Made on first use, so that a panel nobody opens costs nothing.
    if (open && !frame) {
      frame = Object.assign(document.createElement("iframe"), { src: address, title: "Chat" });
      frame.allow = "microphone; clipboard-write";
      // A frame that failed also loads, and says nothing.
      frame.onload = cover.fail;
      isReady = false;
      document.body.append(frame);
      cover.start();
    }
    if (frame) frame.style.cssText = `${FRAME}display:${open ? "block" : "none"}`;
    cover.place(open && !isReady && FRAME);
    launcher.style.display = open ? "none" : "";
    if (!open && hadFocus) (opener?.isConnected ? opener : launcher).focus();
    if (!open || opener !== launcher) return;
    if (isReady) enter();
    else cover.focus();
  }

  function enter() {
    frame?.focus();
    frame?.contentWindow?.postMessage({ threadline: "focus" } satisfies ToFrame, origin);
  }

  /** A new frame, as a new `src` would add a step to the page's history. */
  function reload() {
    frame?.remove();
    frame = undefined;
    toggle(isOpen);
  }

  async function hear({ source, origin: sender, data }: MessageEvent<FromFrame | undefined>) {
    const target = frame?.contentWindow;
    if (!target || source !== target || sender !== origin) return;
    if (data?.threadline === "ready") {
      isReady = true;
      if (cover.hasFocus()) enter();
      cover.place(false);
    }
    if (data?.threadline === "close") toggle(false);
    if (data?.threadline !== "token-wanted") return;
    const message: ToFrame = { threadline: "token", token: undefined };
    try {
      message.token = typeof token === "function" ? await token() : token;
    } finally {
      target.postMessage(message, origin);
    }
  }

  addEventListener("message", hear, { signal: listening.signal });
  toggle(startsOpen);

  return {
    open: () => toggle(true),
    close: () => toggle(false),
    toggle: () => toggle(),
    /** Moves to another issue or app. */
    show(subject: Subject) {
      const next = addressOf({ workspace: first.workspace, ...subject });
      if (next === address) return;
      address = next;
      reload();
    },
    destroy() {
      listening.abort();
      frame?.remove();
      cover.place(false);
      launcher.remove();
    },
  };
}

const Threadline: { createPanel: typeof createPanel; panel?: ReturnType<typeof createPanel> } = { createPanel };
Object.assign(window, { Threadline });

const { issue, app, name, workspace } = script.dataset;
if (issue || app) {
  const start = () => {
    Threadline.panel = createPanel({ issue, app, name, workspace } as Subject);
  };
  if (document.body) start();
  else addEventListener("DOMContentLoaded", start);
}
