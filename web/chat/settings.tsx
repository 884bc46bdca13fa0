import { Monitor, Moon, Sun } from "lucide-react";
import { Dialog } from "../components/dialog.tsx";
import { Switch } from "../components/field.tsx";
import { createPreference } from "../components/preference.ts";
import { SegmentedControl } from "../components/segmented-control.tsx";
import { theme } from "../components/theme.ts";

export const autoscroll = createPreference<boolean>("autoscroll", [true, false]);
export const timestamps = createPreference<boolean>("timestamps", [true, false]);
export const format = createPreference("format", ["standard", "compact", "detailed"]);

export type Format = ReturnType<typeof format.get>;

const FORMAT_HINTS = {
  compact: "Answers, and whatever needs a decision.",
  standard: "Also the steps that led to each answer.",
  detailed: "Everything unfolded, with reasoning and token counts.",
};

export function SettingsDialog({ onClose }: { onClose(): void }) {
  const chosenFormat = format.use();
  return (
    <Dialog title="Settings" description="These apply in this browser." onClose={onClose}>
      <div className="field">
        <strong>Theme</strong>
        <SegmentedControl
          label="Theme"
          options={[
            { value: "system", label: "System", icon: Monitor },
            { value: "light", label: "Light", icon: Sun },
            { value: "dark", label: "Dark", icon: Moon },
          ]}
          value={theme.use()}
          onChange={theme.set}
        />
      </div>
      <div className="field">
        <strong>Format</strong>
        <SegmentedControl
          label="Format"
          options={[
            { value: "compact", label: "Compact" },
            { value: "standard", label: "Standard" },
            { value: "detailed", label: "Detailed" },
          ]}
          value={chosenFormat}
          onChange={format.set}
        />
        <p>{FORMAT_HINTS[chosenFormat]}</p>
      </div>
      <Switch
        label="Autoscroll"
        hint="Follow a reply as it is written."
        checked={autoscroll.use()}
        onChange={autoscroll.set}
      />
      <Switch
        label="Timestamps"
        hint="Show when each message was sent."
        checked={timestamps.use()}
        onChange={timestamps.set}
      />
    </Dialog>
  );
}
