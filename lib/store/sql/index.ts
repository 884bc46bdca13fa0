/** A build sets it to what `functionSchema` gives, which spares each start from writing and hashing all the SQL. */
declare const THREADLINE_FUNCTION_SCHEMA: string | undefined;

export const FUNCTION_SCHEMA_PREFIX = "threadline_fn_";

/**
 * The functions live in a schema named after their text. A deploy therefore installs its own beside those
 * of the release that is still running, and their presence shows that the database was migrated for this build.
 */
export async function functionSchema(): Promise<string> {
  if (typeof THREADLINE_FUNCTION_SCHEMA === "string") return THREADLINE_FUNCTION_SCHEMA;
  const { FUNCTIONS } = await import("./functions.ts");
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(FUNCTIONS.join()));
  return FUNCTION_SCHEMA_PREFIX + new DataView(digest).getBigUint64(0).toString(36);
}

/** For a bundler's `define`. */
export const builtSchema = async () => ({ THREADLINE_FUNCTION_SCHEMA: JSON.stringify(await functionSchema()) });
