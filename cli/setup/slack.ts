import { createUrlOf, slackManifest } from "../../adapters/slack/manifest.ts";
import { appSettings, type SlackOptions } from "../../adapters/slack/options.ts";
import { userNameOf } from "../../lib/config/entries.ts";
import { needsOf } from "../../lib/config/platforms.ts";
import { fail, type Setup, type Verdict } from "../doctor/check.ts";
import { appToken, botToken, call, SLACK_IS_DOWN, scopesIn, slackChecks } from "../doctor/slack.ts";
import type { Values } from "../env-file.ts";
import { CommandError } from "../failure.ts";
import { type Connected, type Guide, given, passes, save, setupWith } from "./guide.ts";
import { askSecret, choose, sendTo } from "./person.ts";

const APPS = "https://api.slack.com/apps";
const MAKE_APP_TOKEN =
  "Under Basic Information, at App-Level Tokens, press Generate Token and Scopes.\nGive it any name and the scope connections:write, and copy the token.";

type Slack = { name: string; options: SlackOptions };

/** Slack does not promise this form, so all works without it too. */
const appIdIn = (token = "") => /^xapp-\d+-(A[A-Z\d]+)-/.exec(token)?.[1];

const isViewOpen = ({ env }: Setup, { options }: Slack) => options.agentView === undefined && !env.SLACK_AGENT_VIEW;

const checkOf = (run: () => AsyncIterable<Verdict>) => ({ name: "Slack", ifUnreachable: SLACK_IS_DOWN, run });

function newAppPage(setup: Setup, slack: Slack): string {
  const { bot, env } = setup;
  const { name, options } = slack;
  return createUrlOf(
    slackManifest({
      ...{ name, env, userName: userNameOf(bot), socketMode: true, manyWorkspaces: false },
      options: { ...options, ...(isViewOpen(setup, slack) && { agentView: true }) },
      // A first tool would otherwise mean installing the app again.
      needs: { ...needsOf(bot, name, env), uploads: true },
    }),
  );
}

/** Checks the bot token, and saves it with the rest and with what Slack says of the app. */
async function finish(guide: Guide, slack: Slack, tokens: Values): Promise<Connected | undefined> {
  // A deploy reads no shell, and would take the tokens to Slack's default address.
  const values = { ...given("SLACK_API_URL"), ...tokens };
  const setup = setupWith(guide, values);
  const { apiUrl, botToken: token = "", appToken: forSocket } = appSettings(slack.options, setup.env);
  const connected: Connected = { adapter: slack.name };

  async function* run(): AsyncGenerator<Verdict> {
    const { result: who, headers } = await call(apiUrl, "auth.test", token);
    if (isViewOpen(setup, slack) && scopesIn(headers)?.includes("assistant:write")) values.SLACK_AGENT_VIEW = "true";
    const about = who?.bot_id ? await call(apiUrl, "bots.info", token, { bot: who.bot_id }) : undefined;
    const [app, ofSocket] = [about?.result?.bot?.app_id, appIdIn(forSocket)];
    // Both would pass their own checks, and the bot would hear one app and speak as the other.
    if (app && ofSocket && app !== ofSocket)
      return yield fail("The two tokens are of different apps.", `Copy the bot token from ${APPS}/${ofSocket}/oauth`);
    yield* botToken(setupWith(guide, values), slack);
    if (!who || !forSocket) return;
    connected.howToTry = `In Slack, write to the bot. Or /invite @${who.user} to a channel, and mention it there.`;
    connected.page = app && `https://slack.com/app_redirect?${new URLSearchParams({ app, team: who.team_id })}`;
  }

  if (!(await passes(guide, setup, [checkOf(run)]))) return undefined;
  await save(guide, values);
  return connected;
}

function admitsSocket(guide: Guide, slack: Slack, values: Values): Promise<boolean> {
  const setup = setupWith(guide, values);
  return passes(guide, setup, [checkOf(() => appToken(setup, slack))]);
}

/** The app-level token comes first: Slack shows its page once the app is made, and it names the app's other pages. */
async function askTokens(guide: Guide, slack: Slack, isNew: boolean): Promise<Connected> {
  const [page, task] = isNew
    ? [
        newAppPage(setupWith(guide), slack),
        "Pick your workspace there, and create the app. Its settings are filled in.",
      ]
    : [APPS, "Open your app there. Under Socket Mode, see that it is on."];
  await sendTo(guide, page, `${task}\n${MAKE_APP_TOKEN}`);
  const values: Values = {};
  do values.SLACK_APP_TOKEN = await askSecret("Paste the app-level token", { prefix: "xapp-" });
  while (!(await admitsSocket(guide, slack, values)));

  const app = appIdIn(values.SLACK_APP_TOKEN);
  const install = "Under Install App, install it to your workspace, and copy the Bot User OAuth Token.";
  await sendTo(guide, app && `${APPS}/${app}/install-on-team`, install);
  for (;;) {
    const orElse = values.SLACK_BOT_TOKEN;
    values.SLACK_BOT_TOKEN = await askSecret("Paste the bot token", { prefix: "xoxb-", orElse });
    const connected = await finish(guide, slack, values);
    if (connected) return connected;
  }
}

export async function connectSlack(guide: Guide, slack: Slack): Promise<Connected | undefined> {
  const setup = setupWith(guide);
  const app = appSettings(slack.options, setup.env);
  // Pasting could not change these.
  if (app.isDistributed || slack.options.botToken || slack.options.appToken)
    return (await passes(guide, setup, slackChecks(setup))) ? { adapter: slack.name } : undefined;

  const isWhole = app.botToken && (app.appToken || app.signingSecret);
  const values = given("SLACK_BOT_TOKEN", "SLACK_APP_TOKEN", "SLACK_SIGNING_SECRET");
  const connected = isWhole && (await admitsSocket(guide, slack, values)) && (await finish(guide, slack, values));
  if (connected) return connected;
  if (!guide.asks)
    throw new CommandError("--slack needs SLACK_BOT_TOKEN and SLACK_APP_TOKEN in the environment.", "usage");
  const ways = { new: "Yes, create a Slack app", own: "Yes, I have made the app already", none: "Not now" };
  const way = await choose("Connect Slack?", ways, app.botToken ? "own" : "new");
  return way === "none" ? undefined : askTokens(guide, slack, way === "new");
}
