import { cloneElement, type ReactElement } from "react";

const DELAY_MS = 500;
const GAP_PX = 6;

/** Only marks its child. One element serves the whole page, so that a list of many buttons stays cheap to scroll. */
export const Tooltip = ({ text, children }: { text: string; children: ReactElement<Record<string, unknown>> }) =>
  cloneElement(children, { "data-tooltip": text });

export function startTooltips(): void {
  const tip = Object.assign(document.createElement("div"), { className: "tooltip", hidden: true, ariaHidden: "true" });
  document.body.append(tip);
  let owner: HTMLElement | null = null;
  let timer: number | undefined;

  function show() {
    if (!owner?.isConnected || owner.ariaExpanded === "true") return;
    Object.assign(tip, { textContent: owner.dataset.tooltip, hidden: false });
    const { left, width, top, bottom } = owner.getBoundingClientRect();
    const above = top - tip.offsetHeight - GAP_PX;
    const x = Math.max(GAP_PX, Math.min(left + (width - tip.offsetWidth) / 2, innerWidth - tip.offsetWidth - GAP_PX));
    tip.style.translate = `${Math.round(x)}px ${Math.round(above < 0 ? bottom + GAP_PX : above)}px`;
  }

  function pointAt(target: EventTarget | null) {
    const next = target instanceof Element ? target.closest<HTMLElement>("[data-tooltip]") : null;
    if (next === owner) return;
    owner = next;
    hide();
    if (owner) timer = window.setTimeout(show, DELAY_MS);
  }

  function hide() {
    tip.hidden = true;
    clearTimeout(timer);
  }

  addEventListener("pointermove", ({ target, pointerType }) => pointAt(pointerType === "touch" ? null : target));
  addEventListener("focusin", ({ target }) => (target as Element).matches(":focus-visible") && pointAt(target));
  addEventListener("focusout", ({ target }) => target === owner && pointAt(null));
  document.documentElement.addEventListener("pointerleave", () => pointAt(null));
  for (const type of ["pointerdown", "keydown", "scroll"]) addEventListener(type, hide, true);
}
