import { CopyButton } from "../../components/copy-button.tsx";
import { Field } from "../../components/field.tsx";

export const momentOf = (at: number) =>
  new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function LinkField({ label, hint, url }: { label: string; hint: string; url: string }) {
  return (
    <div className="invite-link">
      <Field label={label} hint={hint} value={url} readOnly autoFocus onFocus={(event) => event.target.select()} />
      <CopyButton label="Copy link" text={url} />
    </div>
  );
}
