import { useState } from "react";
import { useSWRConfig } from "swr";
import { type Entry, type Leaf, leavesOf } from "../../../lib/store/setting-records.ts";
import { Button } from "../../components/button.tsx";
import { SelectField, TextField } from "../../components/field.tsx";
import { Notice } from "../../components/notice.tsx";
import { useAction } from "../data.tsx";
import { type Editable, isAboutSettings, type Saved, save } from "./api.ts";
import { amountIn, configuredLimits, Limits } from "./limits.tsx";
import { Clashes, labelOf, wordsFor } from "./words.tsx";

/** The fields that were touched, as typed. `base` is what they were typed over, whatever has been read since. */
export interface Draft {
  base: Entry;
  typed: Record<string, string>;
}

interface FormProps {
  entry: Editable;
  ofBot: Entry;
  workspace: string | undefined;
  draft: Draft | undefined;
  onDraft(draft: Draft | undefined): void;
}

const isLimit = (name: string) => name.includes(".");

function leafOf(name: string, typed: string): Leaf {
  const text = typed.trim();
  if (!text) return null;
  return isLimit(name) ? amountIn(name, text) : name === "autoRespond" ? text === "true" : text;
}

export function SettingsForm({ entry, ofBot, workspace, draft, onDraft }: FormProps) {
  const { target, choices } = entry;
  const { mutate } = useSWRConfig();
  const { run, isBusy, error } = useAction();
  const [saved, setSaved] = useState<Saved>();
  const [isBot, isPerson] = [target === "bot", target.startsWith("people/")];
  const stored = leavesOf(entry.settings);
  const above = { ...configuredLimits(choices), ...(!isBot && leavesOf(ofBot.settings)) };

  const textOf = (name: string) =>
    draft?.typed[name] ?? (isLimit(name) && stored[name] === false ? "off" : String(stored[name] ?? ""));
  function onEdit(name: string, text: string) {
    if (!saved?.clashes.length) setSaved(undefined);
    onDraft({ base: draft?.base ?? entry, typed: { ...draft?.typed, [name]: text } });
  }
  const field = (name: string) => ({
    label: labelOf(name),
    value: textOf(name),
    onChange: (event: { target: { value: string } }) => onEdit(name, event.target.value),
  });
  const limits = { isShared: isBot, textOf, onEdit, isEdited: (name: string) => draft?.typed[name] !== undefined };

  async function submit({ base, typed }: Draft) {
    setSaved(undefined);
    const edits = Object.fromEntries(Object.entries(typed).map(([name, text]) => [name, leafOf(name, text)]));
    const result = await save(base, edits, workspace);
    await mutate(isAboutSettings);
    setSaved(result);
    onDraft(result.clashes.length ? { base: result.latest, typed } : undefined);
  }

  async function discard() {
    setSaved(undefined);
    onDraft(undefined);
  }

  const options = (name: string, known: { key: string; name: string }[], otherwise: string) => (
    <>
      <option value="">{above[name] ? `As for the bot: ${above[name]}` : otherwise}</option>
      {known.map((each) => (
        <option key={each.key} value={each.key}>
          {each.name}
        </option>
      ))}
      {stored[name] && !known.some(({ key }) => key === stored[name]) && (
        <option value={String(stored[name])}>{stored[name]} (no longer available)</option>
      )}
    </>
  );

  return (
    <form
      className="settings-form"
      onSubmit={(event) => {
        event.preventDefault();
        if (draft) run(() => submit(draft));
      }}
    >
      <fieldset className="stack" disabled={isBusy}>
        {isPerson ? (
          <Limits
            legend="More room until midnight UTC"
            names={choices.limitNames.filter((name) => name.startsWith("today."))}
            inherited={(name) => ({ ...above, ...stored })[name.replace("today.", "limits.user.")]}
            {...limits}
          />
        ) : (
          <>
            <TextField
              {...field("instructions")}
              hint={`They follow the agent's own${isBot ? ", everywhere" : " and the bot's, in this channel and its threads"}.`}
              rows={6}
            />
            <div className="setting-fields">
              <SelectField {...field("agent")}>{options("agent", choices.agents, "As configured")}</SelectField>
              <SelectField {...field("model")}>
                {options(
                  "model",
                  choices.models.map((name) => ({ key: name, name })),
                  "The agent's own",
                )}
              </SelectField>
              {choices.autoRespond !== undefined && (
                <SelectField {...field("autoRespond")}>
                  <option value="">
                    {isBot
                      ? "Where configured"
                      : `As ${"autoRespond" in above ? "for the bot" : "configured"}: ${wordsFor("autoRespond", above.autoRespond ?? choices.autoRespond)}`}
                  </option>
                  <option value="true">{isBot ? "On in every channel" : "On"}</option>
                  <option value="false">Off</option>
                </SelectField>
              )}
            </div>
          </>
        )}
        <Limits
          legend={isPerson ? "Limits from now on" : "Limits"}
          names={choices.limitNames.filter((name) => name.startsWith("limits."))}
          inherited={(name) => above[name]}
          {...limits}
        />
      </fieldset>
      {error && <Notice tone="error">Nothing was saved. {error}</Notice>}
      {saved?.warning && <Notice tone="warning">{saved.warning}</Notice>}
      {draft && saved?.clashes[0] && <Clashes of={saved.clashes} isShared={isBot} />}
      <div className="actions">
        <Button type="submit" variant="primary" aria-disabled={!draft} aria-busy={isBusy}>
          Save
        </Button>
        {draft && <Button onClick={() => run(discard)}>Discard</Button>}
        <span className="muted" role="status">
          {saved && !draft && "Saved. It holds from the next message."}
        </span>
      </div>
    </form>
  );
}
