import { createFakeDiscord } from "../discord/index.ts";
import { createFakeSlack } from "../slack/index.ts";

// `fetch` refuses port 1, so a call that misses `platformFetch` fails and reaches nobody.
const SLACK_ORIGIN = "http://127.0.0.1:1/fake/slack";
const DISCORD_ORIGIN = "http://127.0.0.1:1/fake/discord";

export interface FakePlatforms {
  /** The credentials and addresses that point a bot at the fake platforms. */
  env: Record<string, string>;
  /** The channel that people write in unless they name another. */
  channelIds: Record<"slack" | "discord", string>;
  /** Whether a URL belongs to a fake platform, and so has to go to `platformFetch`. */
  handles(url: string): boolean;
  platformFetch(request: Request): Promise<Response>;
}

/** Both fake platforms, for a bot in the same process. */
export async function createFakes() {
  const slack = await createFakeSlack({ origin: SLACK_ORIGIN });
  const discord = await createFakeDiscord({ origin: DISCORD_ORIGIN });
  const platforms: FakePlatforms = {
    env: { ...slack.env, ...discord.env },
    channelIds: { slack: slack.channelId, discord: discord.channelId },
    handles: (url) => url.startsWith(`${SLACK_ORIGIN}/`) || url.startsWith(`${DISCORD_ORIGIN}/`),
    platformFetch: (request) => (request.url.startsWith(SLACK_ORIGIN) ? slack : discord).fetch(request),
  };
  return { slack, discord, platforms };
}
