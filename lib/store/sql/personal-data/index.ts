import { ERASE_FUNCTIONS } from "./erase.ts";
import { EXPORT_FUNCTIONS } from "./export.ts";
import { pruneStep } from "./prune.ts";
import { REDACT_FUNCTIONS } from "./redact.ts";
import { REMOVE_FUNCTIONS } from "./remove.ts";

export const PERSONAL_DATA_FUNCTIONS = [
  ...REMOVE_FUNCTIONS,
  ...REDACT_FUNCTIONS,
  ...ERASE_FUNCTIONS,
  ...EXPORT_FUNCTIONS,
  pruneStep,
];
