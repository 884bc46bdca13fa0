import * as z from "zod";

export const readInput = z.object({
  what: z.string().default("thread").describe('"thread", "channel", #name or a link'),
  since: z.string().optional().describe('"monday", "3h" or a date'),
  until: z.string().optional(),
  cursor: z.string().optional(),
});

export type ReadInput = z.infer<typeof readInput>;
