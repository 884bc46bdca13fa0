import { Editor, Extension } from "@tiptap/core";
import { CodeBlock } from "@tiptap/extension-code-block";
import { Document } from "@tiptap/extension-document";
import { Paragraph } from "@tiptap/extension-paragraph";
import { Text } from "@tiptap/extension-text";
import { UndoRedo } from "@tiptap/extensions";
import { chainCommands, newlineInCode, splitBlock } from "@tiptap/pm/commands";
import { keymap } from "@tiptap/pm/keymap";
import { type Command, Selection } from "@tiptap/pm/state";
import { clipboard, type PasteTargets } from "./clipboard.ts";
import { closeCodeBlock, continueList, openCodeBlock, toggleSign } from "./commands.ts";
import { fromMarkdown, toMarkdown } from "./markdown.ts";
import { Provisional } from "./spoken.ts";
import { styling } from "./styling.ts";

export interface EditorSetup extends PasteTargets {
  agentKeys: string[];
  /** Sees each key first, and says whether it took it. */
  takeKey(event: KeyboardEvent): boolean;
  onSend(): void;
}

/** A phone's keyboard has no Shift+Enter, so there Enter breaks the line and the button sends. */
export const hasTouchKeyboard = () => matchMedia("(pointer: coarse) and (hover: none)").matches;

export const markdownOf = (editor: Editor) => toMarkdown(editor.state.doc.content);

/** Replaces everything, past the reach of undo, and leaves the caret at the end. */
export function setMarkdown({ view, schema }: Editor, markdown: string): void {
  const { tr, doc } = view.state;
  tr.replaceWith(0, doc.content.size, fromMarkdown(schema, markdown));
  view.dispatch(tr.setSelection(Selection.atEnd(tr.doc)).setMeta("addToHistory", false));
}

function keys(onSend: () => void) {
  const send: Command = () => {
    onSend();
    return true;
  };
  const sendFromProse: Command = (state) =>
    !state.selection.$from.parent.type.spec.code && !hasTouchKeyboard() && send(state);
  const atFence = chainCommands(openCodeBlock, closeCodeBlock);
  return keymap({
    Enter: chainCommands(atFence, sendFromProse, continueList),
    "Shift-Enter": chainCommands(atFence, newlineInCode, continueList, splitBlock),
    "Mod-Enter": send,
    "Mod-b": toggleSign("**"),
    "Mod-i": toggleSign("_"),
    "Mod-e": toggleSign("`"),
  });
}

export function createEditor(element: HTMLElement, setup: EditorSetup): Editor {
  const agentKeys = new Set(setup.agentKeys.map((key) => key.toLowerCase()));
  return new Editor({
    element,
    injectCSS: false,
    enableCoreExtensions: { clipboardTextSerializer: false },
    extensions: [
      Document,
      Paragraph,
      Text,
      CodeBlock.extend({
        marks: "provisional",
        renderHTML: ({ node }) => ["pre", { "data-language": node.attrs.language, spellcheck: "false" }, ["code", 0]],
        // Its own would put a single line from VS Code into a block too.
        addProseMirrorPlugins: () => [],
      }),
      Provisional,
      UndoRedo,
      Extension.create({
        name: "message",
        priority: 2000,
        addProseMirrorPlugins: () => [keys(setup.onSend), styling(agentKeys)],
      }),
    ],
    editorProps: {
      ...clipboard(setup),
      attributes: { role: "textbox", "aria-label": "Message", "aria-multiline": "true", dir: "auto" },
      handleDOMEvents: {
        keydown(_, event) {
          // An input method uses Enter and the arrows for its own choices.
          if (event.isComposing) return true;
          if (event.key !== "Escape") return false;
          // ProseMirror would mark every Escape as used, and the side panel closes on one that is not.
          if (setup.takeKey(event)) event.preventDefault();
          return true;
        },
      },
      handleKeyDown: (_, event) => setup.takeKey(event),
    },
  });
}
