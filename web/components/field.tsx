import { type ComponentProps, type ReactNode, useId } from "react";

interface Labelled {
  label: string;
  hint?: string;
  /** Takes the hint's place. */
  error?: string;
}

function Frame({ label, hint, error, control }: Labelled & { control(props: object): ReactNode }) {
  const id = useId();
  const note = error ?? hint;
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, className: "input", "aria-invalid": Boolean(error), "aria-describedby": note && `${id}-note` })}
      {note && (
        <p id={`${id}-note`} role={error ? "alert" : undefined}>
          {note}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, error, ...input }: Labelled & ComponentProps<"input">) {
  return <Frame {...{ label, hint, error }} control={(props) => <input autoComplete="off" {...props} {...input} />} />;
}

export function TextField({ label, hint, error, ...textarea }: Labelled & ComponentProps<"textarea">) {
  return <Frame {...{ label, hint, error }} control={(props) => <textarea {...props} {...textarea} />} />;
}

export function SelectField({ label, hint, error, ...select }: Labelled & ComponentProps<"select">) {
  return <Frame {...{ label, hint, error }} control={(props) => <select {...props} {...select} />} />;
}

interface SwitchProps {
  label: string;
  hint?: string;
  checked: boolean;
  onChange(checked: boolean): void;
}

export function Switch({ label, hint, checked, onChange }: SwitchProps) {
  return (
    <label className="switch">
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
      <input
        type="checkbox"
        role="switch"
        aria-checked={checked}
        checked={checked}
        onChange={(event) => onChange(event.target.checked)}
      />
    </label>
  );
}
