import type { Hono } from "hono";
import { createFakes, type FakePlatforms } from "../kit/fakes.ts";
import { Changes } from "./changes.ts";
import { type Deliver, Pane } from "./pane.ts";
import type { PlaygroundView } from "./protocol.ts";
import { createRoutes } from "./routes.ts";

const STATUS_CHECK_MS = 1000;

export interface PlaygroundOptions {
  /** A line for the top of the page. */
  notice?: string;
  /** The bot has the demo tools, so the page suggests words that use them. */
  isDemo?: boolean;
}

export interface Playground extends FakePlatforms {
  /** The person who writes unless another is picked, and where new posts can be answered without a mention. */
  ids: Record<"slack" | "discord", { you: string; answered: string }>;
  /** Names the bot's webhook entry. */
  connect(deliver: Deliver): void;
  /** `/playground`, and a redirect to it from `/`. They need `@hono/node-server`, which tells them who is calling. */
  routes: Hono;
  /** Ends the pages' event streams, which would keep the server from closing. */
  close(): void;
}

export async function createPlayground({ notice, isDemo }: PlaygroundOptions): Promise<Playground> {
  const { slack, discord, platforms } = await createFakes();
  const changes = new Changes();
  let bot: Deliver | undefined;

  async function deliver(webhook: Request): Promise<Response> {
    if (!bot) throw new Error("the bot is not running.");
    return bot(webhook);
  }

  const notify = () => changes.notify();
  const panes = { slack: new Pane(slack, deliver, notify), discord: new Pane(discord, deliver, notify) };
  const subscriptions = [slack, discord].map((platform) =>
    platform.onChange(() => {
      panes[platform.name].echoNewMessages();
      notify();
    }),
  );
  // A typing status lapses without an event, so pages are refreshed for as long as they show one.
  let showsStatus = false;
  const statusCheck = setInterval(() => showsStatus && notify(), STATUS_CHECK_MS).unref();

  function view(): PlaygroundView {
    const views = { slack: panes.slack.view(), discord: panes.discord.view() };
    showsStatus = Object.values(views).some(({ channel, dm }) => [...channel, ...dm].some(({ status }) => status));
    return { notice, isDemo, panes: views };
  }

  return {
    ...platforms,
    ids: {
      slack: { you: slack.userId, answered: slack.channelId },
      discord: { you: discord.userId, answered: discord.forumChannelId },
    },
    // The Slack pane shows DMs as an app without the agent view has them.
    env: { ...platforms.env, SLACK_AGENT_VIEW: "false" },
    connect(entry) {
      bot = entry;
    },
    routes: createRoutes({ panes, changes, view }),
    close() {
      bot = undefined;
      clearInterval(statusCheck);
      for (const unsubscribe of subscriptions) unsubscribe();
      changes.close();
    },
  };
}
