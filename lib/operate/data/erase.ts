import { ConfigError } from "../../contract/errors.ts";
import { partKeys } from "../../contract/files.ts";
import { eraseBudgets } from "../../store/budgets.ts";
import { privacyStore } from "../../store/channel-privacy.ts";
import type { Stores } from "../../store/connect.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import type { Erasure } from "../../store/records.ts";
import { eraseKeys } from "../../store/redis/erase.ts";
import { settingsStore } from "../../store/settings.ts";
import { type Allowance, DONE, oneRequest, type Progress, unfinished } from "./allowance.ts";
import { type DataParts, partsOf, signInsOfPerson } from "./person.ts";

const WAIT_MS = 1000;
/** Any others notice at their next stamp, for which the erasure waits. */
const MAX_NUDGES = 2;

const UPLOADS_IN_STEP = 50;

/** Deletes the bytes of the uploads that erasure or pruning set aside, and then their rows. True when none is left. */
export async function deleteDiscarded({ db, files }: Stores, bot: string, hasRoom: Allowance) {
  const store = personalDataStore(db, bot);
  while (hasRoom()) {
    const uploads = await store.discardedUploads(UPLOADS_IN_STEP);
    if (!uploads.length) return true;
    if (!files) throw new ConfigError("There are uploads to delete, but no file store is set up. Set it up again.");
    await files.delete(uploads.flatMap(partKeys));
    await store.forgetUploads(uploads.map(({ id }) => id));
  }
  return false;
}

/** What is kept outside the rows that the store's own steps reach. */
async function eraseElsewhere(parts: DataParts, { kind, subject }: Erasure): Promise<void> {
  const { db, redis } = parts.stores;
  const { adapter, id } = partsOf(subject);
  if (kind === "workspace") await privacyStore(db).eraseWorkspace(`${parts.id}/${adapter}/${id}`);
  if (kind === "workspace") await settingsStore(db, parts.id).eraseWorkspace(adapter, id);
  if (kind !== "person") {
    if (redis) await eraseKeys(redis, kind === "workspace" ? `${parts.id}/${adapter}/${id}` : subject);
    return;
  }
  await eraseBudgets(db, parts.id, subject);
  await settingsStore(db, parts.id).eraseTarget(`people/${subject}`);
  await signInsOfPerson(parts, subject).erase();
  if (redis) await eraseKeys(redis, `${parts.id}/${adapter}/`, id);
  for (const key of [...parts.names.keys()])
    if (key.startsWith(`${adapter}/`) && key.endsWith(`/${id}`)) parts.names.delete(key);
}

/** Its place is stored, so any call goes on where the last one ended, and pruning finishes one that was left. */
export async function goOnErasing(
  parts: DataParts,
  erasure: Erasure & { isAsked?: true },
  hasRoom: Allowance,
): Promise<Progress> {
  const store = personalDataStore(parts.stores.db, parts.id);
  let progress = 0;
  while (hasRoom()) {
    const step = await store.eraseStep(erasure);
    progress = step.progress;
    await Promise.allSettled(step.halted.slice(0, MAX_NUDGES).map((lane) => parts.coordinator.nudge(lane)));
    if (step.isWaiting) return unfinished(progress, WAIT_MS);
    if (progress < 1) continue;
    if (!(await deleteDiscarded(parts.stores, parts.id, hasRoom))) break;
    await eraseElsewhere(parts, erasure);
    await store.endErasure(step.id);
    parts.log.info("An erasure is done", { kind: erasure.kind });
    return erasure.kind === "person" ? { ...DONE, found: step.isFound } : DONE;
  }
  return unfinished(progress);
}

/** Erases a person, a workspace or a conversation, as far as fits one request. */
export function erase(parts: DataParts, erasure: Erasure): Promise<Progress> {
  const step = () => goOnErasing(parts, { ...erasure, isAsked: true }, oneRequest());
  if (erasure.kind === "conversation") return step();
  const { adapter, id } = partsOf(erasure.subject);
  const who = erasure.kind === "person" ? { userId: id } : { workspaceId: id };
  return parts.platforms.get(adapter)?.adapter.account?.withdrawing?.(who, step) ?? step();
}
