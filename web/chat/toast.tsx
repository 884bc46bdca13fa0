import { X } from "lucide-react";
import { useEffect, useState } from "react";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { sentenceOf } from "./api.ts";

const SHOW_MS = 10_000;

let show: (toast: { sentence: string }) => void = () => {};

/** For a failure that has no form to show it in. */
export const report = (error: unknown) => show({ sentence: sentenceOf(error) });

export function Toast() {
  const [toast, setToast] = useState<{ sentence: string }>();
  useEffect(() => {
    show = setToast;
    const timer = toast && setTimeout(() => setToast(undefined), SHOW_MS);
    return () => clearTimeout(timer);
  }, [toast]);
  return (
    toast && (
      <div className="toast">
        <Notice tone="error">{toast.sentence}</Notice>
        <Button
          variant="ghost"
          size="small"
          icon={X}
          aria-label="Dismiss"
          data-square
          onClick={() => setToast(undefined)}
        />
      </div>
    )
  );
}
