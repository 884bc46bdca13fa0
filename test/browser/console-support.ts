import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { calls, callThenReport, openCards, recorded } from "../support/tools.ts";
import { ADMIN_TOKEN } from "../web/client.ts";
import { test as base } from "./web.ts";

/** Gives a test `operate(env)`: a bot on Slack, Discord and the web, whose `open(path)` is a signed-in console. */
export const test = base.extend({
  async operate({ site }, use) {
    await use(async (env = {}) => {
      const refund = recorded({ needsApproval: true });
      const note = recorded({}, () => "noted");
      const world = await site({
        env: { MODEL_PRICES: "fake=3/15", ...env },
        agent: { name: "Threadline", tools: { refund: refund.tool, note: note.tool } },
        channels: { adapters: { slack: slack(), discord: { adapter: discord(), gateway: false }, web: web() } },
      });
      const before = (page) =>
        page.addInitScript((token) => sessionStorage.setItem("threadline.admin-token", token), ADMIN_TOKEN);
      return Object.assign(world, {
        notes: note.runs,
        open: (path, profile = {}) => world.visit(`/console${path}`, { as: null, before, ...profile }),
        /** Leaves one approval open for each order but the first, which is approved. */
        async askForRefunds(sent, ...orders) {
          world.model.script = callThenReport(calls("refund", ...orders.map((order) => ({ order }))));
          await world.ask(sent);
          await world.ask(world.slack.click(openCards(world.slack, sent)[0], "Approve"));
          world.model.script = {};
        },
        async fail(sent) {
          world.model.script = { status: 401 };
          await world.ask(sent);
          world.model.script = {};
        },
      });
    });
  },
});

export const rowsOf = (page) => page.locator("tbody tr");
export const goTo = (page, name) =>
  page.getByRole("navigation", { name: "Console" }).getByRole("link", { name }).click();
export const press = (scope, name) => scope.getByRole("button", { name, exact: true }).click();
