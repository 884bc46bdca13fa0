import { Play, Send, Sparkles, Wrench } from "lucide-react";
import type { StoryTurn } from "../../lib/operate/why/story.ts";
import type { StepEnd, StoryEvent } from "../../lib/store/timeline.ts";
import { count, duration, money, sentenceCase } from "./format.ts";

const ICONS = { attempt: Play, model: Sparkles, tool: Wrench, delivery: Send };

export const tokensOf = ({ inputTokens = 0, outputTokens = 0, cachedTokens }: StepEnd): string =>
  `${count(inputTokens)} in${cachedTokens ? ` (${count(cachedTokens)} cached)` : ""}, ${count(outputTokens)} out`;

function notesOf(event: StoryEvent): string {
  const { inputTokens, costUsd, omitted } = event;
  return [
    inputTokens !== undefined && tokensOf(event),
    costUsd && money(costUsd),
    omitted && `${count(omitted)} further steps were not kept`,
  ]
    .filter(Boolean)
    .join(" · ");
}

export function Timeline({ turn: { events, startedAt, finishedAt = startedAt, status } }: { turn: StoryTurn }) {
  const spanMs = Math.max(startedAt + 1, finishedAt, ...events.map(({ at, ms = 0 }) => at + ms)) - startedAt;
  const share = (ms: number) => `${(100 * Math.max(0, ms)) / spanMs}%`;
  return (
    <ol className="timeline" aria-label="Timeline">
      {events.map((event, index) => {
        const { kind, name, at, ms, error } = event;
        const Icon = ICONS[kind];
        const notes = notesOf(event);
        const unended = status === "running" && !error ? "running" : "no end";
        return (
          // biome-ignore lint/suspicious/noArrayIndexKey: events have no ids, and keep their order.
          <li key={index} data-kind={kind} data-failed={Boolean(error)}>
            <Icon />
            <div>
              {kind !== "attempt" && <span className="muted">{sentenceCase(kind)} </span>}
              {kind === "attempt" ? sentenceCase(name) : name}
              {(event.count ?? 1) > 1 && ` × ${event.count}`}
              {notes && <small>{notes}</small>}
              {error && <small className="error">{error}</small>}
            </div>
            <span className="track" title={`Began after ${duration(at - startedAt)}`}>
              <span style={{ marginLeft: `min(${share(at - startedAt)}, 100% - 3px)`, width: share(ms ?? 0) }} />
            </span>
            <span className="took">{ms === undefined ? unended : duration(ms)}</span>
          </li>
        );
      })}
    </ol>
  );
}
