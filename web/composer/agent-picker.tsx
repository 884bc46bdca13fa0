import type { Editor } from "@tiptap/core";
import { Bot } from "lucide-react";
import { useEffect, useId, useState } from "react";
import type { Session } from "../protocol.ts";

type Agent = Session["agents"][number];

/** The `@word` that the caret is in, unless it is part of an address or of code. */
function mentionAtCaret({ state: { selection } }: Editor) {
  const { parent, parentOffset, pos } = selection.$from;
  if (!selection.empty || parent.type.spec.code) return undefined;
  const before = parent.textContent.slice(0, parentOffset);
  const query = /(?<![^\s(])@([\p{L}\p{N}_-]{0,40})$/u.exec(before)?.[1];
  if (query === undefined || before.split("`").length % 2 === 0) return undefined;
  const rest = /^[\w-]* ?/.exec(parent.textContent.slice(parentOffset))?.[0] ?? "";
  return { query: query.toLowerCase(), from: pos - query.length - 1, to: pos + rest.length };
}

/** Those whose key or name starts with the query come before those that only hold it. */
function matching(agents: Agent[], query: string): Agent[] {
  const having = (test: "startsWith" | "includes") =>
    agents.filter(({ key, name }) => [key, name].some((each) => each.toLowerCase()[test](query)));
  return [...new Set([...having("startsWith"), ...having("includes")])];
}

/** The focus stays in the editor, which names the highlighted option as its active descendant. */
export function useAgentPicker(editor: Editor | undefined, agents: Agent[]) {
  const listId = useId();
  const [mention, setMention] = useState<ReturnType<typeof mentionAtCaret>>();
  const [highlight, setHighlight] = useState({ query: "", index: 0 });
  const [dismissedAt, setDismissedAt] = useState<number>();

  useEffect(() => {
    if (!editor) return;
    const follow = () => {
      const next = editor.isFocused ? mentionAtCaret(editor) : undefined;
      setMention(next);
      if (next) return;
      setDismissedAt(undefined);
      setHighlight((last) => (last.index === 0 ? last : { query: "", index: 0 }));
    };
    editor.on("transaction", follow);
    return () => void editor.off("transaction", follow);
  }, [editor]);

  const options = mention && mention.from !== dismissedAt ? matching(agents, mention.query) : [];
  const index = highlight.query === mention?.query ? highlight.index : 0;
  const activeId = options.length > 0 ? `${listId}-${index}` : undefined;

  useEffect(() => {
    if (!editor || !activeId) return;
    const { dom } = editor.view;
    const attributes = { "aria-autocomplete": "list", "aria-controls": listId, "aria-activedescendant": activeId };
    for (const [name, value] of Object.entries(attributes)) dom.setAttribute(name, value);
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => {
      for (const name of Object.keys(attributes)) dom.removeAttribute(name);
    };
  }, [editor, listId, activeId]);

  function pick(agent: Agent | undefined) {
    const range = editor && mentionAtCaret(editor);
    if (range && agent) editor.view.dispatch(editor.state.tr.insertText(`@${agent.key} `, range.from, range.to));
  }

  const moveTo = (next: number) =>
    setHighlight({ query: mention?.query ?? "", index: (next + options.length) % options.length });

  function takeKey(event: KeyboardEvent): boolean {
    // Fast typing can get ahead of a render.
    const now = editor && mentionAtCaret(editor);
    const current = now && now.from !== dismissedAt ? matching(agents, now.query) : [];
    if (current.length === 0 || event.shiftKey || event.ctrlKey || event.metaKey) return false;
    if (event.key === "ArrowDown") moveTo(index + 1);
    else if (event.key === "ArrowUp") moveTo(index - 1);
    else if (event.key === "Enter" || event.key === "Tab") pick(current[now?.query === mention?.query ? index : 0]);
    else if (event.key === "Escape") setDismissedAt(now?.from);
    else return false;
    event.stopPropagation();
    return true;
  }

  const list = activeId && (
    <div id={listId} className="menu composer-picker" role="listbox" aria-label="Agents">
      {options.map((agent, at) => (
        // biome-ignore lint/a11y: the editor holds the focus and takes the keys
        <div
          key={agent.key}
          id={`${listId}-${at}`}
          className="menu-item"
          role="option"
          aria-selected={at === index}
          data-highlighted={at === index ? "" : undefined}
          onMouseDown={(event) => event.preventDefault()}
          onMouseMove={() => moveTo(at)}
          onClick={() => pick(agent)}
        >
          <Bot />
          <span>
            {agent.name}
            {agent.description && <small className="truncate">{agent.description}</small>}
          </span>
          <small>@{agent.key}</small>
        </div>
      ))}
    </div>
  );

  return { list, takeKey };
}
