import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "./button.tsx";
import { useRadix } from "./use-radix.ts";

interface DialogProps {
  title: string;
  description?: string;
  shape?: "narrow" | "wide" | "drawer";
  onClose(): void;
  children: ReactNode;
}

/** Open for as long as it is rendered. Put its buttons in a `.dialog-actions`, and give a form the class `stack`. */
export function Dialog({ title, description, shape = "narrow", onClose, children }: DialogProps) {
  const [opener] = useState(findOpener);
  // The opener may go with what this dialog removes.
  const [around] = useState(() => opener?.closest<HTMLElement>("[role=dialog]"));
  const Radix = useRadix()?.Dialog;
  if (!Radix) return null;
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="overlay" />
        <Radix.Content
          className="dialog"
          data-shape={shape}
          {...(!description && { "aria-describedby": undefined })}
          onOpenAutoFocus={focusFirstField}
          onCloseAutoFocus={() => (opener?.isConnected ? opener : around)?.focus()}
        >
          <header>
            <div>
              <Radix.Title>{title}</Radix.Title>
              {description && <Radix.Description>{description}</Radix.Description>}
            </div>
            <Button variant="ghost" size="small" icon={X} aria-label="Close" data-square onClick={onClose} />
          </header>
          <div className="dialog-body">{children}</div>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A menu's item is gone by the time its dialog closes, so the menu's button stands in for it. */
function findOpener(): HTMLElement | null {
  const menuButtonId = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  return menuButtonId ? document.getElementById(menuButtonId) : (document.activeElement as HTMLElement | null);
}

/** On a phone only for a search, as the keyboard would cover any other dialog before it has been read. */
function focusFirstField(event: Event) {
  event.preventDefault();
  const dialog = event.target as HTMLElement;
  const field = matchMedia("(pointer: fine)").matches ? "input.input" : "input[enterkeyhint=search]";
  (dialog.querySelector<HTMLElement>(field) ?? dialog).focus();
}
