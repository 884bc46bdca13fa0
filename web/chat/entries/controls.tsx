import { useId, useState } from "react";
import { Button } from "../../components/button.tsx";
import type { Control } from "../../protocol.ts";
import { useStore } from "../context.ts";
import { report } from "../toast.tsx";

/** A double click is one press. */
const REST_MS = 1000;

/** The buttons and selects of a card that the bot's own code posted. */
export function Controls({ entryId, controls }: { entryId: string; controls: Control[] }) {
  const store = useStore();
  const [isResting, setResting] = useState(false);

  function press(actionId: string, value: string | undefined) {
    if (isResting) return;
    setResting(true);
    store
      .press(entryId, { actionId, value })
      .then(store.showLatest, report)
      .finally(() => setTimeout(() => setResting(false), REST_MS));
  }

  return (
    <div className="request-controls">
      {controls.map((control) => {
        const { actionId, label, value, tone, isDisabled, options } = control;
        const key = `${actionId}/${value}`;
        if (options)
          return <Choice key={key} {...{ label, options, isResting }} onPick={(picked) => press(actionId, picked)} />;
        return (
          <Button
            key={key}
            variant={tone}
            disabled={isDisabled}
            aria-disabled={isResting}
            onClick={() => press(actionId, value)}
          >
            {label}
          </Button>
        );
      })}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  options: NonNullable<Control["options"]>;
  isResting: boolean;
  onPick(value: string): void;
}

/** Buttons, since a closed select would report each option that the arrow keys pass. */
function Choice({ label, options, isResting, onPick }: ChoiceProps) {
  const id = useId();
  return (
    <fieldset className="request-controls card-choice" aria-labelledby={id}>
      <small id={id}>{label}</small>
      {options.map((option) => (
        <Button key={option.value} aria-disabled={isResting} onClick={() => onPick(option.value)}>
          {option.label}
        </Button>
      ))}
    </fieldset>
  );
}
