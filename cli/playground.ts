import type { Services } from "../lib/config/bot.ts";
import type { AgentOptions, BotOptions } from "../lib/config/options.ts";
import { mapAgents, startCopy } from "../testing/kit/stand-ins.ts";
import { createPlayground } from "../testing/playground/index.ts";
import { withDemoTools } from "./demo-tools.ts";

/** Runs a second copy of the bot against fake platforms, so that the real one can serve Slack and Discord meanwhile. */
export async function startPlayground(options: BotOptions, services: Services) {
  const usesDemoModel = (agent: AgentOptions = {}) => !(agent.model ?? services.environment.MODEL);
  const agents = mapAgents(options, (agent) => (usesDemoModel(agent) ? withDemoTools(agent) : agent));
  const isDemo = usesDemoModel(Object.values(agents)[0]);
  const playground = await createPlayground({
    notice: isDemo ? "Demo model: set MODEL in .env for a real one." : undefined,
    isDemo,
  });
  const copy = await startCopy({ ...options, agents }, "playground", playground, services);
  playground.connect(copy.deliver);
  return {
    app: playground.routes,
    async stop(graceMs: number) {
      await copy.stop(graceMs);
      playground.close();
    },
  };
}
