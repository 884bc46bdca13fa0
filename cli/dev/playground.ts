import type { AgentOptions, BotOptions } from "../../lib/config/options.ts";
import { createInbox } from "../../lib/inbox/inbox.ts";
import type { Runtime } from "../../lib/runtime.ts";
import { mapAgents, startCopy } from "../../testing/kit/stand-ins.ts";
import { createPlayground } from "../../testing/playground/index.ts";
import { withDemoTools } from "../demo-tools.ts";

const usesDemoModel = (agent: AgentOptions = {}) => !(agent.model ?? process.env.MODEL?.trim());

/** Gives the make-believe tools to each agent that has no real model. */
export const withDemo = (options: BotOptions): BotOptions => ({
  ...options,
  agents: mapAgents(options, (agent) => (usesDemoModel(agent) ? withDemoTools(agent) : agent)),
});

/** Runs a second copy of the bot against fake platforms, so that the real one can serve Slack and Discord meanwhile. */
export async function startPlayground(runtime: Runtime) {
  const { options } = runtime.bot;
  const isDemo = usesDemoModel(Object.values(options.agents ?? {})[0]);
  const playground = await createPlayground({
    notice: isDemo ? "Demo model: set MODEL in .env for a real one." : undefined,
    isDemo,
  });
  const { bot, deliver, stop } = await startCopy(options, "playground", playground, runtime.services);
  playground.connect(deliver);
  return {
    app: playground.routes,
    runtime: { ...runtime, bot, inbox: createInbox(bot, runtime.health.doubt) },
    async stop(graceMs: number) {
      await stop(graceMs);
      playground.close();
    },
  };
}
