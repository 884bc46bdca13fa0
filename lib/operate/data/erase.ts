import type { Bot } from "../../config/bot.ts";
import { eraseBudgets } from "../../store/budgets.ts";
import { privacyStore } from "../../store/channel-privacy.ts";
import { type Erasure, personalDataStore } from "../../store/personal-data.ts";
import { eraseKeys } from "../../store/redis/erase.ts";
import { type Allowance, DONE, oneRequest, type Progress, unfinished } from "./allowance.ts";
import { partsOf, signInsOfPerson } from "./person.ts";
import { deleteDiscarded } from "./uploads.ts";

const WAIT_MS = 1000;
/** Any others notice at their next stamp, for which the erasure waits. */
const MAX_NUDGES = 2;

/** What is kept outside the rows that the store's own steps reach. */
async function eraseElsewhere(bot: Bot, { kind, subject }: Erasure): Promise<void> {
  const { db, redis } = bot.stores;
  const { adapter, id } = partsOf(subject);
  if (kind === "workspace") await privacyStore(db).eraseWorkspace(`${bot.id}/${adapter}/${id}`);
  if (kind !== "person") {
    if (redis) await eraseKeys(redis, kind === "workspace" ? `${bot.id}/${adapter}/${id}` : subject);
    return;
  }
  await eraseBudgets(db, bot.id, subject);
  await signInsOfPerson(bot, subject).erase();
  if (redis) await eraseKeys(redis, `${bot.id}/${adapter}/`, id);
  for (const key of [...bot.names.keys()])
    if (key.startsWith(`${adapter}/`) && key.endsWith(`/${id}`)) bot.names.delete(key);
}

/** Its place is stored, so any call goes on where the last one ended, and pruning finishes one that was left. */
export async function goOnErasing(
  bot: Bot,
  erasure: Erasure & { isAsked?: true },
  hasRoom: Allowance,
): Promise<Progress> {
  const store = personalDataStore(bot.stores.db, bot.id);
  let progress = 0;
  while (hasRoom()) {
    const step = await store.eraseStep(erasure);
    progress = step.progress;
    await Promise.allSettled(step.halted.slice(0, MAX_NUDGES).map((lane) => bot.coordinator.nudge(lane)));
    if (step.isWaiting) return unfinished(progress, WAIT_MS);
    if (progress < 1) continue;
    if (!(await deleteDiscarded(bot.duties.services.stores, bot.id, hasRoom))) break;
    await eraseElsewhere(bot, erasure);
    await store.endErasure(step.id);
    bot.log.info("An erasure is done", { kind: erasure.kind });
    return erasure.kind === "person" ? { ...DONE, found: step.isFound } : DONE;
  }
  return unfinished(progress);
}

/** Erases a person, a workspace or a conversation, as far as fits one request. */
export function erase(bot: Bot, erasure: Erasure): Promise<Progress> {
  const step = () => goOnErasing(bot, { ...erasure, isAsked: true }, oneRequest());
  if (erasure.kind === "conversation") return step();
  const { adapter, id } = partsOf(erasure.subject);
  const who = erasure.kind === "person" ? { userId: id } : { workspaceId: id };
  return bot.channels.get(adapter)?.adapter.account?.withdrawing?.(who, step) ?? step();
}
