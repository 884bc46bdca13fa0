import { ArrowUp, Square } from "lucide-react";
import { memo, useEffect, useLayoutEffect, useRef, useState } from "react";
import { Button } from "../../components/button.tsx";
import { useModule } from "../../components/use-module.ts";
import type { Channel, Draft } from "../../protocol.ts";
import { useSession, useStore } from "../context.ts";
import { isPanel, onReopened } from "../frame.ts";
import { report } from "../toast.tsx";

const loadEditor = () => import("../../composer/index.tsx");

/** On a phone, the focus would raise the keyboard over the conversation. */
const hasKeyboard = matchMedia("(pointer: fine)").matches;

interface InputProps {
  workspacePath: string;
  channel: Channel;
  draft: Draft;
  isBusy: boolean;
}

/** The composer. A plain box stands in until its code has arrived, and hands over its text and the focus. */
export const Input = memo(function Input({ workspacePath, channel, draft: saved, isBusy }: InputProps) {
  const session = useSession();
  const store = useStore();
  const editor = useModule(loadEditor);
  const box = useRef<HTMLTextAreaElement>(null);
  const [draft, setDraft] = useState(saved);
  // A panel must not take the focus from the page around it.
  const [takesFocus] = useState(() => hasKeyboard && (!isPanel || document.hasFocus()));
  const [hasFocus, setFocus] = useState(takesFocus);
  // A character that is being composed would be lost in the swap, and so would a message whose send then fails.
  const [isComposing, setComposing] = useState(false);
  const [sending, setSending] = useState(0);
  const stop = () => void store.stop().catch(report);

  useLayoutEffect(() => {
    const end = box.current?.value.length ?? 0;
    box.current?.setSelectionRange(end, end);
    if (takesFocus) box.current?.focus();
  }, [takesFocus]);

  useEffect(() => {
    if (hasKeyboard) return onReopened(() => document.querySelector<HTMLElement>("[aria-label=Message]")?.focus());
  }, []);

  if (editor && !isComposing && sending === 0) {
    const shared = { session, workspacePath, channel, draft, isDraftEdited: draft !== saved, isBusy };
    return (
      <editor.default {...shared} channelPath={store.path} autoFocus={hasFocus} onSend={store.send} onStop={stop} />
    );
  }

  const isEmpty = !draft.text.trim() && draft.files.length === 0;

  async function send(event: { preventDefault(): void }) {
    event.preventDefault();
    if (isEmpty) return;
    setDraft({ text: "", files: [] });
    setSending((count) => count + 1);
    await store.send(draft).catch((error) => {
      setDraft((since) => ({ ...draft, text: [draft.text, since.text].filter(Boolean).join("\n") }));
      report(error);
    });
    setSending((count) => count - 1);
  }

  return (
    <form className="message-box plain-input" onSubmit={send}>
      <textarea
        ref={box}
        rows={1}
        aria-label="Message"
        placeholder={`Message ${channel.name}`}
        value={draft.text}
        onChange={(event) => setDraft({ ...draft, text: event.target.value })}
        onFocus={() => setFocus(true)}
        onBlur={({ target }) => setFocus(document.activeElement === target)}
        onCompositionStart={() => setComposing(true)}
        onCompositionEnd={() => setComposing(false)}
        onKeyDown={(event) => event.key === "Enter" && !event.shiftKey && !event.nativeEvent.isComposing && send(event)}
      />
      {isBusy && <Button icon={Square} aria-label="Stop" data-square onClick={stop} />}
      {!(isBusy && isEmpty) && (
        <Button type="submit" variant="primary" icon={ArrowUp} aria-label="Send" data-square disabled={isEmpty} />
      )}
    </form>
  );
});
