import type { Tool, ToolSet } from "ai";
import * as z from "zod";
import type { AgentOptions, ToolContext } from "../lib/config/options.ts";
import { DEMO_TOOLS } from "../lib/model/demo.ts";
import { sleep } from "../lib/support/time.ts";

/** Long enough to watch its progress. */
const LOOK_UP_MS = 2500;
const REFUND_MS = 800;
const ENGRAVE_MS = 5000;

const inputSchema = z.object({ order: z.string() });

const orderTool = (title: string, run: (order: string, context: ToolContext) => Promise<unknown>): Tool => ({
  title,
  inputSchema,
  execute: ({ order }: z.infer<typeof inputSchema>, { context }) => run(order, context as ToolContext),
});

/** None of them touches anything outside the conversation. */
const TOOLS: ToolSet = {
  [DEMO_TOOLS.lookUp]: {
    ...orderTool("Look up order", async (order) => {
      await sleep(LOOK_UP_MS);
      return `Order ${order} is one desk lamp for $49. It is packed and ready to go.`;
    }),
    metadata: { readOnly: true },
  },
  [DEMO_TOOLS.refund]: {
    ...orderTool("Refund order", async (order) => {
      await sleep(REFUND_MS);
      return `Order ${order} is refunded: $49 is on its way back.`;
    }),
    needsApproval: true,
  },
  [DEMO_TOOLS.export]: orderTool("Export order", async (order, { attach, thread }) => {
    await attach({
      name: `order-${order}.csv`,
      mimeType: "text/csv",
      data: `order,item,price\n${order},Desk lamp,49\n`,
    });
    // A command leaves no message to react to.
    await thread.react("white_check_mark").catch(() => {});
    return `Order ${order} is in the file above.`;
  }),
  [DEMO_TOOLS.engrave]: orderTool("Engrave order", async (order, context) => {
    const job = await context.job({ timeoutMs: 120_000, title: `the engraving of order ${order}` });
    // Stands in for a workshop that reports when it is done.
    const report = () => fetch(job.url, { method: "POST", body: `Order ${order} is engraved.` }).catch(() => {});
    setTimeout(report, ENGRAVE_MS).unref();
    return job;
  }),
  [DEMO_TOOLS.whisper]: orderTool("Send tracking code", async (order, { thread }) => {
    await thread.whisper(`The tracking code of order ${order} is DEMO-${order}.`);
    return "The tracking code went to you alone.";
  }),
};

export const withDemoTools = ({ tools, ...agent }: AgentOptions): AgentOptions => ({
  ...agent,
  tools: async (ctx) => ({ ...(typeof tools === "function" ? await tools(ctx) : tools), ...TOOLS }),
});
