// An on-call bot for Slack. An alert opens a thread, in which the bot looks for the cause. It can roll a service back
// once someone on call approves, and reports when that has finished.
import { tool } from "ai";
import { defineBot, type ToolContext } from "threadline";
import { slack } from "threadline/slack";
import * as z from "zod";
import { deploys } from "./deploys.ts";

// The made-up ids are for the playground and the tests.
export const ON_CALL = process.env.ON_CALL_GROUP_ID ?? "S0ONCALL";
const CHANNEL = process.env.INCIDENT_CHANNEL_ID ?? "C0INCIDENTS";

const inputSchema = z.object({ service: z.string(), environment: z.enum(["staging", "production"]) });

const tools = {
  status: tool({
    description: "Gives a service's version, last deploy and error rate.",
    inputSchema,
    metadata: { readOnly: true },
    execute: (target) => deploys.status(target),
  }),
  roll_back: tool({
    title: "Roll back",
    description: "Rolls a service back to its previous version, and returns how that went.",
    inputSchema,
    needsApproval: true,
    async execute(target, { context }) {
      const title = `the rollback of ${target.service} in ${target.environment}`;
      const job = await (context as ToolContext).job({ timeoutMs: 30 * 60_000, title });
      await deploys.rollBack(target, job.url);
      return job;
    },
  }),
};

export default defineBot({
  id: "on-call",
  agents: {
    responder: {
      name: "Responder",
      instructions: `You help the engineers on call. For an alert, check the service's status and search the runbooks.
Say what is wrong, what the evidence is and what you propose. Roll back only where a runbook says so.
Hand off when you find no cause. Say nothing while people talk among themselves.`,
      tools,
    },
  },
  triggers: {
    pager: {
      secret: process.env.PAGER_SECRET,
      adapter: "slack",
      channelId: CHANNEL,
      prompt: "Investigate.",
      title: ({ json }) => `Alert: ${json?.summary ?? "no summary"}`,
      // A pager sends an alert again until someone acknowledges it.
      idempotencyKey: ({ json }) => json?.id,
    },
  },
  channels: {
    adapters: {
      slack: { adapter: slack(), approvers: [ON_CALL], handOff: { role: ON_CALL }, sharedChannels: "public" },
    },
  },
});
