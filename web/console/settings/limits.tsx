import { useState } from "react";
import type { Choices, Leaf, Leaves } from "../../../lib/store/setting-records.ts";
import { Field, SelectField } from "../../components/field.tsx";
import { sentenceCase } from "../format.ts";
import { labelOf, wordsFor } from "./words.tsx";

/** What cannot be read is passed on as it is, for the server to refuse by name. */
export function amountIn(name: string, typed: string): Leaf {
  if (/^(off|none|no limit|false)$/i.test(typed)) return false;
  const digits = typed.replace(/[, _](?=\d{3}(\D|$))/g, "");
  // Much of the world writes two thousand as "2.000".
  return (name.includes(".usdPer") ? /^\d*\.?\d+$/ : /^\d+$/).test(digits) ? Number(digits) : typed;
}

/** The configuration's, by their names as settings. */
export const configuredLimits = ({ limits }: Choices): Leaves =>
  Object.fromEntries(
    limits.map(({ scope, unit, period, max }) => [`limits.${scope}.${unit}Per${sentenceCase(period)}`, max]),
  );

interface LimitsProps {
  legend: string;
  /** All that could be set here. */
  names: string[];
  isShared: boolean;
  /** What holds where the field is empty. */
  inherited(name: string): Leaf | undefined;
  textOf(name: string): string;
  isEdited(name: string): boolean;
  onEdit(name: string, text: string): void;
}

export function Limits({ legend, names, isShared, inherited, textOf, isEdited, onEdit }: LimitsProps) {
  const [added, setAdded] = useState<string[]>([]);
  const isShown = (name: string) => added.includes(name) || inherited(name) || textOf(name) || isEdited(name);
  const label = (name: string) => labelOf(name, isShared);
  return (
    <fieldset className="setting-fields">
      <legend>
        {legend} <small>A number, or “off” for no limit. If a field is empty, its grey value holds.</small>
      </legend>
      {names.filter(isShown).map((name) => (
        <Field
          key={name}
          label={label(name)}
          placeholder={wordsFor(name, inherited(name) ?? false)}
          autoFocus={name === added.at(-1)}
          value={textOf(name)}
          onChange={(event) => onEdit(name, event.target.value)}
        />
      ))}
      <SelectField label="Add a limit" value="" onChange={(event) => setAdded([...added, event.target.value])}>
        <option value="">Choose…</option>
        {names.map(
          (name) =>
            !isShown(name) && (
              <option key={name} value={name}>
                {label(name)}
              </option>
            ),
        )}
      </SelectField>
    </fieldset>
  );
}
