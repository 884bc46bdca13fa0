import { type Section, splitSections } from "./sections.ts";
import { fold, wordsOf } from "./words.ts";

const MAX_RESULTS = 5;
/** A section fits if it has more than this share of a query, in which rare words count for more. */
const FITTING_SHARE = 0.5;
/** This share is enough where the heading has one of the words, or the text has several. Models add synonyms. */
const SUPPORTED_SHARE = 0.3;
const SEVERAL_WORDS = 3;
/** A word that no document has says that the query is about something else, unless a heading says otherwise. */
const UNKNOWN_WEIGHT = 2;
/** Of the best score. What is further behind would only distract. */
const CLOSE_ENOUGH = 0.4;

const prepared = new WeakMap<object, { section: Section; title: string; words: string }[]>();

function prepare(knowledge: Record<string, string>) {
  const all =
    prepared.get(knowledge) ??
    Object.entries(knowledge)
      .flatMap(([path, markdown]) => splitSections(path, markdown))
      .map((section) => ({
        section,
        title: fold(section.heading),
        // A heading says more about its section than a word in the text does.
        words: fold(`${section.path} ${`${section.heading} `.repeat(3)}${section.text}`),
      }));
  prepared.set(knowledge, all);
  return all;
}

/** The best sections by BM25, of those that fit the query at all. */
export function rankSections(knowledge: Record<string, string>, paths: Set<string>, query: string): Section[] {
  const all = prepare(knowledge)
    .filter(({ section }) => paths.has(section.path))
    .map((each) => ({ ...each, score: 0, covered: 0, found: 0, isInTitle: false }));
  const meanLength = all.reduce((sum, { words }) => sum + words.length, 0) / all.length;
  const rarityOf = (having: number) => Math.log(1 + all.length / Math.max(1, having));

  let [known, unknown] = [0, 0];
  for (const { forms, weight } of wordsOf(query)) {
    const withWord = new Set<(typeof all)[number]>();
    for (const form of forms) {
      const counts = all.map(({ words }) => words.match(form)?.length ?? 0);
      const rarity = rarityOf(counts.filter(Boolean).length);
      for (const [index, each] of all.entries()) {
        const count = counts[index];
        if (!count) continue;
        each.score += (weight * rarity * count) / (count + 0.3 + (0.9 * each.words.length) / meanLength);
        each.isInTitle ||= each.title.search(form) >= 0;
        withWord.add(each);
      }
    }
    const worth = weight * rarityOf(withWord.size);
    if (withWord.size) known += worth;
    else unknown += worth;
    for (const each of withWord) {
      each.covered += worth;
      each.found += weight;
    }
  }

  const fitting = all
    .filter(({ covered, found, isInTitle }) => {
      const asked = known + unknown * (isInTitle ? 1 : UNKNOWN_WEIGHT);
      return covered > asked * (isInTitle || found >= SEVERAL_WORDS ? SUPPORTED_SHARE : FITTING_SHARE);
    })
    .sort((a, b) => b.score - a.score);
  return fitting
    .filter(({ score }) => score >= CLOSE_ENOUGH * (fitting[0]?.score ?? 0))
    .slice(0, MAX_RESULTS)
    .map(({ section }) => section);
}
