/** A step holds the locks of the lanes that it has changed, and a webhook may be waiting for one. */
export const STEP_DEADLINE = "clock_timestamp() + interval '300 milliseconds'";

/** Lets the planner read the index in order, and not sort the table. */
const MAX_ROWS = 50_000;

export interface Scan {
  table: string;
  /** The primary key's columns, with their types. */
  key: Record<string, "text" | "bigint">;
  /** Statements for the row `r`. */
  each: string;
  /** When to pause, beside `deadline`. */
  isFull?: string;
}

/**
 * Statements that walk a table from `cursor` until `deadline`, and leave in `cursor` where to go on, or null at the
 * end. No index by person exists, as each would slow every turn down. The caller declares `r record` and `seen int`.
 */
export function scan({ table, key, each, isFull = "false" }: Scan): string {
  const columns = Object.keys(key);
  const after = Object.values(key).map(
    (type, at) => `coalesce(cursor->>${at}, '${type === "text" ? "" : 0}')::${type}`,
  );
  return `
  seen := 0;
  for r in select * from threadline.${table} where (${columns}) > (${after}) order by ${columns} limit ${MAX_ROWS} loop
    ${each}
    seen := seen + 1;
    if seen = ${MAX_ROWS} or clock_timestamp() > deadline or ${isFull} then
      cursor := jsonb_build_array(${columns.map((column) => `r.${column}`)});
      seen := -1;
      exit;
    end if;
  end loop;
  if seen >= 0 then cursor := null; end if;`;
}

/** The ids of a run's calls and artifacts begin with its own, so the primary key finds them. */
export const ofRun = (run: string) => `id > ${run} and id < ${run} || 'z' and starts_with(id, ${run})`;

/** Whether an id is in the adapter of the person or workspace. */
export const inScope = (column: string) => `starts_with(${column}, in_scope)`;
