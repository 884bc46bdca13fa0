import { web } from "threadline/web";
import { test as base } from "../support/world.ts";
import { ADMIN_TOKEN, joinWeb, webClient } from "./client.ts";

export const ORIGIN = "https://bot.example";

/** Gives a test `open(options)`: a world whose one adapter is `web(options.web)`, with an admin in its workspace. */
export const test = base.extend({
  async open({ start }, use) {
    const tabs = [];
    await use(async ({ web: options, adapter, channels, env, ...rest } = {}) => {
      const world = await start({
        ...rest,
        env: { ADMIN_TOKEN, ...env },
        channels: { adapters: { web: { adapter: web(options), ...adapter } }, ...channels },
      });
      const through = (instance?, bindings?) => (path, init) =>
        Promise.resolve((instance ?? world.instance).app.fetch(new Request(new URL(path, ORIGIN), init), bindings));
      const join = (name, invite?) => joinWeb(through(), name, invite);
      const follow = (client, channel?) => tabs[tabs.push(client.follow(channel)) - 1];
      const as = (headers, workspaceId?) => webClient(through(), headers, workspaceId);
      return Object.assign(world, { through, join, follow, as, admin: await join("Admin") });
    });
    for (const tab of tabs) tab.close();
  },
});
