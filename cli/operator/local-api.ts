import type { Bot } from "../../lib/bot.ts";
import type { Host } from "../../lib/contract/host.ts";
import { createBackground } from "../../lib/hosts/background.ts";
import { askCronToSweep } from "../../lib/hosts/cron.ts";
import { createApp } from "../../lib/http/app.ts";

/**
 * The operator's API in this process, behind a token of its own. It runs the work that its requests start and no
 * other: open turns and sockets stay with the instances that serve the bot.
 */
export function openLocalApi(bot: Bot, token: string) {
  const { signal, waitUntil, drained, stop } = createBackground(bot.log);
  const host: Host = { signal, waitUntil, wakeIn: async (ms) => void (await askCronToSweep(bot, Date.now() + ms)) };
  const environment = { ...bot.environment, ADMIN_TOKEN: token };
  const admitting = { ...bot, environment };
  const app = createApp(bot.options, { bot: () => admitting, host: () => host });
  const fetch = async (request: Request): Promise<Response> =>
    new URL(request.url).pathname.startsWith("/api/admin/") ? app.fetch(request) : new Response(null, { status: 404 });
  return { fetch, drained, stop };
}
