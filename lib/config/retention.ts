import * as z from "zod";
import type { Env } from "../contract/host.ts";
import { parseConfig } from "../support/parse.ts";

export interface RetentionOptions {
  /** In days. `false` keeps it for ever. */
  retention?: {
    /** Messages, answers, traces, facts and files. Default: `RETENTION_DAYS`, or `false`. */
    days?: number | false;
    /** The inputs and results of tool calls. Default: `TOOL_DETAIL_DAYS`, or 30. */
    toolDetailDays?: number | false;
    /** All data of a workspace that has uninstalled the bot. Default: `ERASE_AFTER_UNINSTALL_DAYS`, or 30. */
    afterUninstallDays?: number | false;
    /** The record of operators' actions. Default: `ADMIN_ACTION_DAYS`, or 365. */
    adminActionDays?: number | false;
  };
}

const MAX_DAYS = 36_500;
const error = (off: string) => `must be a whole number of days from 1 to ${MAX_DAYS}, or ${off}`;
const isDays = (value: unknown) => Number.isInteger(value) && Number(value) >= 1 && Number(value) <= MAX_DAYS;

const option = z.custom((value) => value === false || isDays(value), error("false")).optional();

export const retentionShape = {
  retention: z
    .strictObject({ days: option, toolDetailDays: option, afterUninstallDays: option, adminActionDays: option })
    .optional(),
};

const variable = z
  .string()
  .transform((text) => (/^(off|false)$/i.test(text) ? false : Number(text)))
  .refine((value) => value === false || isDays(value), error("off"))
  .optional();

const variables = z.object({
  RETENTION_DAYS: variable,
  TOOL_DETAIL_DAYS: variable,
  ERASE_AFTER_UNINSTALL_DAYS: variable,
  ADMIN_ACTION_DAYS: variable,
});

export type Retention = ReturnType<typeof readRetention>;

/** What is kept for ever has no number. */
export function readRetention({ retention }: RetentionOptions, env: Env) {
  const given = parseConfig(variables, env);
  return {
    retentionDays: (retention?.days ?? given.RETENTION_DAYS) || undefined,
    toolDetailDays: (retention?.toolDetailDays ?? given.TOOL_DETAIL_DAYS ?? 30) || undefined,
    afterUninstallDays: (retention?.afterUninstallDays ?? given.ERASE_AFTER_UNINSTALL_DAYS ?? 30) || undefined,
    adminActionDays: (retention?.adminActionDays ?? given.ADMIN_ACTION_DAYS ?? 365) || undefined,
  };
}
