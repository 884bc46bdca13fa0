import { FlaskConical } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { Draft, Replay } from "../../../lib/operate/runs/views.ts";
import { request, sentenceOf } from "../../chat/api.ts";
import { Button } from "../../components/button.tsx";
import { SelectField, TextField } from "../../components/field.tsx";
import { Loading } from "../../components/loading.tsx";
import { useAction, useQuery, useSetup } from "../data.tsx";
import { SaveDraft, useChannelSettings } from "../settings/save-draft.tsx";
import { Panel, View } from "../view.tsx";
import { Comparison, Totals, type Trial } from "./comparison.tsx";
import { MOST_QUESTIONS, Questions, useQuestions } from "./questions.tsx";

const AT_ONCE = 3;

/** A request for each question, so that each has the whole of the host's time. Leaving the page begins no more. */
function useTrials() {
  const [trials, setTrials] = useState<Trial[]>([]);
  const waiting = useRef<string[]>([]);
  const { run, isBusy } = useAction();
  useEffect(() => () => void waiting.current.splice(0), []);
  async function work(draft: Draft): Promise<void> {
    for (let reference = waiting.current.shift(); reference; reference = waiting.current.shift()) {
      const ended = await request<Replay>(
        "POST",
        `/api/admin/turns/${encodeURIComponent(reference)}/replay`,
        draft,
      ).then(
        (replay) => ({ replay }),
        (error: unknown) => ({ error: sentenceOf(error) }),
      );
      setTrials((all) => all.map((trial) => (trial.reference === reference ? { ...trial, ...ended } : trial)));
    }
  }
  const begin = (references: string[], draft: Draft) =>
    run(() => {
      waiting.current = [...references];
      setTrials(references.map((reference) => ({ reference })));
      return Promise.all(Array.from({ length: AT_ONCE }, () => work(draft)));
    });
  return { trials, begin, isBusy };
}

export function ReplayView() {
  const [{ turns = "" }] = useQuery();
  const [named] = useState(() => [...new Set(turns.split(",").filter(Boolean))].slice(0, MOST_QUESTIONS));
  const [ticked, setTicked] = useState(named);
  const [instructions, setInstructions] = useState<string>();
  const [model, setModel] = useState("");
  const { questions, isLoading } = useQuestions(named);
  const { trials, begin, isBusy } = useTrials();
  const models = useSetup()?.models ?? [];
  const chosen = questions.filter(({ reference }) => ticked.includes(reference));
  const references = chosen.map(({ reference }) => reference);
  const channels = chosen.filter(({ isDM }) => !isDM);
  const places = [...new Map(channels.map((it) => [`${it.adapter}/${it.workspaceId}/${it.channelId}`, it]))];
  const saved = useChannelSettings(places.length === 1 ? channels[0] : undefined).data?.settings.instructions;
  const draft = { instructions, model: model || undefined };
  return (
    <View title="Replay" description="Try a change on past questions. Nothing is posted, and no tool runs.">
      <div className="halves">
        <Panel title="Questions" description={`Choose up to ${MOST_QUESTIONS}. DMs cannot be replayed.`}>
          {isLoading && <Loading />}
          {!isLoading && !questions.length && <p className="muted">Nothing has been asked in a channel lately.</p>}
          {!isLoading && <Questions questions={questions} chosen={references} onChoose={setTicked} />}
        </Panel>
        <Panel title="Draft">
          <TextField
            label="Instructions for the channel"
            hint={
              places.length > 1 && instructions === undefined
                ? "Until you write here, each channel keeps its own."
                : "They follow the agent's own, in place of those that the channel has now."
            }
            rows={6}
            value={instructions ?? saved ?? ""}
            onChange={(event) => setInstructions(event.target.value)}
          />
          {models.length > 1 && (
            <SelectField label="Model" value={model} onChange={(event) => setModel(event.target.value)}>
              <option value="">As it is now</option>
              {models.map((name) => (
                <option key={name}>{name}</option>
              ))}
            </SelectField>
          )}
          <div className="actions wraps">
            <Button
              variant="primary"
              icon={FlaskConical}
              disabled={!chosen.length}
              aria-busy={isBusy}
              onClick={() => begin(references, draft)}
            >
              {chosen.length > 1 ? `Replay ${chosen.length} questions` : "Replay"}
            </Button>
            {(instructions !== undefined || model) &&
              places.map(([key, place]) => <SaveDraft key={key} place={place} draft={draft} />)}
          </div>
        </Panel>
      </div>
      {trials.length > 0 && <Totals trials={trials} />}
      {trials.map((trial) => (
        <Comparison key={trial.reference} trial={trial} />
      ))}
    </View>
  );
}
