import { Pencil, Trash2 } from "lucide-react";
import { type KeyboardEvent, useRef, useState } from "react";
import { IconButton } from "../../components/button.tsx";
import { CopyButton } from "../../components/copy-button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import { TextField } from "../../components/field.tsx";
import type { MessageEntry } from "../channel/store.ts";
import { useSession, useStore } from "../context.ts";
import { Form } from "../form.tsx";
import { Files } from "./files.tsx";
import { Said } from "./said.tsx";

/** A person's message, which anyone can copy and its author can change. */
export function MessageBody({ entry }: { entry: MessageEntry }) {
  const { user } = useSession();
  const [mode, setMode] = useState<"edit" | "delete">();
  const editButton = useRef<HTMLButtonElement>(null);
  const isOwn = entry.author.id === user.id && entry.revision > 0;

  function endEdit() {
    setMode(undefined);
    requestAnimationFrame(() => editButton.current?.focus({ preventScroll: true }));
  }

  return (
    <>
      {mode === "edit" ? <Edit entry={entry} onDone={endEdit} /> : entry.text && <Said text={entry.text} />}
      <Files files={entry.files} folder="files" />
      {mode !== "edit" && (
        <div className="actions" data-shown={false} data-aside>
          {entry.text && <CopyButton label="Copy message" text={entry.text} />}
          {isOwn && (
            <>
              <IconButton ref={editButton} label="Edit" icon={Pencil} size="small" onClick={() => setMode("edit")} />
              <IconButton label="Delete" icon={Trash2} size="small" onClick={() => setMode("delete")} />
            </>
          )}
        </div>
      )}
      {mode === "delete" && <Delete entry={entry} onDone={() => setMode(undefined)} />}
    </>
  );
}

interface ChangeProps {
  entry: MessageEntry;
  onDone(): void;
}

function Edit({ entry, onDone }: ChangeProps) {
  const { maxTextChars } = useSession();
  const store = useStore();
  const [text, setText] = useState(entry.text);

  function takeKey(event: KeyboardEvent<HTMLTextAreaElement>) {
    // A phone's Enter makes a new line, as in the composer.
    const saves = event.key === "Enter" && !event.shiftKey && matchMedia("(pointer: fine)").matches;
    if (event.nativeEvent.isComposing || !(saves || event.key === "Escape")) return;
    event.preventDefault();
    if (saves) event.currentTarget.form?.requestSubmit();
    else onDone();
  }

  return (
    <div className="message-edit">
      <Form action="Save" onSubmit={() => store.edit(entry.id, text.trimEnd()).then(onDone)} onCancel={onDone}>
        <TextField
          label="Edit message"
          hint="A new answer replaces the old one. It asks before it repeats an action."
          dir="auto"
          autoFocus
          maxLength={maxTextChars}
          value={text}
          onChange={({ target }) => setText(target.value)}
          onFocus={({ target }) => text === entry.text && target.setSelectionRange(text.length, text.length)}
          onKeyDown={takeKey}
        />
      </Form>
    </div>
  );
}

function Delete({ entry, onDone }: ChangeProps) {
  const store = useStore();

  async function remove() {
    await store.remove(entry.id);
    onDone();
    // The button that opened the dialog goes with the message.
    setTimeout(() => document.querySelector<HTMLElement>("[role=log], [aria-label=Message]")?.focus(), 50);
  }

  return (
    <Dialog
      title="Delete this message?"
      description="Its answer, files and reminders go too, for everyone. What a tool has done is not undone."
      onClose={onDone}
    >
      <Form action="Delete" isDanger onSubmit={remove} onCancel={onDone} />
    </Dialog>
  );
}
