import type { SWRResponse } from "swr";
import {
  type Choices,
  type Difference,
  differencesOf,
  type Entry,
  type Leaves,
  nested,
} from "../../../lib/store/setting-records.ts";
import { ApiError, request } from "../../chat/api.ts";
import { useAdmin, withQuery } from "../data.tsx";

export type Editable = Entry & { choices: Choices };

const pathOf = (target: string) => `settings/${target.split("/").map(encodeURIComponent).join("/")}`;

export const useSettings = (target: string | undefined): SWRResponse<Editable> =>
  useAdmin<Editable>(target && pathOf(target));

export const settingsLink = (target: string, workspace?: string | null) =>
  withQuery("/settings", { for: target, workspace: workspace ?? undefined });

export const isAboutSettings = (key: unknown) =>
  typeof key === "string" && /^\/api\/admin\/(settings|budgets)/.test(key);

export interface Saved {
  latest: Entry;
  /** What someone else has made of the same settings meanwhile. If there is any, nothing was saved. */
  clashes: Difference[];
  warning?: string | undefined;
}

/** Saves edits that were made to `base`. Others' changes to other settings are kept. */
export async function save(base: Entry, edits: Leaves, workspace?: string): Promise<Saved> {
  const path = `/api/admin/${pathOf(base.target)}`;
  try {
    const body = { ...nested(edits), version: base.version };
    const latest = await request<Entry & { warning?: string }>("PUT", withQuery(path, { workspace }), body);
    return { latest, clashes: [], warning: latest.warning };
  } catch (error) {
    if (!(error instanceof ApiError && error.status === 409)) throw error;
    const latest = await request<Entry>("GET", path);
    if (latest.version === base.version) throw error;
    const clashes = differencesOf(base.settings, latest.settings).filter(
      ({ name, after }) => name in edits && edits[name] !== after,
    );
    return clashes.length ? { latest, clashes } : save(latest, edits, workspace);
  }
}
