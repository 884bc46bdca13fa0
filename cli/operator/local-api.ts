import type { Host } from "../../lib/contract/host.ts";
import { createBackground } from "../../lib/hosts/background.ts";
import { askCronToSweep } from "../../lib/hosts/cron.ts";
import { createApp } from "../../lib/http/app.ts";
import type { Runtime } from "../../lib/runtime.ts";

/**
 * The operator's API in this process, behind a token of its own. It runs the work that its requests start and no
 * other: open turns and sockets stay with the instances that serve the bot.
 */
export function openLocalApi(runtime: Runtime, token: string) {
  const { bot, services } = runtime;
  const { signal, waitUntil, drained, stop } = createBackground(bot.log);
  const host: Host = { signal, waitUntil, wakeIn: async (ms) => void (await askCronToSweep(bot, Date.now() + ms)) };
  const environment = { ...services.environment, ADMIN_TOKEN: token };
  const admitting = { ...runtime, services: { ...services, environment } };
  const app = createApp(bot.options, { runtime: () => admitting, host: () => host });
  const fetch = async (request: Request): Promise<Response> =>
    new URL(request.url).pathname.startsWith("/api/admin/") ? app.fetch(request) : new Response(null, { status: 404 });
  return { fetch, drained, stop };
}
