/** A build sets it to what `functionSchema` gives, which spares each start from writing and hashing all the SQL. */
declare const THREADLINE_FUNCTION_SCHEMA: string | undefined;

export const FUNCTION_SCHEMA_PREFIX = "threadline_fn_";

/**
 * The functions live in a schema named after their text. A deploy therefore installs its own beside those
 * of the release that is still running, and their presence shows that the database was migrated for this build.
 */
export const functionSchema = async (): Promise<string> =>
  typeof THREADLINE_FUNCTION_SCHEMA === "string" ? THREADLINE_FUNCTION_SCHEMA : nameOf(await import("./functions.ts"));

async function nameOf({ FUNCTIONS }: { FUNCTIONS: string[] }): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(FUNCTIONS.join()));
  return FUNCTION_SCHEMA_PREFIX + new DataView(digest).getBigUint64(0).toString(36);
}

/** For a bundler's `define`. */
export const builtSchema = async () => ({ THREADLINE_FUNCTION_SCHEMA: JSON.stringify(await functionSchema()) });
