import type { Story } from "../../lib/operate/why/story.ts";
import { command } from "../command.ts";
import { EXIT } from "../failure.ts";
import { withApi } from "../operator/client.ts";
import { OPERATOR_ARGS } from "../operator/connect.ts";
import { tellStory } from "../operator/tell-story.ts";

export default command({
  args: {
    message: {
      type: "positional",
      required: true,
      description: "A message's link, a web chat message's id, or an error's reference",
    },
    ...OPERATOR_ARGS,
  },
  examples: ['"https://acme.slack.com/archives/C0123ABCD/p1700000000000100" --url https://bot.example.com'],
  async run(args) {
    const query = new URLSearchParams({ q: args.message.trim() });
    const story = await withApi(args, (api) => api.json<Story>("GET", `/why?${query}`));
    return { data: story, text: tellStory(story), exitCode: story.outcome === "unknown" ? EXIT.notFound : 0 };
  },
});
