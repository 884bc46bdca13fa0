import type { ReactNode } from "react";
import { Button } from "../components/button.tsx";
import { Dialog } from "../components/dialog.tsx";
import { Notice } from "../components/notice.tsx";
import { useAction } from "./data.tsx";

interface ConfirmProps {
  label: string;
  effect: string;
  isRisky: boolean;
  act(): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

/** Asks before something that people in the chat will notice. It stays open if that fails. */
export function Confirm({ label, effect, isRisky, act, onClose, children }: ConfirmProps) {
  const { run, isBusy, error } = useAction();
  return (
    <Dialog title={`${label}?`} description={effect} onClose={onClose}>
      {children}
      {error && <Notice tone="error">{error}</Notice>}
      <div className="dialog-actions">
        <Button onClick={onClose}>Cancel</Button>
        <Button
          variant={isRisky ? "danger" : "primary"}
          aria-busy={isBusy}
          onClick={() => run(() => act().then(onClose))}
        >
          {label}
        </Button>
      </div>
    </Dialog>
  );
}
