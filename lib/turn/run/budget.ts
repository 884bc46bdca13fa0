import { matches } from "../../config/tool-rules.ts";
import { Halt, Hold, NOTHING } from "../../policy/hold.ts";
import type { Policy } from "../../policy/index.ts";
import { createMeter, type Meter } from "../../policy/meter.ts";
import type { Amounts, Payer } from "../../store/budgets.ts";
import { type Pauses, toPauses } from "../../store/pauses.ts";
import type { Store } from "../../store/store.ts";
import { HOLD_MS } from "../../support/limiter.ts";
import { untilStored } from "../../support/time.ts";
import type { Turn } from "../claim.ts";
import { LeaseLost } from "../lease.ts";

/** Less than any model call costs. */
const A_TRIFLE_USD = 1e-6;

/** A run that a click lets go on is paid for by the person who asked. */
export function payerOf({ question, journal }: Turn): Payer {
  return (question.click && journal.state.run?.payer) || (question.standing?.payer ?? {});
}

export const UNREACHED = "The policy could not reach Postgres";

/** Repeats a fenced call until Postgres answers. It gives nothing once the turn has another owner. */
export async function whileOwned<T>(turn: Turn, signal: AbortSignal, call: () => Promise<T | null>): Promise<T> {
  const result = await untilStored(UNREACHED, call, signal, turn.log);
  if (result) return result;
  const lost = new LeaseLost();
  turn.abort(lost);
  throw lost;
}

/** What one attempt at a turn may spend, and what is paused for it. */
export class Budget {
  readonly meter: Meter;
  readonly #turn: Turn;
  readonly #store: Pick<Store, "pauses">;
  readonly #hold: Hold;
  readonly #firstCall: Amounts;
  #pauses: Pauses;

  constructor(policy: Policy, store: Pick<Store, "reserve" | "pauses">, turn: Turn) {
    const { claim, journal } = turn;
    const payer = payerOf(turn);
    this.#turn = turn;
    this.#store = store;
    this.#pauses = toPauses(claim.pauses);
    this.#firstCall = policy.reservation(payer).base;
    // An earlier attempt's spending was settled when this one took over.
    journal.noteSpend(undefined);
    this.#hold = new Hold({
      accounts: policy.budgets(payer, claim.settings),
      granted: claim.reserved,
      patienceMs: HOLD_MS,
      reserve: (ask, signal) => whileOwned(turn, signal, () => store.reserve(claim, ask)),
      onSpent: (total) => journal.noteSpend(total),
    });
    const meter = createMeter(this.#hold, policy);
    this.meter = {
      open: async (...call) => {
        this.#haltIfPaused();
        return meter.open(...call);
      },
    };
  }

  /** Waits until the budgets have some room, so that nothing is shown or fetched for a turn that cannot run. */
  async secure(): Promise<void> {
    const least = { tokens: 1, usd: Math.min(this.#firstCall.usd, A_TRIFLE_USD) };
    if (this.#hold.hasRoomFor(least)) return;
    this.#hold.pay(await this.#hold.take(least, this.#firstCall, this.#turn.workSignal), NOTHING);
  }

  isPaused = (toolName: string): boolean => this.#pauses.tools.some((pattern) => matches(pattern, toolName));

  /** Throws a `Halt` if all turns have been paused. */
  readPauses = async (): Promise<void> => {
    const { workSignal, log } = this.#turn;
    this.#pauses = await untilStored(UNREACHED, () => this.#store.pauses(), workSignal, log);
    this.#haltIfPaused();
  };

  #haltIfPaused(): void {
    if (this.#pauses.turns) throw new Halt({ kind: "paused" });
  }
}
