import { useId } from "react";
import { Button } from "../../components/button.tsx";
import type { Control } from "../../protocol.ts";
import { useStore } from "../context.ts";
import { usePress } from "./use-press.ts";

/** The buttons and selects of a card that the bot's own code posted. */
export function Controls({ entryId, controls }: { entryId: string; controls: Control[] }) {
  const store = useStore();
  const { isResting, press: once } = usePress();
  const press = (actionId: string, value: string | undefined) =>
    once(() => store.press(entryId, { actionId, value }).then(store.showLatest));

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
