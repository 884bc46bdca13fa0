import { type Section, splitSections } from "./sections.ts";

const MAX_RESULTS = 5;
const MAX_TERMS = 40;
/** Scripts in which spaces do not mark where a word ends. They are matched by pairs of characters. */
const UNSPACED =
  /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]+)/u;

/** Words without case, width or accents, each between spaces. */
const fold = (text: string) =>
  ` ${text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .toUpperCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .split(UNSPACED)
    .join(" ")} `;

function termsOf(query: string): string[] {
  const terms = (fold(query.slice(0, 1000)).match(/\S+/g) ?? []).flatMap((word) => {
    const chars = [...word];
    if (UNSPACED.test(word)) return chars[1] ? chars.slice(1).map((char, index) => chars[index] + char) : chars;
    // A word's start finds its other forms, in any language. The whole word counts a second time.
    const stem = chars.slice(0, Math.max(4, chars.length - 3)).join("");
    return chars.length < 3 ? [` ${word} `] : [` ${word} `, ` ${stem}`];
  });
  return [...new Set(terms)].slice(0, MAX_TERMS);
}

const prepared = new WeakMap<object, { section: Section; words: string }[]>();

/** The best sections by BM25. */
export function rankSections(knowledge: Record<string, string>, query: string): Section[] {
  const all =
    prepared.get(knowledge) ??
    Object.entries(knowledge)
      .flatMap(([path, markdown]) => splitSections(path, markdown))
      // A heading says more about its section than a word in the text does.
      .map((section) => ({
        section,
        words: fold(`${section.path} ${`${section.heading} `.repeat(3)}${section.text}`),
      }));
  prepared.set(knowledge, all);

  const meanLength = all.reduce((sum, { words }) => sum + words.length, 0) / all.length;
  const scored = all.map((each) => ({ ...each, score: 0 }));
  for (const term of termsOf(query)) {
    const having = scored.filter(({ words }) => words.includes(term));
    const rarity = Math.log((all.length + 1) / (having.length + 0.5));
    for (const each of having) {
      const count = each.words.split(term).length - 1;
      each.score += (rarity * count) / (count + 0.3 + (0.9 * each.words.length) / meanLength);
    }
  }
  return scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MAX_RESULTS)
    .map(({ section }) => section);
}
