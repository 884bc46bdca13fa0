import { X } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../components/button.tsx";
import { canClose, closePanel } from "./frame.ts";

export const ClosePanel = () => canClose && <IconButton label="Close panel" icon={X} onClick={closePanel} />;

/** The whole window, when there is no channel to show. */
export function Screen({ children }: { children: ReactNode }) {
  return (
    <main className="screen">
      <ClosePanel />
      {children}
    </main>
  );
}
