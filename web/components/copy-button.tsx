import { Check, Copy, X } from "lucide-react";
import { useEffect, useState } from "react";
import { IconButton } from "./button.tsx";

const SHOW_OUTCOME_MS = 2000;
const OUTCOMES = {
  copied: { icon: Check, label: "Copied" },
  refused: { icon: X, label: "The browser did not allow copying" },
};

export function CopyButton({ label, text }: { label: string; text: string }) {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES>();

  useEffect(() => {
    if (!outcome) return;
    const timer = setTimeout(() => setOutcome(undefined), SHOW_OUTCOME_MS);
    return () => clearTimeout(timer);
  }, [outcome]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("copied");
    } catch {
      setOutcome("refused");
    }
  }

  return <IconButton size="small" {...(outcome ? OUTCOMES[outcome] : { icon: Copy, label })} onClick={copy} />;
}
