import { ACCEPT_FUNCTIONS } from "./accept.ts";
import { AMEND_FUNCTIONS } from "./amend.ts";
import { claimAgain, claimNext, describeClaim, passingClick, pastResults, takeOver } from "./claim.ts";
import { CORRECTION_FUNCTIONS } from "./corrections.ts";
import { EARLY_EVENT_FUNCTIONS } from "./early-events.ts";
import { finish, save } from "./finish.ts";
import { COPY_FUNCTIONS } from "./forget/copies.ts";
import { WORD_FUNCTIONS } from "./forget/words.ts";
import { guarded } from "./guard.ts";
import { JOB_FUNCTIONS } from "./jobs.ts";
import { fields } from "./json.ts";
import { PERSONAL_DATA_FUNCTIONS } from "./personal-data/index.ts";
import { POLICY_FUNCTIONS } from "./policy.ts";
import { PROMPT_FUNCTIONS } from "./prompts.ts";
import { markDealtWith } from "./redo.ts";
import { closeRun, noteDecision } from "./requests.ts";
import { SCHEDULE_FUNCTIONS } from "./schedules.ts";
import { SETTINGS_FUNCTIONS } from "./settings.ts";
import { TALLY_FUNCTIONS } from "./tally.ts";
import { WEB_FUNCTIONS } from "./web.ts";
import { WEB_CHANGE_FUNCTIONS } from "./web-changes.ts";
import { WEB_LIST_FUNCTIONS } from "./web-lists.ts";
import { WEB_PEOPLE_FUNCTIONS } from "./web-people.ts";

/** Each state change is one call to one of these, which is one round trip and one transaction on every driver. */
export const FUNCTIONS = [
  guarded,
  ...SETTINGS_FUNCTIONS,
  pastResults,
  describeClaim,
  passingClick,
  claimNext,
  claimAgain,
  takeOver,
  ...ACCEPT_FUNCTIONS,
  ...CORRECTION_FUNCTIONS,
  save,
  noteDecision,
  closeRun,
  markDealtWith,
  finish,
  ...POLICY_FUNCTIONS,
  ...SCHEDULE_FUNCTIONS,
  ...JOB_FUNCTIONS,
  ...PERSONAL_DATA_FUNCTIONS,
  ...WORD_FUNCTIONS,
  ...COPY_FUNCTIONS,
  ...AMEND_FUNCTIONS,
  ...EARLY_EVENT_FUNCTIONS,
  ...TALLY_FUNCTIONS,
  ...PROMPT_FUNCTIONS,
  ...WEB_LIST_FUNCTIONS,
  ...WEB_FUNCTIONS,
  ...WEB_CHANGE_FUNCTIONS,
  ...WEB_PEOPLE_FUNCTIONS,
].map((each) => (typeof each === "string" ? each : each(fields("input") as never)));
