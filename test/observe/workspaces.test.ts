import { expect } from "vitest";
import { test } from "../support/world.ts";
import { distributed } from "../workspaces/support.ts";
import { operated } from "./support.ts";

const FOREIGN_LINK = "https://elsewhere.slack.com/archives/C0FOREIGN/p1700000000000100";

const whyIn = (world, link) => world.admin("GET", `/why?q=${encodeURIComponent(link)}`);

test("a link into another workspace than the token's is not blamed on the channel", async ({ start }) => {
  const { summary } = await (await operated(start)).why(FOREIGN_LINK);
  expect(summary).toMatch(/^The workspace elsewhere.slack.com has not installed the app.*SLACK_CLIENT_ID/);
});

test.for([0, 1])("with %i installs, a stranger's link gets the way to install", async (installs, { start }) => {
  const world = await distributed(start);
  if (installs) await world.install();
  const { summary } = await whyIn(world, FOREIGN_LINK);
  expect(summary).toMatch(/^The workspace elsewhere.slack.com has not installed the app.*workspaces\/invites/);
});

test("so does a stranger's message that was stored, as it is where installs are open", async ({ start }) => {
  const world = await distributed(start, { env: { SLACK_INSTALLS: "open" } });
  const sent = world.slack.mention("Hi");
  await world.ask(sent);
  const { outcome, summary } = await whyIn(world, world.slack.linkTo(sent));
  expect([outcome, summary]).toEqual(["undeliverable", expect.stringContaining("has not installed the app")]);
  expect(summary).not.toContain("in the channel");
});

test("a reply that a revoked token kept back is not blamed on the channel", async ({ start }) => {
  const world = await operated(start);
  world.slack.disturb(() => ({ error: "token_revoked" }));
  await world.ask(world.slack.mention("Hi"));
  expect((await world.why(await world.lastReference())).summary).toContain("Install the app again");
});
