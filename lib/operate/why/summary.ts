import { BLIND_TAKEOVER_MS } from "../../store/coordinator.ts";
import type { Stories, TurnRow } from "../../store/stories.ts";
import type { TurnStatus } from "../../store/timeline.ts";
import { type Family, sideEffectsOf } from "./family.ts";
import type { StoryTurn } from "./story.ts";

type Lane = Pick<TurnRow, "stampedAt" | "wakeAt" | "now" | "othersAtWork">;

const ENDINGS: Record<TurnStatus, string> = {
  running: "It is being answered.",
  answered: "It was answered.",
  waiting: "The agent is waiting for a job, or for a person to approve a tool call or to answer its question.",
  skipped: "It was read, and the bot chose to say nothing.",
  stopped: "A person stopped the answer.",
  refused: "It was refused.",
  failed: "The turn failed.",
  undeliverable: "The reply could not be delivered.",
  resent: "It was answered.",
  handled: "It is a reaction or a click, which was dealt with and asked no agent.",
};

const WAITS_FOR: Record<string, string> = {
  model: "for the model, which is busy or out of reach. It is tried again until MAX_WAIT_MS has passed",
  budget: "for a budget, of which other turns have reserved what is left",
  instance: "for room to read its files (MAX_FILE_MB)",
  platform: "for the platform, which is busy or out of reach, to answer a look-up that the access rules need",
};

const CAUSES = {
  decision: "The run went on after its request was settled.",
  resend: "An operator had the answer sent again.",
  rerun: "An operator had it run again.",
};

const timeOf = (ms: number) => `${new Date(ms).toISOString().slice(0, 19).replace("T", " ")} UTC`;

const sentences = (...all: (string | false | 0 | null | undefined)[]) =>
  all.flatMap((each) => (each ? (/[.!?]$/.test(each) ? each : `${each}.`) : [])).join(" ");

/** What keeps a lane from moving once it is due, if anything. */
function delayOf({ stampedAt, wakeAt, now, othersAtWork }: Lane): string | undefined {
  if (wakeAt === null) return undefined;
  if (othersAtWork)
    return `It has been due since ${timeOf(wakeAt)}, and most likely waits for room: ${othersAtWork === 1 ? "another turn is" : `${othersAtWork} other turns are`} running, and an instance takes at most MAX_TURNS at once.`;
  if (now - wakeAt > BLIND_TAKEOVER_MS)
    return `A wake-up was due at ${timeOf(wakeAt)} and has not come. Check that the bot is running, and see /api/health.`;
  return stampedAt === null && wakeAt > now ? `Its turn is put off until ${timeOf(wakeAt)}.` : undefined;
}

/** A running turn need not have a process at work on it. */
function stateOf({ checkpoint, resumeAt, holdsLane, stampedAt, now }: TurnRow): string {
  if (resumeAt !== null) {
    const waitsFor = WAITS_FOR[checkpoint?.waiting?.cause ?? ""] ?? "for the model, a budget or room";
    return sentences(
      `It is not being answered now: it waits ${waitsFor}`,
      !holdsLane && "A click is being served first",
    );
  }
  if (stampedAt !== null && now - stampedAt <= BLIND_TAKEOVER_MS) return ENDINGS.running;
  if (checkpoint?.outcome) return "Its reply is written, and waits to be delivered.";
  return "No process is at work on it now. It goes on when one takes it over.";
}

function nextStep({ canResend, canRerun, status, received }: StoryTurn, sideEffects: string[]): string | undefined {
  if (received?.needsForce) return undefined;
  if (canResend && status !== "answered") return "The answer is kept, and can be resent with no model call.";
  if (!canRerun) return undefined;
  return `It can be run again${sideEffects.length ? `, but ${sideEffects.join(", ")} had already begun` : ""}.`;
}

/** For the latest turn of a family. */
export function summaryOfTurn(turn: StoryTurn, family: Family): string {
  const row = family.turns.at(-1) as TurnRow;
  const { status, events, cause } = turn;
  const interruptions = events.filter(
    ({ kind, error }) => kind === "attempt" && error && !error.startsWith("Busy"),
  ).length;
  const trouble = events.findLast(({ kind, error }) => kind !== "attempt" && kind !== "tool" && error);
  const showsTrouble = trouble && (status === "running" || status === "failed");
  const isKeyRefused = showsTrouble && trouble.kind === "model" && /HTTP 40[13]\b/.test(trouble.error ?? "");
  return sentences(
    cause && CAUSES[cause],
    status === "running" ? stateOf(row) : ENDINGS[status],
    turn.reason,
    showsTrouble &&
      !turn.reason?.includes(trouble.error ?? "") &&
      `The last ${trouble.kind === "model" ? "model" : "platform"} call that failed gave: ${trouble.error}.`,
    isKeyRefused && "The provider refuses its key: check that with threadline doctor.",
    interruptions &&
      `${interruptions === 1 ? "An attempt was" : `${interruptions} attempts were`} interrupted or handed over.`,
    status === "running" && row.holdsLane && delayOf(row),
    status !== "answered" && turn.received?.sentence,
    turn.dealtWithBy === "operator" && "An operator has marked it as dealt with.",
    nextStep(turn, sideEffectsOf(family)),
  );
}

export function summaryOfQueue(queue: Awaited<ReturnType<Stories["queueOf"]>>): string {
  if (!queue) return "It is stored, and its turn is starting.";
  const { notBefore, running, runningSince, ahead, now } = queue;
  if (notBefore && notBefore > now) return `It is stored, and is not due before ${timeOf(notBefore)}.`;
  return sentences(
    running && runningSince
      ? `It is stored, and waits behind turn ${running}, which began at ${timeOf(runningSince)}.`
      : "It is stored, and waits for its turn.",
    ahead && `${ahead === 1 ? "One other message is" : `${ahead} other messages are`} ahead of it.`,
    delayOf(queue),
  );
}
