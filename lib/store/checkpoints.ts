import { type SQL, sql } from "drizzle-orm";
import type { Spend } from "./budgets.ts";
import type { SavedTimeline } from "./timeline.ts";

/** As much of a run as SQL reads. */
export interface StoredRun {
  id: string;
  agent: string;
  asked: { text: string };
  paused?: { prompt: unknown[] };
}

export type StoredPost = { shownIds?: string[] };

/** As much of a checkpoint as SQL reads. */
export interface StoredCheckpoint {
  revision: number;
  run?: StoredRun;
  /** The policy's account of the turn. */
  spend?: Spend | undefined;
  outcome?: object;
  context?: object[] | undefined;
  delivery?: { posts: StoredPost[] };
  timeline?: SavedTimeline;
}

/**
 * A checkpoint's long lists are stored an item a row, so that a run writes each step once and not with every later one.
 * A row's path, such as `run.steps.3`, says where it belongs. Web chat's patches would not do: Postgres writes a
 * patched value anew, whole, and a patch needs to know what is stored, which a write that timed out leaves open.
 */
export interface PartChanges {
  /** The JSON of each part by its path, or null for one that is gone. */
  changed: Record<string, string | null>;
  /** Every other part is gone too. */
  isAll: boolean;
}

/** SQL for the checkpoint of a row of `turns` and its parts, each after the one that holds it. For `joinParts`. */
export const checkpointWithParts = (turn: string): string => `
  case when ${turn}.checkpoint is not null then ${turn}.checkpoint || jsonb_build_object('parts', (
    select jsonb_agg(jsonb_build_array(p.path, p.value) order by length(p.path))
    from threadline.checkpoint_parts p where p.turn_id = ${turn}.id)) end`;

type Node = { [key: string]: Node };

export function joinParts<Whole>(stored: unknown): Whole | null {
  if (!stored) return null;
  const { parts, ...whole } = stored as { parts: [string, Node][] | null };
  for (const [path, value] of parts ?? []) {
    const keys = path.split(".");
    const index = keys.pop() as string;
    keys.reduce((node, key) => node[key] as Node, whole as Node)[index] = value;
  }
  return whole as Whole;
}

/** The checkpoint of the row of `turns` in a query. */
export const wholeCheckpoint = <Whole>(): SQL<Whole | null> =>
  sql`${sql.raw(checkpointWithParts("turns"))}`.mapWith(joinParts<Whole>);

/** Knows which parts are stored for certain. A write that failed may have landed, or may yet. */
export class StoredParts {
  /** Undefined where a write's fate is unknown. */
  #known: Map<string, string | undefined> | undefined;
  #latest: Map<string, string> | undefined;

  /** What must be written so that exactly `parts` are stored, and what to call once it is. */
  changesFor(parts: Map<string, string>): [PartChanges, onStored: () => void] {
    const known = this.#known;
    const changed: PartChanges["changed"] = {};
    for (const path of known?.keys() ?? []) if (!parts.has(path)) changed[path] = null;
    for (const [path, json] of parts) if (known?.get(path) !== json) changed[path] = json;
    for (const path in changed) known?.set(path, undefined);
    this.#latest = parts;
    const onStored = () => {
      if (this.#latest === parts) this.#known = new Map(parts);
    };
    return [{ changed, isAll: !known }, onStored];
  }
}
