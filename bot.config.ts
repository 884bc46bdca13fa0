import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";

// As it stands, variables set everything up: MODEL, INSTRUCTIONS, and each platform's credentials.
// See docs/configuration.md for agents, tools and handlers.
export default defineBot({
  channels: {
    adapters: { slack: slack(), discord: discord(), web: web() },
  },
});
