import { useRef } from "react";
import type { CardView } from "../../testing/playground/protocol.ts";
import { Button } from "../components/button.tsx";
import { Markdown } from "../components/markdown.tsx";

export function Card({ parts, buttons, onPress }: CardView & { onPress(label: string): void }) {
  const card = useRef<HTMLFieldSetElement>(null);

  function press(label: string) {
    // The buttons are about to go, and would take the keyboard's place on the page with them.
    card.current?.focus({ preventScroll: true });
    onPress(label);
  }

  return (
    <fieldset
      ref={card}
      className="card"
      aria-label={parts.find(({ kind }) => kind === "title")?.text ?? "Card"}
      data-open={buttons.length > 0}
      tabIndex={-1}
    >
      {parts.map(({ kind, text }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a part has no identity but its place
        <div key={index} data-kind={kind}>
          {kind === "markdown" ? <Markdown text={text} /> : text}
        </div>
      ))}
      {buttons.length > 0 && (
        <div className="card-buttons">
          {buttons.map(({ label, tone }, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: labels can repeat
            <Button key={index} variant={tone === "primary" ? "primary" : "secondary"} onClick={() => press(label)}>
              {label}
            </Button>
          ))}
        </div>
      )}
    </fieldset>
  );
}
