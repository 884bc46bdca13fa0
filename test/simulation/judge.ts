import { STOPPED } from "../../lib/reply/notices.ts";
import { MAX_SKEW_MS, REQUEST_TTL_MS } from "./fleet.ts";
import { judgeOutside } from "./judge-outside.ts";
import { type Generation, WORD } from "./model.ts";
import type { Build } from "./outside.ts";
import { type Act, type Conversation, isDeleted, keyOf, type Seen } from "./stage.ts";
import { ANSWERED, NOT_OWED } from "./thresholds.ts";

const REFERENCE = /\(Reference: (\w+)\)/;
const CARD = /"step": ?"(g\d+)"/;
const ANSWERS_STOP = /_Stopped\._|There is nothing to stop|can stop what waits|Withdrawn/;
const TELLS_OF_TOOL = /had already run|has already run|not known whether/;

export interface Evidence {
  generations: Map<string, Generation>;
  /** Each side effect, each time that it happened: its question's tag, and the generation that asked for it. */
  effects: { order: string; step: string }[];
  builds: Build[];
  /** Acts that could not be stored at their last try, by an instance that died afterwards. */
  orphans: Act[];
  /** All that was stored in one turn with an act. */
  turnOf(act: Act): Act[];
  /** The tables that hold a word. */
  holders(word: string): string[];
  /** What the operator finds under a reference that a person was shown. */
  lookUp(reference: string): { acts: Act[]; isUnstored: boolean };
}

/** What a conversation shows, sorted by what it is. Each thing is `at` the index of its first message. */
function survey(seen: Seen[], { generations, lookUp }: Evidence) {
  const texts = new Map<string, { generation: Generation; words: string[]; at: number; last: number }>();
  const cards = [];
  const reasons = [];
  for (const [at, { text, hasButtons, hadButtons }] of seen.entries()) {
    for (const [word, id] of text.matchAll(WORD)) {
      if (!texts.has(id)) texts.set(id, { generation: generations.get(id), words: [], at, last: at });
      Object.assign(texts.get(id), { last: at }).words.push(word);
    }
    const step = generations.get(CARD.exec(text)?.[1]);
    if (step && (hasButtons || /Approved|Denied|Expired|Withdrawn|result has come|Timed out/.test(text)))
      cards.push({ at, text, hasButtons, hadButtons, covers: step.covers });
    const reference = REFERENCE.exec(text)?.[1];
    if (reference) reasons.push({ at, reference, ...lookUp(reference) });
  }
  const stops = seen.flatMap(({ text }, at) => (text.includes(STOPPED) ? at : []));
  return { texts: [...texts.values()], cards, reasons, stops };
}

const isWhole = ({ generation, words }) => words.join() === generation.words.join();

/** A stored change leaves no earlier version in any table, and the model never reads one that it overtook. */
function judgeChanges({ tag, changes = [] }: Act, { generations, holders }: Evidence): string[] {
  const before = (index: number) => Array.from({ length: index + 1 }, (_, version) => keyOf(tag, version));
  const read = [...generations.values()].flatMap(({ keys }) => keys);
  return [
    ...before(changes.findLastIndex(({ isStored }) => isStored)).flatMap((key) =>
      holders(key).map((table) => `remembered: ${key} is still in ${table}`),
    ),
    ...before(changes.findLastIndex(({ isEarly }) => isEarly))
      .filter((key) => read.includes(key))
      .map((key) => `overtaken: the model read ${key}`),
  ];
}

/** Judges one conversation by what its platform shows. Returns what is wrong, and the stated limits that it met. */
export function judge({ acts, kind }: Conversation, messages: Seen[], evidence: Evidence) {
  const seen = messages.toSorted((a, b) => a.order - b.order);
  const { texts, cards, reasons, stops } = survey(seen, evidence);
  const { problems, outside } = judgeOutside({ acts, kind }, seen, cards, evidence);
  const limits: string[] = [];
  const outcomes: string[] = [];
  const corrected: string[] = [];
  const questions = acts.filter(({ kind }) => kind === "question");
  problems.push(...questions.flatMap((question) => judgeChanges(question, evidence)));
  const deleted = questions.filter(isDeleted).map(({ tag }) => tag);
  const stop = acts.find(({ kind }) => kind === "stop");
  const shows = (pattern: RegExp) => seen.some(({ text }) => pattern.test(text));
  if (shows(/taking longer than usual/)) problems.push("left over: a note that it is taking longer");
  // No outage here lasts as long as the bot waits.
  if (shows(/could not get an answer/)) problems.push("gave up: a failure of the model would have passed");
  const isToldToResend = (act: Act) =>
    act.isDeclined || reasons.some((reason) => reason.isUnstored && reason.acts.includes(act));
  const hasReason = (act: Act) => reasons.some(({ acts }) => acts.includes(act));
  const takenAt = (act: Act) => (isToldToResend(act) ? Infinity : (act.acknowledgedAt ?? Infinity));
  const [first] = questions;
  const isOwed = (act: Act) => takenAt(act) < Infinity && (!act.isPlainReply || takenAt(first) < Infinity);
  const wasCut = ({ generation, words, last }) =>
    stops.some((at) => at === last || at === last + 1) && generation.words.join().startsWith(words.join());

  function lose(lost: Act[], problem: string): void {
    const isOrphan = (act: Act) => evidence.orphans.includes(act) || (act.isPlainReply && isOrphan(first));
    if (lost.every(isOrphan)) limits.push("not stored at the last try, and the process ended before it could say so");
    else problems.push(`lost: ${problem}`);
  }

  for (const text of texts) {
    const { id, covers, words } = text.generation;
    if (!questions.some(({ tag }) => tag === covers.at(-1))) problems.push(`misplaced: ${id} is for ${covers}`);
    if (new Set(covers).size < covers.length) problems.push(`repeated: ${id} was asked ${covers}`);
    if (!isWhole(text) && !wasCut(text))
      problems.push(`broken: ${id} for ${covers} shows ${text.words.length} words, and has ${words.length}`);
  }
  if (seen.some(({ isOpen }) => isOpen)) problems.push("stuck: a reply is still streaming");
  if (cards.some(({ hasButtons }) => hasButtons)) problems.push("stuck: a card still has its buttons");
  for (const reason of reasons) {
    if (reason === reasons.find(({ reference }) => reference === reason.reference)) continue;
    if (reason.isUnstored && reason.acts[0]?.kind === "click") limits.push("a private notice was shown twice");
    else problems.push("repeated: a reason is shown twice");
  }

  // Web chat's stop is a button, which needs no answer.
  if (stop && kind !== "channel" && isOwed(stop) && !shows(ANSWERS_STOP) && !hasReason(stop))
    lose([stop], "the stop did nothing");

  const wholeAnswers = texts.filter((text) => !text.generation.isStep && isWhole(text));

  /** Where the bot's response to a question begins. */
  function judgeQuestion(question: Act): number | undefined {
    const { tag } = question;
    const clicks = acts.filter((act) => act.kind === "click" && act.tag === tag);
    const ownCards = cards.filter(({ covers }) => covers.includes(tag));
    const failures = reasons.filter(({ acts, isUnstored }) => !isUnstored && acts.includes(question));
    const answers = wholeAnswers.filter(({ generation }) => generation.covers.includes(tag));
    const count = answers.length + failures.length;
    const isStopped = stops.length > 0 && question.writtenAt <= (stop?.acknowledgedAt ?? Infinity);
    // A deletion takes the input off the card, which may be for other questions too.
    const sharesCard = [...evidence.generations.values()].some(
      ({ isStep, covers }) => isStep && covers.includes(tag) && covers.some((each) => deleted.includes(each)),
    );
    // The bot cannot tell whether an attempt that left nothing behind had shown the deleted words to the model.
    const mayShareCard = sharesCard || evidence.turnOf(question).some(isDeleted);
    const isWithdrawn = ownCards.some(({ text }) => text.includes("Withdrawn")) || (mayShareCard && shows(/Withdrawn/));
    if (count > 1) problems.push(`repeated: ${tag} has ${answers.length} answers and ${failures.length} reasons`);
    const asking = ownCards.filter(({ covers }) => covers.at(-1) === tag);
    // A job whose tool may have run already needs an approval too.
    const isRepeat = ({ text }) => question.tool === "build" && text.includes("An earlier call");
    if (Object.values(Object.groupBy(asking, isRepeat)).some((each) => each.length > 1))
      problems.push(`repeated: ${tag} has ${asking.length} cards`);
    if (ownCards.some(({ text, hadButtons }) => text.includes("Expired") && !hadButtons))
      problems.push(`lost: the card of ${tag} was not there to be clicked`);
    if (count && isToldToResend(question)) limits.push("told to send again, and answered too");

    const isStoppedLate = !count && !isStopped && stops.length > 0 && stop && isToldToResend(stop);
    if (isStoppedLate) limits.push("told to send a stop again, which then ended a later answer");

    const isServed = count || isStopped || isStoppedLate || isWithdrawn || isToldToResend(question);
    if (isOwed(question) && !isServed && !isDeleted(question))
      lose([question], `${tag} has neither an answer nor a reason`);
    if (!isDeleted(question)) outcomes.push(answers.length ? ANSWERED : isServed ? "given a reason" : NOT_OWED);
    if (answers.some(({ generation: { covers, corrections } }) => covers.indexOf(tag) >= covers.length - corrections))
      corrected.push(tag);

    const effects = evidence.effects.filter(({ order }) => order === tag).length;
    // A deleted question is in no answer, but its tool's result may be.
    const saysDone = (isDeleted(question) ? wholeAnswers : answers).some(({ generation }) =>
      generation.done.includes(tag),
    );
    if (effects > 1) problems.push(`side effect: that of ${tag} ran ${effects} times`);
    if (effects && question.tool === "ship" && !clicks.some(({ approves }) => approves))
      problems.push(`side effect: that of ${tag} ran without approval`);
    if (!effects && saysDone) problems.push(`side effect: that of ${tag} never ran`);
    const hasLostThread = kind === "thread" && isDeleted(first);
    if (effects && !saysDone && !shows(TELLS_OF_TOOL) && !hasLostThread)
      problems.push(`side effect: that of ${tag} ran, and nobody was told`);

    const isHeard = (click: Act) =>
      !hasReason(click) && takenAt(click) < question.writtenAt + REQUEST_TTL_MS - 2 * MAX_SKEW_MS;
    if (clicks.some(isHeard) && ownCards.some(({ text }) => text.includes("Expired")) && !shows(/click was dropped/))
      lose(clicks.filter(isHeard), `a click for ${tag} did nothing`);
    // In web chat, a reply that has waited for a person moves to the end.
    if (kind === "channel" && ownCards.length) return undefined;
    if (sharesCard) return undefined;
    const [response] = [...ownCards, ...failures, ...answers];
    // Questions that share an answer must have reached the model in their order.
    const covers = response?.covers ?? response?.generation?.covers ?? [tag];
    return response && response.at + covers.indexOf(tag) / covers.length;
  }

  // The bot cannot know of a message that is still on its way, nor of a reply that overtook its mention.
  const knownAt = (act: Act) => (act.isPlainReply && takenAt(first) > act.writtenAt ? Infinity : takenAt(act));
  const isClicked = (tag: string) => acts.some((act) => act.kind === "click" && act.tag === tag);
  const joinedPassingRun = (later: Act, passed: Act) =>
    [...evidence.generations.values()].some(
      ({ covers, read }) =>
        isClicked(covers[0]) &&
        covers.indexOf(later.tag) > 0 &&
        read.includes(passed.tag) &&
        !covers.includes(passed.tag),
    );
  const places = questions.map(judgeQuestion);
  for (const [index, later] of questions.entries()) {
    const overtaken = questions.find((earlier, at) => knownAt(earlier) < later.writtenAt && places[at] > places[index]);
    if (!overtaken) continue;
    if (joinedPassingRun(later, overtaken))
      limits.push("a correction joined a run whose click had passed an earlier message");
    else problems.push(`order: ${later.tag} was answered before ${overtaken.tag}`);
  }

  // Once the bot has a later message, it must not act on an earlier one without having read that too.
  for (const { order, step } of evidence.effects) {
    const index = questions.findIndex(({ tag }) => tag === order);
    if (index < 0) continue;
    const deciding = [...evidence.generations.values()].filter((each) => each.step === step);
    const approval = acts.find(({ kind, tag, approves }) => kind === "click" && tag === order && approves);
    const decidedAt = Math.max(deciding[0].at, approval?.writtenAt ?? 0);
    const isVoid = (act: Act) =>
      isDeleted(act) || hasReason(act) || act.writtenAt <= (stop?.acknowledgedAt ?? stop?.writtenAt ?? -1);
    const unread = questions
      .slice(index + 1)
      .find((act) => knownAt(act) < decidedAt && !isVoid(act) && !deciding.some(({ read }) => read.includes(act.tag)));
    if (unread) problems.push(`uncorrected: the side effect of ${order} began with ${unread.tag} unread`);
  }
  return { problems, limits, outcomes, corrected, outside };
}
