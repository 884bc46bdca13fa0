// A support bot for a Discord forum. It answers each new post from knowledge/, calls the team in when that does not
// cover it, and keeps quiet while people help each other.
import { defineBot } from "threadline";
import { discord } from "threadline/discord";

// The made-up ids are for the playground and the tests.
export const FORUM = process.env.SUPPORT_FORUM_ID ?? "100000000000000010";
export const TEAM = process.env.SUPPORT_ROLE_ID ?? "100000000000000011";

export default defineBot({
  id: "support",
  agents: {
    support: {
      name: "Helper",
      instructions: `You answer questions about Acme Sync in its support forum.
Search the knowledge first. Answer only from what you find, in a few sentences, and link to it.
If it does not cover the question, or the question is about one person's account, hand off. Never guess.
Say nothing to posts that ask nothing, and while people are helping each other.`,
      // Anyone can join the server, so nothing else that is put in knowledge/ reaches this agent.
      knowledge: ["guide/"],
      toolRules: { schedule: false },
    },
  },
  // guide/install.md is published at https://example.com/guide/install.
  knowledgeUrl: (path) => `https://example.com/${path.replace(/\.md$/, "")}`,
  // Questions belong in the forum, where the next person can find the answer.
  access: { directMessages: false },
  channels: {
    adapters: {
      discord: { adapter: discord(), autoRespond: [FORUM], handOff: { role: TEAM }, toolDisplay: "hidden" },
    },
  },
});
