import type { Meter } from "../agent/meter.ts";
import type { Bot } from "../config/bot.ts";
import type { Payer } from "../store/budgets.ts";
import { createMeter } from "./meter.ts";
import { Purse } from "./hold.ts";

/** Pays for model calls that belong to no turn. They do not wait for room. */
export async function paying<T>({ policy, store }: Bot, payer: Payer, work: (meter: Meter) => Promise<T>): Promise<T> {
  const holder = crypto.randomUUID();
  const accounts = policy.budgets(payer);
  const purse = new Purse({ accounts, patienceMs: 0, reserve: (ask) => store.reserveAs(holder, ask) });
  try {
    return await work(createMeter(purse, policy));
  } finally {
    // If this fails, the reservation lapses and counts as spent.
    if (Object.keys(accounts).length) await store.settle(holder, purse.spent).catch(() => {});
  }
}
