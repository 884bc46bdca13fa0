import * as z from "zod";
import type { Env } from "../contract/host.ts";
import { flag } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";

/** Its usual spelling, if this runtime knows the zone. */
export function knownZone(timeZone: string): string | undefined {
  try {
    return new Intl.DateTimeFormat("en", { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export const zoneName = z.string().max(64).refine(knownZone, "must be an IANA time zone, such as Europe/Berlin");

export interface ScheduleOptions {
  schedules?: {
    /** Whether the agent has the `schedule` tool. Default: `SCHEDULE_TOOL`, or else whether it has the memory tools. */
    tool?: boolean;
    /** For someone whose own zone is not known. Default: `TIME_ZONE`, or else they are asked. */
    timeZone?: string;
    /** Default: 10. */
    maxPerPerson?: number;
    /** The shortest time between two occurrences of a person's schedule. Default: 15. */
    minIntervalMinutes?: number;
  };
}

export const scheduleShape = {
  schedules: z
    .strictObject({
      tool: z.boolean().optional(),
      timeZone: zoneName.optional(),
      maxPerPerson: z.int().min(1).max(100).optional(),
      minIntervalMinutes: z.int().min(1).max(1440).optional(),
    })
    .optional(),
};

const variables = z.object({ SCHEDULE_TOOL: flag.optional(), TIME_ZONE: zoneName.optional() });

export type ScheduleSettings = ReturnType<typeof readScheduleSettings>;

export function readScheduleSettings({ schedules = {} }: ScheduleOptions, env: Env, hasMemoryTools: boolean) {
  const { SCHEDULE_TOOL = hasMemoryTools, TIME_ZONE } = parseConfig(variables, env);
  const { tool = SCHEDULE_TOOL, timeZone = TIME_ZONE, maxPerPerson = 10, minIntervalMinutes = 15 } = schedules;
  return { hasTool: tool, timeZone, maxPerPerson, minIntervalMinutes };
}
