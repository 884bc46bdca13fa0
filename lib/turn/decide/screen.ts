import { commandOf } from "../../commands/parse.ts";
import type { Agents } from "../../config/agents.ts";
import { isLasting, PlatformError, rateLimitWaitMs } from "../../contract/errors.ts";
import { isText } from "../../contract/message.ts";
import { isExempt, ratesFor } from "../../policy/admission.ts";
import type { Policy } from "../../policy/index.ts";
import { REASONS } from "../../reply/notices.ts";
import { ALL_TURNS } from "../../store/pauses.ts";
import type { Store } from "../../store/store.ts";
import { labelOf } from "../../support/label.ts";
import { Busy } from "../../support/limiter.ts";
import { backoffMs, retrying, unlessAborted, within } from "../../support/time.ts";
import { type CatchUpParts, catchUp } from "../catch-up.ts";
import type { Turn } from "../claim.ts";
import type { Outcome } from "../outcome.ts";
import { hasTimeFor, type PutOffParts } from "../put-off.ts";
import { isPersonAsking, type RefusalParts, refused, turnedAway } from "../refusals.ts";
import { whileOwned } from "../run/budget.ts";

const CHECK_TRIES = 4;
const CHECK_WITHIN_MS = 5000;

export type ScreenParts = RefusalParts &
  CatchUpParts &
  PutOffParts & { agents: Agents; policy: Policy; store: Pick<Store, "admit"> };

/** Judges a message that was stored without a verdict. */
async function judgeLate(parts: ScreenParts, turn: Turn): Promise<void> {
  const { agents, policy, store } = parts;
  const { platform, claim, question, signal } = turn;
  const judging = within(CHECK_WITHIN_MS, "Checking access", policy.access(platform).judgeMessage(question));
  const verdict = await unlessAborted(judging, signal);
  if (question.standing && !verdict.refusal) question.control = commandOf(agents, question);
  const rates = ratesFor(policy, question, verdict);
  const admitted = await whileOwned(turn, signal, () => store.admit(claim, question, verdict, rates, isText(question)));
  const opensNow = admitted.opens && !question.opens;
  Object.assign(question, admitted);
  // Replies were ignored while it waited.
  if (opensNow) await catchUp(parts, turn, true);
}

/** Returns what went wrong, if every try at a verdict fails. Throws `Busy` while the platform is worth waiting for. */
export async function check(parts: ScreenParts, turn: Turn): Promise<unknown> {
  const { log, signal } = turn;
  const waitMs = (error: unknown, tries: number) => {
    signal.throwIfAborted();
    log[tries < CHECK_TRIES ? "warn" : "error"]("Access could not be checked", { error });
    return tries < CHECK_TRIES ? backoffMs(tries) : undefined;
  };
  return retrying(() => judgeLate(parts, turn), waitMs, signal).catch((error: unknown) => {
    signal.throwIfAborted();
    const busy = Object.assign(new Busy("platform", error), { retryAfterMs: rateLimitWaitMs(error) ?? 0 });
    if (error instanceof PlatformError && !isLasting(error) && hasTimeFor(parts, turn, busy)) throw busy;
    return error;
  });
}

export const uncheckedReason = (failure: unknown) =>
  `The look-up that the access rules need kept failing (${labelOf(failure)}). Check the bot's scopes and permissions.`;

/** An outcome, if the access rules, a limit on messages or a pause keep the turn from running. */
export async function screenTurn(parts: ScreenParts, turn: Turn): Promise<Outcome | undefined> {
  const { claim, question, journal } = turn;
  if (isExempt(question)) return undefined;
  const refuse = (reason: string, why: "unchecked" | "noAccess", mayTell = true) => {
    const isHeard = mayTell && isPersonAsking(parts, turn);
    return refused(parts, turn, {
      reason,
      sentence: isHeard ? REASONS[why](parts.settings.userName, claim.turn.reference) : undefined,
    });
  };
  const failure = !question.standing || question.standing.isUnchecked ? await check(parts, turn) : undefined;
  if (failure) return refuse(uncheckedReason(failure), "unchecked");
  const { refusal, exhausted } = question.standing ?? {};
  if (refusal) return refuse(refusal, "noAccess", !exhausted && !question.isAutomatic);
  if (exhausted) return turnedAway(parts, turn, { kind: "spent", ...exhausted });
  // A run that has begun is halted at its next call, where what it has done is reported.
  const isPaused = claim.pauses.includes(ALL_TURNS) && !journal.state.run;
  return isPaused && question.control !== "stop" ? turnedAway(parts, turn, { kind: "paused" }) : undefined;
}
