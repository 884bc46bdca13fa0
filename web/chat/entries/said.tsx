import { ChevronDown, ChevronUp } from "lucide-react";
import { useState } from "react";
import { Button } from "../../components/button.tsx";
import { Markdown } from "../../components/markdown.tsx";

const WHOLE = { lines: 40, chars: 4000 };
const FOLDED = { lines: 12, chars: 1200 };

const beginningOf = (text: string, { lines, chars }: typeof WHOLE) =>
  text.slice(0, chars).split("\n", lines).join("\n");

/** A person's words. A long paste is folded, as it would push the conversation out of everyone's sight. */
export function Said({ text }: { text: string }) {
  const [isOpen, setOpen] = useState(false);
  const isLong = beginningOf(text, WHOLE) !== text;
  return (
    <>
      <Markdown text={isLong && !isOpen ? `${beginningOf(text, FOLDED).toWellFormed()} …` : text} isTyped />
      {isLong && (
        <div>
          <Button
            size="small"
            icon={isOpen ? ChevronUp : ChevronDown}
            aria-expanded={isOpen}
            onClick={() => setOpen(!isOpen)}
          >
            {isOpen ? "Show less" : "Show all"}
          </Button>
        </div>
      )}
    </>
  );
}
