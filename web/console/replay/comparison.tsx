import type { Answer, Replay } from "../../../lib/operate/runs/views.ts";
import { Loading } from "../../components/loading.tsx";
import { Notice } from "../../components/notice.tsx";
import { money } from "../format.ts";
import { CallStatus } from "../in-full.tsx";
import { TurnLink } from "../labels.tsx";
import { tokensOf } from "../timeline.tsx";
import { Words } from "../view.tsx";

/** With neither a replay nor an error, it is under way. */
export interface Trial {
  reference: string;
  replay?: Replay;
  error?: string;
}

function Side({ title, answer }: { title: string; answer: Answer }) {
  const { text, model, calls, costUsd } = answer;
  return (
    <section className="side" aria-label={title}>
      <h3>{title}</h3>
      <p className="muted">
        {model} · {tokensOf(answer)} · {costUsd === undefined ? "no price is set" : money(costUsd)}
      </p>
      {text ? <Words text={text} /> : <p className="muted">No answer.</p>}
      {calls.map(({ toolName, status, input }, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: they have no ids, and keep their order.
        <p key={index}>
          <CallStatus of={status} /> <code>{`${toolName} ${input ?? ""}`}</code>
        </p>
      ))}
    </section>
  );
}

export function Comparison({ trial: { reference, replay, error } }: { trial: Trial }) {
  return (
    <article className="panel stack" aria-label={`Replay of ${reference}`}>
      <header>
        <h2 className="question" dir="auto">
          {replay?.question ?? (error ? "Not replayed" : "Replaying")}
        </h2>
        <TurnLink reference={reference} />
      </header>
      {error && <Notice tone="error">{error}</Notice>}
      {!replay && !error && <Loading />}
      {replay && replay.caveats.length > 0 && <Notice tone="warning">{replay.caveats.join(" ")}</Notice>}
      {replay && (
        <div className="halves">
          <Side title="Old answer" answer={replay.old} />
          <Side title="New answer" answer={replay.new} />
        </div>
      )}
    </article>
  );
}

export function Totals({ trials }: { trials: Trial[] }) {
  const done = trials.flatMap(({ replay }) => replay ?? []);
  const [old = 0, fresh = 0] = (["old", "new"] as const).map((side) =>
    done.reduce((sum, replay) => sum + (replay[side].costUsd ?? Number.NaN), 0),
  );
  return (
    <p className="muted" role="status">
      Replayed {done.length} of {trials.length}.
      {old + fresh > 0 && ` The old answers cost ${money(old)}, and the new ones ${money(fresh)}.`}
    </p>
  );
}
