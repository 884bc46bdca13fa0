const LOAD_WITHIN_MS = 10_000;
const LAYOUT = "display:flex;flex-wrap:wrap;place-content:center;gap:12px;color:CanvasText;font:14px system-ui;";

/** Lies over the frame until that has started, as a frame that does not load has no way to close itself. */
export function createCover(retry: () => void, close: () => void) {
  const box = document.createElement("div");
  function add(tag: string, textContent: string, style: string, more: object) {
    const element = box.appendChild(Object.assign(document.createElement(tag), { textContent, ...more }));
    element.style.cssText = `all:revert;font:inherit;${style}`;
    return element;
  }
  const status = add("p", "", "width:100%;text-align:center", { role: "status" });
  const button = (label: string, onclick: () => void) =>
    add("button", label, "height:44px;padding:0 18px", { onclick });
  const again = button("Retry", () => {
    retry();
    closer.focus();
  });
  const closer = button("Close", close);
  box.onkeydown = ({ key }) => void (key === "Escape" && close());
  let timer: ReturnType<typeof setTimeout> | undefined;

  function say(hasFailed: boolean) {
    status.textContent = hasFailed ? "The chat did not load." : "Loading…";
    again.style.display = hasFailed ? "" : "none";
    clearTimeout(timer);
  }
  const fail = () => say(true);

  return {
    fail,
    start() {
      say(false);
      timer = setTimeout(fail, LOAD_WITHIN_MS);
      // It must come after the new frame, to lie over it.
      box.remove();
    },
    /** Shows it with the frame's style, or takes it away. */
    place(style: string | false) {
      if (!style) return box.remove();
      box.style.cssText = style + LAYOUT;
      if (!box.isConnected) document.body.append(box);
    },
    focus: () => closer.focus(),
    hasFocus: () => box.contains(document.activeElement),
  };
}
