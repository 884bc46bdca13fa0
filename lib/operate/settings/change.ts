import type { Platforms } from "../../config/platforms.ts";
import type { Log } from "../../contract/host.ts";
import type { AutoRespond } from "../../inbox/auto-respond.ts";
import type { Database } from "../../store/postgres/index.ts";
import {
  type Difference,
  differencesOf,
  type Entry,
  type Leaves,
  leavesOf,
  nested,
  type Values,
} from "../../store/setting-records.ts";
import { settingsStore } from "../../store/settings.ts";
import { type CheckParts, checkPatch } from "./check.ts";
import { Refused, readTarget, type Target } from "./target.ts";

/** Each lost race means that someone else's change went through. */
const MAX_TRIES = 20;

export interface ChangeParts extends CheckParts {
  id: string;
  db: Database;
  platforms: Platforms;
  autoRespond: Pick<AutoRespond, "publish">;
  log: Log;
}

export interface Changed extends Entry {
  /** Missing if all was so already. */
  change?: { id: number; differences: Difference[] };
  warning?: string | undefined;
}

const currentDay = () => new Date().toISOString().slice(0, 10);

/** Without what was set for an earlier day. */
const holding = ({ day, today, ...rest }: Values): Values =>
  today && day === currentDay() ? { ...rest, today } : rest;

export const asItHolds = (entry: Entry): Entry => ({ ...entry, settings: holding(entry.settings) });

function patched(values: Values, patch: Leaves): Values {
  const isCleared = (name: string) => Object.keys(patch).some((cleared) => name.startsWith(`${cleared}.`));
  const leaves = Object.entries({ ...leavesOf(values), ...patch });
  return nested(Object.fromEntries(leaves.filter(([name, value]) => value !== null && !isCleared(name))));
}

const dated = (values: Values): Values => (values.today ? { ...values, day: currentDay() } : values);

async function published({ autoRespond, log }: ChangeParts): Promise<string | undefined> {
  try {
    await autoRespond.publish();
  } catch (error) {
    log.error("A change of autoRespond did not reach Redis", { error });
    return "It is saved, but the instances could not be told of autoRespond. Save that again, or it may take a day to hold.";
  }
}

/** Applies a patch to the latest settings, once `guard` has accepted those. */
async function apply(
  parts: ChangeParts,
  target: Target,
  patch: Leaves,
  guard: (latest: Entry) => void,
  undoes?: number,
): Promise<Changed> {
  const store = settingsStore(parts.db, parts.id);
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const latest = asItHolds(await store.read(target.name));
    guard(latest);
    const settings = patched(latest.settings, patch);
    const differences = differencesOf(latest.settings, settings);
    const was = { ...latest, workspaceId: target.workspaceId ?? latest.workspaceId };
    const id = differences.length
      ? await store.write({ ...was, settings: dated(was.settings) }, dated(settings), undoes)
      : undefined;
    if (id === null) continue;
    const warning = "autoRespond" in patch ? await published(parts) : undefined;
    if (!id) return { ...latest, warning };
    return { ...was, version: was.version + 1, settings, change: { id, differences }, warning };
  }
  throw new Refused(409, "These settings are being changed by others all the time. Nothing was saved. Try again.");
}

/** Changes the settings that `given` names. With a `version`, only if nobody has changed any since. */
export function changeSettings(parts: ChangeParts, target: Target, given: unknown, version?: number) {
  return apply(parts, target, checkPatch(parts, target, given), (latest) => {
    if (version === undefined || version === latest.version) return;
    throw new Refused(
      409,
      `Someone else has changed these settings: they are at version ${latest.version}, not ${version}. Nothing was saved.`,
    );
  });
}

/** Takes one change back and leaves later ones standing, unless those changed the same setting. */
export async function undoChange(parts: ChangeParts, id: number): Promise<Changed> {
  const change = await settingsStore(parts.db, parts.id).change(id);
  if (!change) throw new Refused(404, "There is no such change.");
  const differences = differencesOf(holding(change.before), holding(change.after));
  if (!differences.length) throw new Refused(409, "That change was for one day, which is over.");
  const target = readTarget(parts.platforms, change.target);
  // A deploy may have removed the agent or the model that was set before.
  const patch = checkPatch(
    parts,
    target,
    nested(Object.fromEntries(differences.map(({ name, before }) => [name, before]))),
  );
  const guard = ({ settings }: Entry) => {
    const leaves = leavesOf(settings);
    const moved = differences.filter(({ name, after }) => (leaves[name] ?? null) !== after).map(({ name }) => name);
    if (moved.length)
      throw new Refused(409, `${moved.join(", ")} has been changed again since, so nothing was undone.`);
  };
  return apply(parts, target, patch, guard, id);
}
