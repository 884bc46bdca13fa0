import { ArrowUp } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useId } from "react";
import { Button } from "../components/button.tsx";

interface ComposerProps {
  ref?: Ref<HTMLTextAreaElement>;
  label: string;
  value: string;
  canSend: boolean;
  /** Says what sending will do. An error takes its place. */
  hint: string;
  error?: string;
  /** Shown above the text, for what the message answers. */
  context?: ReactNode;
  tools?: ReactNode;
  onChange(value: string): void;
  onSend(): void;
  /** Files were pasted or dropped. */
  onFiles(files: File[]): void;
  onEscape?(): void;
}

export function Composer({
  ref,
  label,
  value,
  canSend,
  hint,
  error,
  context,
  tools,
  onChange,
  onSend,
  onFiles,
  onEscape,
}: ComposerProps) {
  const hintId = useId();

  function send(event: { preventDefault(): void }) {
    event.preventDefault();
    if (canSend) onSend();
  }

  function handleKey(event: KeyboardEvent) {
    // An input method uses these keys to confirm or drop a character.
    if (event.nativeEvent.isComposing) return;
    if (event.key === "Escape") onEscape?.();
    if (event.key === "Enter" && !event.shiftKey) send(event);
  }

  function take(event: { preventDefault(): void }, { files }: DataTransfer) {
    if (!files.length) return;
    event.preventDefault();
    onFiles([...files]);
  }

  return (
    <form className="composer" onSubmit={send} onDrop={(event) => take(event, event.dataTransfer)}>
      <div className="message-box">
        {context}
        <textarea
          ref={ref}
          rows={1}
          value={value}
          placeholder={label}
          aria-label={label}
          aria-describedby={hintId}
          enterKeyHint="send"
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={handleKey}
          onPaste={(event) => take(event, event.clipboardData)}
        />
        <div className="composer-tools">
          {tools}
          <Button
            type="submit"
            variant="primary"
            size="small"
            icon={ArrowUp}
            aria-label="Send"
            data-square
            disabled={!canSend}
          />
        </div>
      </div>
      <p id={hintId} className="composer-hint" role={error ? "alert" : undefined}>
        {error ?? hint}
      </p>
    </form>
  );
}
