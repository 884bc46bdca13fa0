import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface FoldProps {
  summary: ReactNode;
  /** Holds until the reader decides. */
  isOpenByDefault?: boolean;
  children: ReactNode;
}

/** Its children are mounted only while it is open, so they fetch nothing before. */
export function Fold({ summary, isOpenByDefault = false, children }: FoldProps) {
  const [choice, setChoice] = useState<boolean>();
  const isOpen = choice ?? isOpenByDefault;
  return (
    <div className="fold">
      <button type="button" className="fold-summary" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
        {summary}
        <ChevronRight className="chevron" />
      </button>
      {isOpen && <div className="fold-body">{children}</div>}
    </div>
  );
}
