import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { mount } from "hono/mount";
import type { BotOptions } from "../../lib/config/options.ts";
import { serveAsProgram } from "../../lib/hosts/node/serve.ts";
import { openLocalApi } from "../operator/local-api.ts";
import type { Addresses } from "./addresses.ts";
import { startPlayground, withDemo } from "./playground.ts";
import { recordDevServer } from "./record.ts";

function originOf(host = "127.0.0.1", port: number): string {
  const reachable = ["0.0.0.0", "::"].includes(host) ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${port}`;
}

/** Serves the bot with the playground beside it, and a way in for the other commands that needs no ADMIN_TOKEN. */
export async function serveForDevelopment(options: BotOptions, writeLog?: (line: string) => void) {
  const token = randomBytes(24).toString("hex");
  const { bot, port, stop } = await serveAsProgram(options?.channels ? withDemo(options) : options, {
    writeLog,
    async beside(bot) {
      const playground = await startPlayground(bot, () => url);
      const [ofBot, ofPlayground] = [openLocalApi(bot, token), openLocalApi(playground.bot, token)];
      return {
        app: new Hono()
          .route("/", playground.app)
          .all("/dev/bot/*", mount(ofBot.fetch))
          .all("/dev/playground/*", mount(ofPlayground.fetch)),
        stop: async (graceMs) =>
          void (await Promise.all([playground, ofBot, ofPlayground].map((it) => it.stop(graceMs)))),
      };
    },
  });
  const { environment } = bot;
  const url: string = originOf(environment.HOST, port);
  recordDevServer(environment, { url, token });
  const home = [...bot.platforms.values()].map(({ adapter }) => adapter.routes?.home).find(Boolean);
  const addresses: Addresses = {
    url,
    playground: `${url}/playground`,
    chat: home && url + home,
    console: environment.ADMIN_TOKEN && `${url}/console`,
  };
  return { addresses, stop };
}
