import type { Meter } from "../../agent/meter.ts";
import { matches } from "../../config/tool-rules.ts";
import { Halt } from "../../policy/halt.ts";
import { createMeter } from "../../policy/meter.ts";
import { NOTHING, Purse } from "../../policy/hold.ts";
import type { Payer } from "../../store/budgets.ts";
import { type Pauses, toPauses } from "../../store/pauses.ts";
import { backoffMs, retrying } from "../../support/time.ts";
import { LeaseLost } from "../lease.ts";
import { ratesFor } from "../../policy/admission.ts";
import type { Turn } from "../claim.ts";

/** How long a turn waits for others to give back what they have reserved. */
const PATIENCE_MS = 60_000;
/** Less than any model call costs. */
const A_TRIFLE_USD = 1e-6;

/** Repeats a call that is safe to repeat, however long Postgres is away. */
export function untilStored<T>({ log }: Turn, signal: AbortSignal, call: () => Promise<T>): Promise<T> {
  const waitMs = (error: unknown, failures: number) => {
    signal.throwIfAborted();
    log.warn("The policy could not reach Postgres", { error });
    return backoffMs(failures);
  };
  return retrying(call, waitMs, signal);
}

/** The same for a fenced call, which gives nothing once the turn has another owner. */
export async function whileOwned<T>(turn: Turn, signal: AbortSignal, call: () => Promise<T | null>): Promise<T> {
  const result = await untilStored(turn, signal, call);
  if (result) return result;
  const lost = new LeaseLost("Another instance took the turn over");
  turn.abort(lost);
  throw lost;
}

/** A run that a click lets go on is paid for by the person who asked. */
export function payerOf({ question, journal }: Turn): Payer {
  return (question.click && journal.state.run?.payer) || (question.standing?.payer ?? {});
}

/** What one attempt at a turn may spend, and what is paused for it. */
class Spending {
  readonly meter: Meter;
  readonly #turn: Turn;
  readonly #purse: Purse;
  #pauses: Pauses;

  constructor(turn: Turn) {
    const { bot, claim, journal } = turn;
    this.#turn = turn;
    this.#pauses = toPauses(claim.pauses);
    // An earlier attempt's spending was settled when this one took over.
    journal.state.spend = undefined;
    this.#purse = new Purse({
      accounts: bot.policy.budgets(payerOf(turn)),
      granted: claim.reserved,
      patienceMs: PATIENCE_MS,
      reserve: (ask, signal) => whileOwned(turn, signal, () => bot.store.reserve(claim, ask)),
      onSpent(total) {
        journal.state.spend = total;
      },
    });
    const meter = createMeter(this.#purse, bot.policy);
    this.meter = {
      open: async (...call) => {
        this.#haltIfPaused();
        return meter.open(...call);
      },
    };
  }

  /** Waits until the budgets have some room, so that nothing is shown or fetched for a turn that cannot run. */
  async secure(): Promise<void> {
    const wanted = this.#turn.bot.policy.reservation(payerOf(this.#turn))?.base ?? NOTHING;
    const least = { tokens: 1, usd: Math.min(wanted.usd, A_TRIFLE_USD) };
    if (this.#purse.hasRoomFor(least)) return;
    this.#purse.pay(await this.#purse.take(least, wanted, this.#turn.workSignal), NOTHING);
  }

  isPaused = (toolName: string): boolean => this.#pauses.tools.some((pattern) => matches(pattern, toolName));

  /** Throws a `Halt` if all turns have been paused. */
  readPauses = async (): Promise<void> => {
    const { bot, workSignal } = this.#turn;
    this.#pauses = await untilStored(this.#turn, workSignal, () => bot.store.pauses());
    this.#haltIfPaused();
  };

  #haltIfPaused(): void {
    if (this.#pauses.turns) throw new Halt({ kind: "paused" });
  }
}

const spendings = new WeakMap<Turn, Spending>();

export function spendingOf(turn: Turn): Spending {
  const spending = spendings.get(turn) ?? new Spending(turn);
  spendings.set(turn, spending);
  return spending;
}

/** Replies that got no answer were not meant for the bot, so they are taken off the count of messages again. */
export function uncountChatter({ bot, claim, question, journal }: Turn): void {
  const { standing = {} } = question;
  const accounts = !standing.exhausted && ratesFor(bot, question, standing);
  if (!accounts || claim.messages.some(({ kind }) => kind !== "subscribed")) return;
  journal.state.spend = { ...journal.state.spend, uncounted: { accounts, messages: claim.messages.length } };
}
