import type { LucideIcon } from "lucide-react";
import { useId } from "react";

interface SegmentedControlProps<Value extends string> {
  label: string;
  options: { value: Value; label: string; icon?: LucideIcon }[];
  value: Value;
  onChange(value: NoInfer<Value>): void;
}

/** Radio buttons underneath, which bring arrow keys and screen-reader support with them. */
export function SegmentedControl<Value extends string>({
  label,
  options,
  value,
  onChange,
}: SegmentedControlProps<Value>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {options.map((option) => (
        <label key={option.value}>
          <input type="radio" name={name} checked={option.value === value} onChange={() => onChange(option.value)} />
          {option.icon && <option.icon />}
          {option.label}
        </label>
      ))}
    </div>
  );
}
