import { accept } from "./accept.ts";
import { amend, mentionKey, settleAmendments } from "./amend.ts";
import { claimAgain, claimNext, describeClaim, pastResults, takeOver } from "./claim.ts";
import { finish, save } from "./finish.ts";
import { fields } from "./json.ts";
import { PERSONAL_DATA_FUNCTIONS } from "./personal-data/index.ts";
import { POLICY_FUNCTIONS } from "./policy.ts";
import { closeRun } from "./requests.ts";
import { SCHEDULE_FUNCTIONS } from "./schedules.ts";
import { TALLY_FUNCTIONS } from "./tally.ts";
import { WEB_FUNCTIONS } from "./web.ts";

/** Each state change is one call to one of these, which is one round trip and one transaction on every driver. */
export const FUNCTIONS = [
  pastResults,
  describeClaim,
  claimNext,
  claimAgain,
  takeOver,
  amend,
  mentionKey,
  settleAmendments,
  accept,
  save,
  closeRun,
  finish,
  ...POLICY_FUNCTIONS,
  ...SCHEDULE_FUNCTIONS,
  ...PERSONAL_DATA_FUNCTIONS,
  ...TALLY_FUNCTIONS,
  ...WEB_FUNCTIONS,
].map((each) => (typeof each === "string" ? each : each(fields("input") as never)));

export const FUNCTION_SCHEMA_PREFIX = "threadline_fn_";

/**
 * The functions live in a schema named after their text. A deploy therefore installs its own beside those
 * of the release that is still running, and their presence shows that the database was migrated for this build.
 */
export async function functionSchema(): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(FUNCTIONS.join()));
  return FUNCTION_SCHEMA_PREFIX + new DataView(digest).getBigUint64(0).toString(36);
}
