import type { Page, TurnRow } from "../../../lib/store/console/views.ts";
import { useAdmin, withQuery } from "../data.tsx";
import { ChannelName } from "../names.tsx";

export const MOST_QUESTIONS = 20;

/** Those that the address named at first, and then the latest. */
export function useQuestions(named: string[]): { questions: TurnRow[]; isLoading: boolean } {
  const given = useAdmin<Page<TurnRow>>(
    named.length ? withQuery("console/turns", { references: named.join() }) : undefined,
  );
  const latest = useAdmin<Page<TurnRow>>("console/turns?status=answered,waiting,failed");
  const recent = (latest.data?.rows ?? []).filter(
    ({ reference, tokens, isDM, text }) => text && !isDM && tokens > 0 && !named.includes(reference),
  );
  return { questions: [...(given.data?.rows ?? []), ...recent], isLoading: given.isLoading || latest.isLoading };
}

interface QuestionsProps {
  questions: TurnRow[];
  chosen: string[];
  onChoose(chosen: string[]): void;
}

export function Questions({ questions, chosen, onChoose }: QuestionsProps) {
  return (
    <ul className="questions">
      {questions.map((question) => {
        const { reference, text, isDM } = question;
        const isChosen = chosen.includes(reference);
        return (
          <li key={reference}>
            <label>
              <input
                type="checkbox"
                checked={isChosen}
                disabled={!isChosen && chosen.length >= MOST_QUESTIONS}
                onChange={() => onChoose(isChosen ? chosen.filter((it) => it !== reference) : [...chosen, reference])}
              />
              <bdi className="truncate">{isDM ? "A DM, which cannot be replayed" : text || reference}</bdi>
              <small className="muted truncate">
                {question.adapter} · <ChannelName of={question} />
              </small>
            </label>
          </li>
        );
      })}
    </ul>
  );
}
