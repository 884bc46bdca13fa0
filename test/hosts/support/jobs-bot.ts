// A bot with a tool that makes a job, and a trigger.
import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import * as z from "zod";

const build = {
  inputSchema: z.object({ service: z.string() }),
  async execute({ service }, { context }) {
    const job = await context.job({ timeoutMs: Number(new URL(service).searchParams.get("ms")) });
    await fetch(service, { method: "POST", body: job.url });
    return job;
  },
};

const pager = {
  secret: "the-secret-of-the-pager",
  adapter: "slack",
  channelId: "C0ALERTS",
  prompt: "Rebuild",
  tools: ["build"],
};

export default defineBot({
  agents: { helper: { tools: { build } } },
  triggers: { pager },
  channels: { adapters: { slack: slack(), discord: discord(), web: web() } },
});
