/** The words in which services say what is wrong. None of them is private on its own. */
const VOCABULARY = new Set(
  `a aborted access account after again allowed already alternate an and answer anthropic any api are argument
  arguments array as assistant at authentication available bad balance be because been before between billing block
  blocked body both but by call can cannot capacity characters check closed code completion connect connection
  contain contains content context could credentials credit credits current day decode denied deprecated details did
  disabled do does duplicate each either empty end ended error exceed exceeded exceeds exist expected expired failed
  fetch field file filter first flagged for forbidden format found from function functionality gateway got has have
  if image in incorrect input insufficient internal into invalid is it items its json key large last later least
  length limit long longer low malformed many max_tokens maximum may media message messages mime minute missing
  model model's more most ms must name need needs network no not nothing null number object of on one only open
  openai or order organization other out output overloaded parameter parameters pdf per permission plan please
  policy present process project prompt properties property provided purchase quota rate reached read reading reason
  reasoning reduce refused region rejected request requested requests required resource response result retry
  returned role roles safety same schema see server service set should silent size so socket status stop stream
  string such support supported system temperature terminated text than that the there they this time timed timeout
  to token tokens too tool tools try type unable unauthorized unavailable undefined unexpected unknown unsupported
  upgrade upstream url usage use used user using valid value was we were when which will window with without would
  you your`.split(/\s+/),
);

/** Keeps of a message only the words of the vocabulary, for an error that may quote a prompt or a tool's data. */
export function gist(message: string): string {
  const words = message.split(/\s+/).filter(Boolean);
  const kept = words.map((word) => {
    const bare = /^\(?([a-z_']+)[.,:;)]*$/i.exec(word)?.[1]?.toLowerCase();
    return word === "[secret]" || (bare && VOCABULARY.has(bare)) ? word : "…";
  });
  return kept.filter((word, index) => word !== "…" || kept[index - 1] !== "…").join(" ");
}

const UNSPACED = String.raw`\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}`;
/** In scripts that have no spaces, each character counts as a word. */
const WORD = new RegExp(
  String.raw`[${UNSPACED}\p{Extended_Pictographic}]|(?:(?![${UNSPACED}])[\p{L}\p{M}\p{N}_])+`,
  "gu",
);
/** Files are sent as base64, in which every short word turns up by chance. */
const BYTES = /[A-Za-z\d+/]{60,}={0,2}/g;
const PHRASE_WORDS = 3;
const LEAST_FRAGMENT_CHARS = 4;

/** Servers quote a request as JSON or in an address, where its words are spelt differently. */
const unescaped = (text: string) =>
  text
    .replace(/\\+u([\da-f]{4})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replace(/(?:(?:%|\\+x)[\da-f]{2})+/gi, "…")
    .replace(/\\+[nrt]/g, " ");

/**
 * Cuts from a message what also stands in `texts`: any phrase, and any word or part of one. A word of the vocabulary
 * or a small number gives nothing away on its own, and stays.
 */
export function withoutQuotes(message: string, texts: string[]): string {
  const [text = "", source = ""] = [message, texts.join("\n")].map((each) => unescaped(each).replace(BYTES, "…"));
  const known = ` ${source.toLowerCase().match(WORD)?.join(" ")} `;
  const words = text.match(WORD)?.map((word) => word.toLowerCase()) ?? [];
  const isQuoted = words.map(
    (word) =>
      !VOCABULARY.has(word) &&
      !/^\d\d?$/.test(word) &&
      known.includes(word.length < LEAST_FRAGMENT_CHARS ? ` ${word} ` : word),
  );
  for (let end = PHRASE_WORDS; end <= words.length; end++) {
    const start = end - PHRASE_WORDS;
    if (known.includes(` ${words.slice(start, end).join(" ")} `)) isQuoted.fill(true, start, end);
  }
  let index = 0;
  return text
    .replace(WORD, (word, at) => (isQuoted[index++] && !text.startsWith("[secret]", at - 1) ? "…" : word))
    .replace(/\u2026(?:[^\p{L}\p{N}\u2026]*\u2026)+/gu, "…")
    .replace(/\s+/g, " ");
}
