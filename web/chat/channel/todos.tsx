import { Trash2, X } from "lucide-react";
import { type KeyboardEvent, memo, type SubmitEvent, useState } from "react";
import { IconButton } from "../../components/button.tsx";
import { Dialog } from "../../components/dialog.tsx";
import type { Todo } from "../../protocol.ts";
import { newId } from "../api.ts";
import { useStore } from "../context.ts";
import { report } from "../toast.tsx";
import { useNarrow } from "../use-narrow.ts";

const MAX_CHARS = 500;

export function Todos({ todos, onClose }: { todos: Todo[]; onClose(): void }) {
  const [opener] = useState(document.activeElement as HTMLElement | null);
  function close() {
    opener?.focus();
    onClose();
  }
  function takeEscape(event: KeyboardEvent) {
    if (event.key !== "Escape" || event.nativeEvent.isComposing) return;
    event.preventDefault();
    close();
  }
  if (useNarrow())
    return (
      <Dialog title="To-dos" onClose={onClose}>
        <List todos={todos} />
      </Dialog>
    );
  return (
    <aside className="todos" aria-label="To-dos" onKeyDown={takeEscape}>
      <header>
        <h2>To-dos</h2>
        <IconButton label="Close to-dos" icon={X} size="small" onClick={close} />
      </header>
      <List todos={todos} takesFocus />
    </aside>
  );
}

const List = memo(function List({ todos, takesFocus }: { todos: Todo[]; takesFocus?: boolean }) {
  const store = useStore();
  const [typed, setTyped] = useState("");

  function add(event: SubmitEvent) {
    event.preventDefault();
    const text = typed.trim();
    if (!text) return;
    setTyped("");
    store.changeTodo(newId(), { text }).catch((error) => {
      setTyped((since) => since || text);
      report(error);
    });
  }

  function reword({ id, text }: Todo, field: HTMLTextAreaElement) {
    const next = field.value.trim();
    if (!next) field.value = text;
    else if (next !== text) store.changeTodo(id, { text: next }).catch(report);
  }

  return (
    <>
      <form onSubmit={add}>
        <input
          className="input"
          aria-label="Add a to-do"
          placeholder="Add a to-do"
          // biome-ignore lint/a11y/noAutofocus: the list was just asked for, and every message lies between it and its button
          autoFocus={takesFocus}
          enterKeyHint="done"
          maxLength={MAX_CHARS}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
      </form>
      {todos.length === 0 && <p className="muted">Nothing to do yet. The agent can add and tick off items too.</p>}
      <ul className="todo-list">
        {todos.map((todo) => (
          <li key={todo.id} data-done={todo.done}>
            <label>
              <input
                type="checkbox"
                aria-label={todo.text}
                checked={todo.done}
                onChange={(event) => store.changeTodo(todo.id, { done: event.target.checked }).catch(report)}
              />
            </label>
            <textarea
              key={todo.text}
              rows={1}
              aria-label={`Edit ${todo.text}`}
              defaultValue={todo.text}
              maxLength={MAX_CHARS}
              onBlur={(event) => reword(todo, event.target)}
              onKeyDown={(event) => {
                if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
                event.preventDefault();
                event.currentTarget.parentElement?.querySelector("input")?.focus();
              }}
            />
            <IconButton
              label={`Delete ${todo.text}`}
              icon={Trash2}
              size="small"
              onClick={() => store.changeTodo(todo.id).catch(report)}
            />
          </li>
        ))}
      </ul>
    </>
  );
});
