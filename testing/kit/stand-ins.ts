import { discord } from "../../adapters/discord/index.ts";
import { slack } from "../../adapters/slack/index.ts";
import { type Services, startBot } from "../../lib/bot.ts";
import { adapterEntries, agentEntries } from "../../lib/config/entries.ts";
import type { AgentOptions, BotOptions } from "../../lib/config/options.ts";
import type { AdapterFactory } from "../../lib/contract/adapter.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import { startInstance } from "../../lib/hosts/node/instance.ts";
import { serveTrigger } from "../../lib/http/outside.ts";
import type { FakePlatforms } from "./fakes.ts";

/** The configured name and options for a platform, around an adapter that holds none of the real credentials. */
function standIn(bot: BotOptions, adapter: AdapterFactory) {
  const platform = adapter.platform.toLowerCase();
  const [name = platform, configured] =
    adapterEntries(bot).find(([, entry]) => entry.adapter.platform.toLowerCase() === platform) ?? [];
  return { name, isConfigured: Boolean(configured), options: { ...configured, adapter } };
}

/** Changes each agent, or the default one of a configuration that names none. */
export function mapAgents(bot: BotOptions, change: (agent: AgentOptions, key: string) => AgentOptions) {
  return Object.fromEntries(agentEntries(bot).map(([key, agent]) => [key, change(agent, key)]));
}

/** Runs a copy of a bot whose only adapters talk to the fakes. `label` keeps its data apart from the original's. */
export async function startCopy(options: BotOptions, label: string, fakes: FakePlatforms, services: Services) {
  const standIns = { slack: standIn(options, slack()), discord: standIn(options, discord()) };
  const adapters = Object.fromEntries(Object.values(standIns).map((each) => [each.name, each.options]));
  const fetch: Fetch = (input, init) =>
    fakes.handles(input instanceof Request ? input.url : String(input))
      ? fakes.platformFetch(new Request(input, init))
      : services.fetch(input, init);
  const { environment } = services;
  const platformOf = (adapter: string) =>
    (["slack", "discord"] as const).find((each) => standIns[each].name === adapter);
  // The configured channel is a real one, which the fakes do not have.
  const triggers = Object.entries(options.triggers ?? {}).map(([name, trigger]) => {
    const platform = platformOf(trigger.adapter);
    return [name, platform ? { ...trigger, workspaceId: undefined, channelId: fakes.channelIds[platform] } : trigger];
  });
  const bot = await startBot(
    {
      ...options,
      triggers: Object.fromEntries(triggers),
      id: `${options.id ?? "threadline"}.${label}`,
      channels: { ...options.channels, adapters },
    },
    { ...services, fetch, environment: { ...environment, env: { ...environment.env, ...fakes.env } } },
  );
  const { app, host, stop } = await startInstance(bot);

  /** A fake addresses its webhooks to its platform's name, which need not be the adapter's. */
  async function deliver(webhook: Request): Promise<Response> {
    const { name } = webhook.url.endsWith("/slack") ? standIns.slack : standIns.discord;
    const { method, headers } = webhook;
    const url = new URL(encodeURIComponent(name), webhook.url);
    return app.fetch(new Request(url, { method, headers, body: await webhook.text() }));
  }

  /** As if the request had the trigger's secret or signature. */
  const fire = (name: string, request: Request) => serveTrigger(bot, host, name, request, true);

  return { bot, app, host, standIns, platformOf, deliver, fire, stop };
}
