import { tool } from "ai";
import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import * as z from "zod";

const inputSchema = z.object({ order: z.string(), chars: z.number().default(0) });

const tools = {
  look_up: tool({
    description: "Shows an order",
    inputSchema,
    execute: ({ order, chars }) => `Order ${order} has shipped.`.padEnd(chars, " It went by road."),
  }),
  refund: tool({
    description: "Pays an order back",
    inputSchema,
    needsApproval: true,
    execute: ({ order }) => `Order ${order} is refunded.`,
  }),
};

/** The repository's own bot, with two tools and room for long runs. */
export default defineBot({
  agents: { helper: { tools, maxSteps: 250 } },
  channels: { adapters: { slack: slack(), discord: discord(), web: web() } },
});
