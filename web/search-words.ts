const MAX_WORDS = 12;

/** A phrase in quotes counts as one word. The longest comes first, as it tells most. */
export const wordsToFind = (query: string): string[] =>
  [...query.matchAll(/["“]([^"“”]+)["”]|[^\s"“”]+/g)]
    .map(([word, phrase]) => (phrase ?? word).trim())
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .slice(0, MAX_WORDS);

/** The index knows runs of three characters, and single ones of the scripts in which two make a word. */
export const canSearch = (words: string[]): boolean => words.some((word) => /\S.\S|[\u2e80-\u{10ffff}]/u.test(word));
