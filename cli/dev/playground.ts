import { Hono } from "hono";
import type { Bot, Services } from "../../lib/bot.ts";
import { adapterEntries } from "../../lib/config/entries.ts";
import type { AgentOptions, BotOptions } from "../../lib/config/options.ts";
import { RULE_LISTS } from "../../lib/config/policy.ts";
import { unmounted } from "../../lib/support/mount.ts";
import { mapAgents, startCopy } from "../../testing/kit/stand-ins.ts";
import { createPlayground, type Playground } from "../../testing/playground/index.ts";
import { withDemoTools } from "../demo-tools.ts";

const CONSOLE_PATHS = ["console", "api/admin", "threadline"].map((path) => `/playground/${path}/*`);

const usesDemoModel = (agent: AgentOptions = {}) => !(agent.model ?? process.env.MODEL?.trim());

/** Gives the make-believe tools to each agent that has no real model. */
export const withDemo = (options: BotOptions): BotOptions => ({
  ...options,
  agents: mapAgents(options, (agent) => (usesDemoModel(agent) ? withDemoTools(agent) : agent)),
});

/** Allow lists name real people and places, and so would shut out all of the playground's. */
function withoutAllowLists(options: BotOptions, services: Services): [BotOptions, Services] {
  const { allow, ...access } = options.access ?? {};
  const { environment } = services;
  const lists = RULE_LISTS.map((list) => `ALLOW_${list.toUpperCase()}`);
  const env = Object.fromEntries(Object.entries(environment.env).filter(([name]) => !lists.includes(name)));
  return [
    { ...options, access },
    { ...services, environment: { ...environment, env } },
  ];
}

/** So do `approvers` and `autoRespond`. Where they are set, the playground's own person and place join them. */
function withOwnIds(options: BotOptions, { ids }: Playground): BotOptions {
  const adapters = adapterEntries(options).map(([name, entry]) => {
    const own = Object.entries(ids).find(([platform]) => platform === entry.adapter.platform.toLowerCase())?.[1];
    const { approvers, autoRespond } = entry;
    const added = own && {
      ...(approvers?.length && { approvers: [...approvers, own.you] }),
      ...(autoRespond?.length && { autoRespond: [...autoRespond, own.answered] }),
    };
    return [name, { ...entry, ...added }];
  });
  return { ...options, channels: { ...options.channels, adapters: Object.fromEntries(adapters) } };
}

/** Runs a second copy of the bot against fake platforms, so that the real one can serve Slack and Discord meanwhile. */
export async function startPlayground(bot: Bot, origin: () => string) {
  const [options, services] = withoutAllowLists(bot.options, bot);
  const isDemo = usesDemoModel(Object.values(options.agents ?? {})[0]);
  const playground = await createPlayground({
    notice: isDemo ? "Demo model: set MODEL in .env for a real one." : undefined,
    isDemo,
  });
  const jobAddress = (token: string) => `${bot.environment.PUBLIC_URL ?? origin()}/playground/api/jobs/${token}`;
  const {
    bot: copy,
    app,
    deliver,
    fire,
    stop,
  } = await startCopy(withOwnIds(options, playground), "playground", playground, { ...services, jobAddress });
  playground.connect(deliver);
  return {
    app: new Hono()
      // Its address is its secret, so it may come from elsewhere, unlike the requests below.
      .all("/playground/api/jobs/*", (c) => app.fetch(new Request(c.req.url.replace("/playground/", "/"), c.req.raw)))
      .route("/", playground.routes)
      // The copy's turns, ratings and settings are its own, so the bot's console has none of them.
      .on("ALL", CONSOLE_PATHS, (c) => app.fetch(unmounted(c.req.raw, "/playground"), c.env))
      .all("/playground/api/triggers/:name", (c) => fire(c.req.param("name"), c.req.raw)),
    bot: copy,
    async stop(graceMs: number) {
      await stop(graceMs);
      playground.close();
    },
  };
}
