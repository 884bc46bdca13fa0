import type { SlackOptions } from "../../adapters/slack/options.ts";
import { ADAPTER_ARG, loadAdapter } from "../adapters.ts";
import { botAddress } from "../address.ts";
import { command } from "../command.ts";
import { CommandError } from "../failure.ts";
import { note } from "../terminal.ts";
import { DOTENV_ARG } from "../variables.ts";

export default command({
  args: {
    url: { type: "string", valueHint: "address", description: "Where Slack reaches the bot. Default: PUBLIC_URL" },
    socket: { type: "boolean", description: "Use Socket Mode. Default: with SLACK_APP_TOKEN, or with no address" },
    "many-workspaces": {
      type: "boolean",
      description: "Let other workspaces install it. Default: with SLACK_CLIENT_ID",
    },
    "agent-view": {
      type: "boolean",
      description: "Use Slack's agent view. Default: SLACK_AGENT_VIEW, or else for an app that has no credentials yet",
    },
    ...ADAPTER_ARG,
    ...DOTENV_ARG,
  },
  examples: ["--socket", "--url https://bot.example.com > manifest.json"],
  async run(args) {
    const given = args.url && botAddress(args.url);
    const adapter = await loadAdapter<SlackOptions>("Slack", args);
    const { createUrlOf, slackManifest, slackScopes } = await import("../../adapters/slack/manifest.ts");
    const { appSettings } = await import("../../adapters/slack/options.ts");
    const { options, env } = adapter;
    const app = appSettings(options, env);
    const publicUrl = given ?? env.PUBLIC_URL;
    const socketMode = args.socket ?? (!given && (Boolean(app.appToken) || !publicUrl));
    const manyWorkspaces = args["many-workspaces"] ?? app.isDistributed;
    if ((manyWorkspaces || !socketMode) && !publicUrl?.startsWith("https://")) {
      throw new CommandError("Slack needs an https address for this app. Give --url, or set PUBLIC_URL.", "usage");
    }

    const hasApp = Boolean(app.botToken || app.clientId);
    // An app that is in use keeps its DMs as they are.
    const isOpenChoice = !hasApp && options.agentView === undefined && !env.SLACK_AGENT_VIEW;
    const agentView = args["agent-view"] ?? (app.agentView || isOpenChoice);
    const setup = { ...adapter, options: { ...options, agentView }, publicUrl, socketMode, manyWorkspaces };
    const manifest = slackManifest(setup);
    const createUrl = createUrlOf(manifest);
    const toWrite = manyWorkspaces
      ? "SLACK_CLIENT_ID and SLACK_CLIENT_SECRET"
      : "SLACK_BOT_TOKEN, once it is installed,";
    const toHear = socketMode ? "SLACK_APP_TOKEN, an app-level token with connections:write" : "SLACK_SIGNING_SECRET";
    const view = agentView === app.agentView ? "" : ` Set SLACK_AGENT_VIEW=${agentView} too.`;
    const steps =
      hasApp && manyWorkspaces === app.isDistributed
        ? `Open your app at https://api.slack.com/apps, and paste this under App Manifest. Reinstall it if Slack asks.\nThe bot then needs ${toHear}.`
        : `Create the app:\n\n${createUrl}\n\nThen set ${toWrite} and ${toHear}.`;
    if (!args.json) await note(`${steps}${view}\n`);
    return { data: { manifest, createUrl, scopes: slackScopes(setup) }, text: JSON.stringify(manifest, undefined, 2) };
  },
});
