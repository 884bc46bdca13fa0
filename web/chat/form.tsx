import { type ReactNode, type SubmitEvent, useState } from "react";
import { Button } from "../components/button.tsx";
import { Notice } from "../components/notice.tsx";
import { sentenceOf } from "./api.ts";

interface FormProps {
  action: string;
  isDanger?: boolean;
  onSubmit(field: (name: string) => string): Promise<unknown>;
  onCancel?(): void;
  children?: ReactNode;
}

/** Keeps what was typed if `onSubmit` fails, and says why. */
export function Form({ action, isDanger, onSubmit, onCancel, children }: FormProps) {
  const [isPending, setPending] = useState(false);
  const [problem, setProblem] = useState<string>();

  async function submit(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    if (isPending) return;
    const form = event.currentTarget;
    // The browser takes spaces for a value.
    for (const field of form.querySelectorAll<HTMLInputElement>("input[required]")) {
      if (field.value.trim()) continue;
      field.focus();
      return setProblem(`Fill in “${field.labels?.[0]?.textContent}”.`);
    }
    const fields = new FormData(form);
    setPending(true);
    setProblem(undefined);
    await onSubmit((name) => String(fields.get(name) ?? "").trim()).catch((error) => setProblem(sentenceOf(error)));
    setPending(false);
  }

  return (
    <form className="stack" onSubmit={submit}>
      {children}
      {problem && <Notice tone="error">{problem}</Notice>}
      <div className="dialog-actions">
        {onCancel && <Button onClick={onCancel}>Cancel</Button>}
        <Button type="submit" variant={isDanger ? "danger" : "primary"} aria-disabled={isPending}>
          {action}
        </Button>
      </div>
    </form>
  );
}
