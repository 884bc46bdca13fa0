import type { Bot } from "../../config/bot.ts";
import { pruneBudgets } from "../../store/budgets.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import { type Allowance, DONE, type Progress, unfinished } from "./allowance.ts";
import { goOnErasing } from "./erase.ts";
import { deleteDiscarded } from "./uploads.ts";

/** Removes what has expired, and carries out the erasures that are due. */
export async function prune(bot: Bot, hasRoom: Allowance): Promise<Progress> {
  const { services, retention } = bot.duties;
  const store = personalDataStore(bot.stores.db, bot.id);
  let isPruned = false;
  while (!isPruned && hasRoom()) isPruned = await store.pruneStep(retention);
  if (!isPruned) return unfinished(0);
  await pruneBudgets(bot.stores.db, bot.id);
  if (!(await deleteDiscarded(services.stores, bot.id, hasRoom))) return unfinished(0.5);
  const due = await store.dueErasure(retention.afterUninstallDays);
  if (!due) return DONE;
  return unfinished(0.75, (await goOnErasing(bot, due, hasRoom)).retryAfterMs);
}
