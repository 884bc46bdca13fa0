import { type ReactNode, StrictMode } from "react";
import { createRoot } from "react-dom/client";
import "./theme.ts";
import { startTooltips } from "./tooltip.tsx";

/** Starts a page, in the theme that the person chose. */
export function mount(app: ReactNode): void {
  const root = document.getElementById("root");
  if (!root) throw new Error("The page has no #root element");
  startTooltips();
  createRoot(root).render(<StrictMode>{app}</StrictMode>);
}
