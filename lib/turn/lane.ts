import type { Platforms } from "../config/platforms.ts";
import { type Host, type Log, Stopped } from "../contract/host.ts";
import { ModelError } from "../model/error.ts";
import { WHY } from "../reply/notices.ts";
import { laneKey } from "../store/keys.ts";
import type { Claim, Fenced } from "../store/records.ts";
import { withFields } from "../support/log.ts";
import { unlessAborted } from "../support/time.ts";
import { LAST_ATTEMPT, leave, partyOf } from "./capacity.ts";
import { catchUp } from "./catch-up.ts";
import { type ClaimParts, mayGoOn, openTurn, type Placement, type Turn } from "./claim.ts";
import { type DecideParts, decide } from "./decide.ts";
import { failed } from "./fail.ts";
import {
  breakOff,
  clearSigns,
  type FinishParts,
  finish,
  GIVE_UP_AFTER_MS,
  giveUp,
  postponementMs,
  stepAside,
} from "./finish.ts";
import { LeaseLost } from "./lease.ts";
import { conclude, type Outcome } from "./outcome.ts";
import { asOriginal } from "./redo.ts";
import { type RunParts, run } from "./run.ts";

/** The later ones run no model, tool or handler, so it is far likelier that they meet another's crash than cause one. */
const MAX_ATTEMPTS_WITH_REASON = 3 * LAST_ATTEMPT;

/** What the steps need, together. */
export type TurnParts = ClaimParts & DecideParts & RunParts & FinishParts & { platforms: Platforms; log: Log };

/** Nothing, if an earlier attempt has decided all that the turn will say. It throws only when the turn is aborted. */
async function respond(parts: TurnParts, turn: Turn): Promise<Outcome | undefined> {
  if (turn.journal.state.outcome) return undefined;
  let outcome: Outcome;
  try {
    outcome = await run(parts, turn, await decide(parts, turn));
  } catch (error) {
    outcome = await failed(parts, turn, "fault", error);
  }
  // Under a handler, the agent's answer is concluded as soon as it ends.
  if (!turn.journal.state.outcome) await conclude(parts, turn, outcome);
  await turn.handlers.finish();
  if (outcome.status !== "failed") await turn.streams.settled();
  return outcome;
}

/** Steps 2 to 4. Returns the lane's next claim. */
async function attempt(parts: TurnParts, turn: Turn): Promise<Claim | undefined> {
  const { question, people, delivery, signal } = turn;
  let outcome: Outcome | undefined;
  try {
    mayGoOn(turn);
    const responding = respond(parts, turn);
    const caughtUp = catchUp(parts, turn);
    setTimeout(() => void people.learn(question.author));
    outcome = await responding;
    if (outcome?.putOff) return await stepAside(turn, outcome.putOff, caughtUp);
    await delivery.close();
    await clearSigns(turn);
    await unlessAborted(caughtUp, signal);
    // A mention that was overtaken may have joined the run, and so has no turn of its own to do this.
    for (const joined of turn.claim.messages.filter(({ correction }) => correction))
      await unlessAborted(catchUp(parts, { ...turn, question: joined }, true), signal);
  } catch (error) {
    return breakOff(parts, turn, outcome, signal.aborted ? signal.reason : error);
  }
  return finish(parts, turn, outcome);
}

/** A line about a model's failure waits until it is known whether the provider's reason may be written. */
function turnLog(parts: TurnParts, { turn, conversation, messages: [question] }: Claim, host: Host): Log {
  const log = withFields(parts.log, { reference: turn.reference, conversation: conversation.id });
  const at =
    (write: Log["warn"]): Log["warn"] =>
    (message, fields) => {
      if (!(fields?.error instanceof ModelError) || "isPublic" in fields) return write(message, fields);
      const asking = parts.privacy.isPrivate(conversation.adapter, question);
      host.waitUntil(asking.then((isPrivate) => write(message, { ...fields, isPublic: !isPrivate })));
    };
  return { ...log, warn: at(log.warn), error: at(log.error) };
}

export type Turns = ReturnType<typeof createTurns>;

/** Runs the turns that this process has claimed. `onRoom` hears when a seat is free again. */
export function createTurns(parts: TurnParts & { onRoom(host: Host): void }) {
  /** By lane and fence. */
  const running = new Map<string, Turn>();

  async function runTurn(claim: Claim, placement: Placement, log: Log): Promise<Claim | undefined> {
    const { host, seat } = placement;
    const { attempts, ageMs } = claim.turn;
    const { adapter } = claim.conversation;
    const platform = parts.platforms.get(adapter);
    // Even the visible reason has had its attempts, so something in this turn kills the process.
    if (attempts > MAX_ATTEMPTS_WITH_REASON) return giveUp(parts, claim, WHY.fatal(attempts - 1), host, log);
    if (!platform) {
      if (ageMs > GIVE_UP_AFTER_MS) return giveUp(parts, claim, WHY.noAdapter(adapter), host, log);
      log.error("The turn's adapter is not configured here, so it is put off", { adapter });
      await parts.store.save(claim, { releaseMs: postponementMs(claim), blameless: true });
      return undefined;
    }

    const { turn, close } = openTurn(parts, platform, claim, placement, log);
    Object.assign(seat, partyOf(claim.laneId, turn.question.author.userId));
    seat.isSuspect = () => attempts > 1 && !turn.journal.hasProgressed;
    for (const [name, ms] of Object.entries(claim.limits ?? {})) parts.capacity.rateLimits.close(name, ms);
    running.set(laneKey(claim), turn);
    try {
      return await turn.timeline.within(() => attempt(parts, turn));
    } catch (error) {
      turn.timeline.interrupt(error);
      throw error;
    } finally {
      running.delete(laneKey(claim));
      close();
    }
  }

  return {
    /**
     * Runs a claimed turn, if there is one, and those that wait behind it. Then it frees the seat.
     * It never rejects: what it leaves undone, a wake-up resumes.
     */
    async run(first: Claim | undefined, { host, seat, isContested }: Placement): Promise<void> {
      for (let claim = first; claim; ) {
        const log = turnLog(parts, claim, host);
        const placement: Placement = { host, seat, isContested: isContested && claim === first };
        try {
          claim = await parts.schedules.around(asOriginal(claim), host, (due) => runTurn(due, placement, log));
        } catch (error) {
          log[error instanceof LeaseLost ? "warn" : "error"]("The turn stopped here and goes on elsewhere", { error });
          break;
        }
      }
      leave(seat);
      parts.onRoom(host);
    },

    /** Tells a lane's turn that a person has said stop, wherever it runs. */
    async stop(lane: Fenced): Promise<void> {
      const here = running.get(laneKey(lane));
      if (here) return here.abort(new Stopped());
      // Without Redis, the owner stamps the lane in place of each renewal and learns it there.
      await parts.coordinator.nudge(lane).catch(() => {});
    },

    countRunning: (): number => running.size,
    isRunning: (lane: Fenced): boolean => running.has(laneKey(lane)),
  };
}
