/** The words in which services say what is wrong. None of them is private on its own. */
const VOCABULARY = new Set(
  `a aborted access account after again allowed already an and answer api are argument arguments at authentication
  available bad balance be been before billing blocked body but by call can cannot capacity characters check closed
  code completion connect connection contain contains content context could credentials credit credits current day
  decode denied deprecated details did disabled does duplicate empty end ended error exceed exceeded exceeds exist
  expected expired failed fetch field file filter flagged for forbidden format found from function functionality
  gateway has have image in incorrect input insufficient internal invalid is it its json key large later length limit
  long low malformed many max_tokens maximum media message messages mime minute missing model model's ms must network no
  not nothing null number of on one only open or organization other out output overloaded parameter pdf per permission
  plan please policy process project prompt properties property provided purchase quota rate reached read reading
  reasoning reduce refused region rejected request requested requests required resource response result retry returned
  role safety schema server service silent size socket status stop stream string support supported system temperature
  terminated text than that the this time timed timeout to token tokens too tool tools try type unable unauthorized
  unavailable undefined unexpected unknown unsupported upgrade upstream url usage valid value was were when window with
  without you your`.split(/\s+/),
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
