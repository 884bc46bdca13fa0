const MAX_WORDS = 40;
/** Scripts in which spaces do not mark where a word ends. They are matched by pairs of characters. */
const UNSPACED =
  /([\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}\p{sc=Thai}\p{sc=Laoo}\p{sc=Khmr}\p{sc=Mymr}\p{sc=Tibt}]+)/u;
const HIRAGANA = /\p{sc=Hira}/u;

/** Words without case, width or accents, each between spaces. */
export const fold = (text: string) =>
  ` ${text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .normalize()
    .toUpperCase()
    .replace(/[^\p{L}\p{M}\p{N}]+/gu, " ")
    .split(UNSPACED)
    .join(" ")} `;

/** The words that a question is made with. Among a few documents they are too rare to be told by their counts. */
const FILLER = new Set(
  fold(`a about all am an and any are as at be been but by can could did do does for from get had has have how i if in
    is it its me much many my need no not of on or our please s should so t tell than that the their them then there
    these they this to up us want was we were what when where which who why will with would you your
    das dem den der die ein eine für ich ist kann mein meine mit und von wie wo zu
    comment dans de des du en est et je la le les mon pour que quel quelle un une
    cómo como cuál da del el es los las mi o os para por puedo qual qué um uma una y
    в и как на по с что я`).split(" "),
);
const UNSPACED_FILLER = /怎[么麼][样樣办辦]?|如何|[为為]?什[么麼]|哪[里裡]|[请請][问問]|可以|[的吗嗎呢我]/g;

/** One thing that a query asks for, with the forms in which a text may have it. */
export interface Word {
  forms: RegExp[];
  /** Of a whole word's. */
  weight: number;
}

// A folded word holds no sign that a pattern would read.
const formsOf = (sources: string[]) => sources.map((source) => new RegExp(source, "gu"));

function spaced(word: string): Word {
  const chars = [...word];
  const whole = ` ${word}(?= )`;
  if (chars.length < 3 || /\d/.test(word)) return { forms: formsOf([whole]), weight: 1 };
  // A word's start finds its other forms, in any language. The whole word counts a second time.
  const stem = chars.slice(0, Math.max(4, chars.length - 3));
  const longer = chars.length > 3 ? ` ${word}\\S{1,5}(?= )|` : "";
  const related = `${longer} ${stem.join("")}\\S{0,${chars.length - stem.length + 2}}(?= )`;
  return { forms: formsOf([whole, related]), weight: 1 };
}

/** Each character is found along with either of its neighbours. Hiragana is mostly grammar. */
const unspaced = (chars: string[]): Word[] =>
  chars.map((char, index) => {
    const pairs = [chars.slice(Math.max(0, index - 1), index + 1), chars.slice(index, index + 2)];
    const sources = chars[1] ? pairs.filter((pair) => pair[1]).map((pair) => pair.join("")) : [char];
    return { forms: formsOf([sources.join("|")]), weight: HIRAGANA.test(char) ? 0.1 : 0.5 };
  });

export function wordsOf(query: string): Word[] {
  const words = new Set(fold(query.slice(0, 1000).replace(UNSPACED_FILLER, " ")).match(/\S+/g));
  return [...words]
    .filter((word) => !FILLER.has(word))
    .flatMap((word) => (UNSPACED.test(word) ? unspaced([...word]) : [spaced(word)]))
    .slice(0, MAX_WORDS);
}
