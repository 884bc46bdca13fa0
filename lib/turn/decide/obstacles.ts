import type { Settings } from "../../config/settings.ts";
import type { Alerts } from "../../contract/host.ts";
import { triggerOf } from "../../contract/trigger.ts";
import type { Obstacle } from "../../policy/hold.ts";
import type { Policy } from "../../policy/index.ts";
import { type Limit, limitsUnder, prefixOf } from "../../policy/limits.ts";
import type { Exhausted } from "../../store/budgets.ts";
import { personKey } from "../../store/keys.ts";
import type { Store } from "../../store/store.ts";
import { spanOf, untilStored } from "../../support/time.ts";
import type { Turn } from "../claim.ts";
import { payerOf, UNREACHED } from "../run/budget.ts";

const WHOSE = { user: "You have", app: "This app has", channel: "This channel has", workspace: "This workspace has" };

export interface ObstacleParts {
  settings: Pick<Settings, "id" | "userName">;
  policy: Pick<Policy, "limits">;
  store: Pick<Store, "tell">;
  alerts: Alerts;
}

export interface Refusal {
  /** For the operator. */
  reason: string;
  /** For the person. Missing when they have been told before. */
  sentence: string | undefined;
}

function whenToTry(until: number): string {
  const leftMs = until - Date.now();
  const moment = new Date(Math.ceil(until / 60_000) * 60_000).toISOString();
  return leftMs < 120_000
    ? `in ${spanOf(leftMs)}`
    : `in ${spanOf(leftMs)}, at ${moment.slice(11, 16)} UTC on ${moment.slice(0, 10)}`;
}

const amountOf = ({ unit, max, period }: Limit) =>
  `${unit === "usd" ? `$${max}` : `${max.toLocaleString("en-US")} ${max === 1 ? unit.slice(0, -1) : unit}`} per ${period}`;

/** A deploy or an operator may have removed the limit since the message met it. */
function describe({ settings, policy }: ObstacleParts, turn: Turn, key: string) {
  const limit = limitsUnder(policy.limits, turn.claim.settings, payerOf(turn).user).find((each) =>
    key.startsWith(prefixOf(settings.id, each)),
  );
  if (!limit) return { what: "a limit", whose: WHOSE.user, forOperator: "A limit", period: undefined };
  const subject = key.slice(prefixOf(settings.id, limit).length);
  const forOperator = `${limit.setting} (${amountOf(limit)}) of the ${limit.scope} ${subject}`;
  return { what: `the limit of ${amountOf(limit)}`, whose: WHOSE[limit.scope], forOperator, period: limit.period };
}

/** `isHeard`: the sentence would reach the person, who is then not told again in this window. */
async function spent(
  parts: ObstacleParts,
  turn: Turn,
  { key, until }: Exhausted,
  isHeard: boolean,
  mustTell: boolean,
): Promise<Refusal> {
  const { platform, claim, question, signal, log } = turn;
  const { what, whose, forOperator, period } = describe(parts, turn, key);
  const reason = `${forOperator} is used up until ${new Date(until).toISOString()}.`;
  const person = isHeard ? (payerOf(turn).user ?? personKey(platform, question.author)) : "";
  const tell = () => parts.store.tell(key, person, claim.turn.reference);
  const { isDue, isFirst } = await untilStored(UNREACHED, tell, signal, log);
  // A person is told, and asks again once a minute's limit has mended itself. An app's alert stays unanswered.
  const isLost = question.author.isBot && isDue;
  if (isLost) log.warn("Another app has met a limit, so its messages are not answered", { reason });
  if (isLost || (isFirst && period !== "minute"))
    parts.alerts.send("budget", `${reason} (Reference: ${claim.turn.reference})`, turn.host);
  // A caller of the API waits for a response to each message, and on the page one with none would look lost. So
  // would a trigger's post.
  const isCall = Boolean(question.given || triggerOf(question.author));
  if (isDue || mustTell || isCall)
    return { reason, sentence: `${whose} reached ${what}. Please try again ${whenToTry(until)}.` };
  return { reason: isHeard ? `${reason} The person had been told already.` : reason, sentence: undefined };
}

/** Puts a limit or a pause into words. */
export function refusalFor(
  parts: ObstacleParts,
  turn: Turn,
  obstacle: Obstacle,
  isHeard: boolean,
  mustTell = false,
): Refusal | Promise<Refusal> {
  const { userName } = parts.settings;
  switch (obstacle.kind) {
    case "spent":
      return spent(parts, turn, obstacle, isHeard, mustTell);
    case "paused":
      return {
        reason: "All turns were paused by the operator.",
        sentence: `${userName} has been paused by the people who run it. Please try again later.`,
      };
    case "busy":
      return {
        reason: "What was left of a budget stayed reserved by other turns for all of MAX_WAIT_MS.",
        sentence: `${userName} is writing as many answers as its budget allows at once. Please try again in a moment.`,
      };
    case "tooLarge": {
      const { what, forOperator } = describe(parts, turn, obstacle.key);
      return {
        reason: `${forOperator} is too small for this one model call.`,
        sentence: `This needs more than ${what} allows. A shorter message or a new conversation may fit.`,
      };
    }
  }
}
