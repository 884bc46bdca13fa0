import { getChangedRanges } from "@tiptap/core";
import type { Node } from "@tiptap/pm/model";
import { Plugin } from "@tiptap/pm/state";
import { Decoration, DecorationSet } from "@tiptap/pm/view";
import type { codeSpans } from "./grammars.ts";
import { lineSpans } from "./spans.ts";

/** The grammars are larger than the editor, so they are fetched with the first code block. */
let colour: typeof codeSpans | undefined;

/** Styles Markdown and colours code. After an edit, only the blocks that changed are looked at again. */
export function styling(agentKeys: Set<string>): Plugin {
  let isWaitingForGrammars = false;

  function decorate(set: DecorationSet, doc: Node, from = 0, to = doc.content.size): DecorationSet {
    const [stale, fresh]: [Decoration[], Decoration[]] = [[], []];
    doc.nodesBetween(from, to, ({ type, textContent, attrs, nodeSize }, at) => {
      if (type.spec.code && !colour) isWaitingForGrammars = true;
      const spans = type.spec.code ? (colour?.(textContent, attrs.language) ?? []) : lineSpans(textContent, agentKeys);
      stale.push(...set.find(at + 1, at + nodeSize - 1));
      for (const span of spans) {
        fresh.push(Decoration.inline(at + 1 + span.from, at + 1 + span.to, { class: span.className }));
      }
      return false;
    });
    return set.remove(stale).add(doc, fresh);
  }

  const plugin: Plugin<DecorationSet> = new Plugin({
    state: {
      init: (_, { doc }) => decorate(DecorationSet.empty, doc),
      apply(transaction, set) {
        const { doc, mapping } = transaction;
        if (transaction.getMeta(plugin)) return decorate(DecorationSet.empty, doc);
        if (!transaction.docChanged) return set;
        const changed = getChangedRanges(transaction).map(({ newRange }) => newRange);
        return changed.reduce((all, { from, to }) => decorate(all, doc, from, to), set.map(mapping, doc));
      },
    },
    props: { decorations: (state) => plugin.getState(state) },
    view(view) {
      function update() {
        if (!isWaitingForGrammars) return;
        isWaitingForGrammars = false;
        import("./grammars.ts").then(
          (grammars) => {
            colour = grammars.codeSpans;
            if (!view.isDestroyed) view.dispatch(view.state.tr.setMeta(plugin, true));
          },
          // The code stays plain.
          () => {},
        );
      }
      update();
      return { update };
    },
  });
  return plugin;
}
