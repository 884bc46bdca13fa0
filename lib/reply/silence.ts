import { allCalls, filesOf, type Run } from "../store/run.ts";

/** What the agent answers when it has nothing to say. It is never shown. */
const MARKER = "[no reply]";

export const MAY_STAY_SILENT = {
  reply: `Several people are talking here. If the newest message is not meant for you and needs nothing from you, answer exactly ${MARKER}`,
  post: `You see every new post in this channel, and this one does not address you. If you have nothing useful to say to it, answer exactly ${MARKER}`,
};

/** Models dress the marker up, and give their reasons before or after it. */
const DRESSED = '[`*_"]{0,3}\\[no reply\\][`*_".]{0,4}';
const ANYWHERE = new RegExp(DRESSED, "gi");
const AT_AN_END = new RegExp(`^${DRESSED}|${DRESSED}$`, "i");
const ALONE = new RegExp(`^${DRESSED}$`, "i");
/** A text this short that holds the marker is no more than a reason for it. */
const SHORT_CHARS = 120;

export const withoutMarker = (text: string): string => text.replace(ANYWHERE, "");

/** Where an answer is owed, only the marker alone says nothing: an answer may well be about those words. */
export function saysNothing({ maySkip }: Run, text: string): boolean {
  const words = text.trim();
  if (!maySkip) return ALONE.test(words);
  return AT_AN_END.test(words) || (words.length <= SHORT_CHARS && withoutMarker(words) !== words);
}

/** Whether a step's text so far may yet turn out to say nothing, and so must not be shown. */
export function mayBeSilence(run: Run, written: string): boolean {
  if (run.maySkip) return true;
  if (written.length > SHORT_CHARS) return false;
  return MARKER.startsWith(written.replace(/^[\s`*_"]+/, "").toLowerCase()) || saysNothing(run, written);
}

/** A run that may stay silent shows nothing until it answers, asks, sends a file or begins a side effect. */
export const isUnseen = (run: Run): boolean =>
  Boolean(run.maySkip) &&
  !run.paused &&
  !filesOf(run).length &&
  !allCalls(run.steps).some(({ started, request }) => started || request);
