import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";
import { MCP_URL } from "../support/world.ts";
import { improveAnAnswer, JOURNEY_ENV } from "./console-journey.ts";
import { test } from "./web.ts";

test("an operator finds a bad answer, replays it with better instructions, and saves them", async ({ site }) => {
  const world = await site({
    env: { ...JOURNEY_ENV, MCP_URL },
    channels: { adapters: { slack: slack(), discord: { adapter: discord(), gateway: false }, web: web() } },
  });
  await improveAnAnswer(world);
});
