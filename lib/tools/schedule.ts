import type { Tool } from "ai";
import * as z from "zod";
import type { ToolContext } from "../config/options.ts";
import { turnOf } from "../turn/scope.ts";
import { ScheduleRefusal } from "../contract/schedules.ts";

const input = z.object({
  action: z.enum(["remind", "task", "list", "cancel"]),
  when: z.string().max(100).optional().describe('"in 20m", "tomorrow 09:00", "fri 17:30", "2030-01-31 09:00" or cron'),
  text: z.string().trim().max(2000).optional(),
  timeZone: z.string().max(64).optional().describe("IANA. Omit for their own; ask if that is unknown"),
  id: z.number().optional(),
});

export type ScheduleToolInput = z.infer<typeof input>;

export const scheduleTool: Tool = {
  title: "Schedule",
  description: "The speaker's schedules here, once or repeating. remind posts text as it is; task has you do text.",
  inputSchema: input,
  // It has the same effect when it runs twice.
  metadata: { readOnly: true },
  async execute(given: ScheduleToolInput, { context }) {
    const { cancelSchedules, listSchedules, makeSchedule } = await import("../schedules/personal.ts");
    const turn = turnOf(context);
    const { action, id } = given;
    if (action === "list") return listSchedules(turn);
    if (action === "cancel") return Number.isSafeInteger(id) ? cancelSchedules(turn, id) : "Give its id, from list.";
    return makeSchedule(turn, given, (context as ToolContext).idempotencyKey).catch((error: unknown) => {
      if (error instanceof ScheduleRefusal) return `Not scheduled. ${error.message}`;
      throw error;
    });
  },
};
