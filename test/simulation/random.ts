/** A seeded source of choices (SplitMix32). */
export function createRandom(seed: number) {
  let state = Math.imul(seed, 0x2c1b3c6d) ^ 0x297a2d39;
  function next(): number {
    state = (state + 0x9e3779b9) | 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97);
    return ((mixed ^ (mixed >>> 15)) >>> 0) / 2 ** 32;
  }
  const between = (least: number, most: number) => least + Math.floor(next() * (most - least + 1));
  return {
    next,
    between,
    chance: (probability: number) => next() < probability,
    pick: <T>(choices: readonly T[]): T => choices[between(0, choices.length - 1)],
    /** As likely to be in one order of magnitude as in another. */
    span: (least: number, most: number) => Math.round(least * (most / least) ** next()),
  };
}
