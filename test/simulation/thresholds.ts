// A bot that gave every question a reason, or acknowledged none, would pass each seed. So a run is also judged as a whole.
export const ANSWERED = "answered";
export const NOT_OWED = "never acknowledged or addressed";

/** Over fewer seeds, chance alone can miss a threshold. */
export const LEAST_SEEDS = 200;
/** For each 100 questions. Each leaves room for chance beside the results in docs/reliability.md. */
const LEAST_ANSWERED = 75;
const MOST_NOT_OWED = 11;
const MOST_LIMITS = 4;

type Counts = Map<string, number>;

export const total = (counts: Counts) => [...counts.values()].reduce((sum, count) => sum + count, 0);

export function missedThresholds(seeds: number, outcomes: Counts, limits: Counts): string[] {
  if (seeds < LEAST_SEEDS) return [];
  const share = (count = 0) => (100 * count) / (total(outcomes) || 1);
  return [
    share(outcomes.get(ANSWERED)) < LEAST_ANSWERED && `Fewer than ${LEAST_ANSWERED}% of the questions were answered.`,
    share(outcomes.get(NOT_OWED)) > MOST_NOT_OWED && `More than ${MOST_NOT_OWED}% of the questions were ${NOT_OWED}.`,
    share(total(limits)) > MOST_LIMITS && `Stated limits were met more than ${MOST_LIMITS} times in 100 questions.`,
  ].filter((problem) => problem !== false);
}
