import { pruneBudgets } from "../../store/budgets.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import { settingsStore } from "../../store/settings.ts";
import { type Allowance, DONE, type Progress, unfinished } from "./allowance.ts";
import { deleteDiscarded, goOnErasing } from "./erase.ts";
import type { DataParts } from "./person.ts";

/** Removes what has expired, and carries out the erasures that are due. */
export async function prune(parts: DataParts, hasRoom: Allowance): Promise<Progress> {
  const { retention } = parts.settings;
  const store = personalDataStore(parts.stores.db, parts.id);
  let isPruned = false;
  while (!isPruned && hasRoom()) isPruned = await store.pruneStep(retention);
  if (!isPruned) return unfinished(0);
  await pruneBudgets(parts.stores.db, parts.id);
  await settingsStore(parts.stores.db, parts.id).prune(retention.adminActionDays);
  if (!(await deleteDiscarded(parts.stores, parts.id, hasRoom))) return unfinished(0.5);
  const due = await store.dueErasure(retention.afterUninstallDays);
  if (!due) return DONE;
  return unfinished(0.75, (await goOnErasing(parts, due, hasRoom)).retryAfterMs);
}
