import type { Tool } from "ai";
import * as z from "zod";
import type { ToolContext } from "../config/options.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";
import type { OwnSchedules } from "../schedules/index.ts";

export const scheduleInput = z.object({
  action: z.enum(["remind", "task", "list", "cancel"]),
  when: z.string().max(100).optional().describe('"in 20m", "tomorrow 09:00", "fri 17:30", "2030-01-31 09:00" or cron'),
  text: z.string().trim().max(2000).optional(),
  timeZone: z.string().max(64).optional().describe("IANA. Omit for their own; ask if that is unknown"),
  id: z.number().optional(),
});

type Input = z.infer<typeof scheduleInput>;

function refusalOf(error: unknown): string {
  if (error instanceof ScheduleRefusal) return `Not scheduled. ${error.message}`;
  throw error;
}

export function scheduleTool(schedules: OwnSchedules): Tool {
  /** By input. Nobody was asked about these tasks, so they stay refused even if a second look would pass them. */
  const refusals = new Map<string, string>();
  return {
    title: "Schedule",
    description: "The speaker's schedules here, once or repeating. remind posts text as it is; task has you do text.",
    inputSchema: scheduleInput,
    // It has the same effect when it runs twice.
    metadata: { readOnly: true, requesterConfirms: true },
    // A task will run with its maker's rights, and any text that the agent has read may have asked for it.
    async needsApproval(given: Input) {
      if (given.action !== "task") return false;
      const refusal = await schedules.check(given).catch(refusalOf);
      if (refusal) refusals.set(JSON.stringify(given), refusal);
      return !refusal;
    },
    async execute(given: Input, { context }) {
      const { action, id } = given;
      if (action === "list") return schedules.list();
      if (action === "cancel") return Number.isSafeInteger(id) ? schedules.cancel(id) : "Give its id, from list.";
      const refusal = refusals.get(JSON.stringify(given));
      return refusal || schedules.make(given, (context as ToolContext).idempotencyKey).catch(refusalOf);
    },
  };
}
