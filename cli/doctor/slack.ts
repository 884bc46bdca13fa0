import { randomUUID } from "node:crypto";
import { type Method, resultOf } from "../../adapters/slack/api.ts";
import { isOptionalUse, slackScopes } from "../../adapters/slack/manifest.ts";
import { appSettings, type SlackOptions, slackSettings } from "../../adapters/slack/options.ts";
import { signatureOf } from "../../adapters/slack/receive.ts";
import { needsOf } from "../../lib/config/platforms.ts";
import { codeOf, isLasting } from "../../lib/contract/errors.ts";
import { adaptersOf } from "../adapters.ts";
import { isInTheClear, webhookUrl } from "../address.ts";
import { type Check, fail, needed, ok, type Setup, skip, type Verdict, warn } from "./check.ts";

export const SLACK_IS_DOWN = "Check slack-status.com, any SLACK_API_URL, and that this machine can reach Slack.";

type Slack = { name: string; options: SlackOptions };

/** The adapter's own caller keeps the headers, which hold the scopes, to itself. */
export async function call<M extends Method>(apiUrl: string, method: M, token: string, args?: Record<string, string>) {
  const init = {
    method: "POST",
    headers: { authorization: `Bearer ${token}` },
    body: args && new URLSearchParams(args),
  };
  const response = await fetch(apiUrl + method, init);
  const { status, headers } = response;
  try {
    return { headers, result: resultOf(method, { status, headers, text: await response.text() }) };
  } catch (error) {
    if (!isLasting(error)) throw error;
    return { headers, refusal: codeOf(error) };
  }
}

export const scopesIn = (headers: Headers) => headers.get("x-oauth-scopes")?.split(/\s*,\s*/);

export async function* botToken({ bot, env }: Setup, { name, options }: Slack): AsyncGenerator<Verdict> {
  const { apiUrl, botToken: token, isDistributed } = appSettings(options, env);
  if (isDistributed) return yield skip("Each workspace that installs the bot has a token of its own.");
  if (!token) return;
  const { headers, result, refusal } = await call(apiUrl, "auth.test", token);
  const copyIt = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page.";
  if (!result) return yield fail(`Slack refuses SLACK_BOT_TOKEN: ${refusal}.`, copyIt);
  if (!result.bot_id) return yield fail("SLACK_BOT_TOKEN is a person's token, and not a bot's.", copyIt);
  yield ok(`The token is good${result.team ? ` in ${result.team}` : ""}.`);

  const granted = scopesIn(headers);
  if (!granted) return yield skip("Slack did not list the token's scopes.");
  if (granted.includes("assistant:write") && options.agentView === undefined && !env.SLACK_AGENT_VIEW)
    yield warn(
      "The app seems to have the agent view, which the bot does not expect.",
      "Set SLACK_AGENT_VIEW=true, or false if it has none.",
    );
  const wanted = Object.entries(slackScopes({ needs: needsOf(bot, name, env), env, options }));
  const missing = wanted.filter(([scope]) => !granted.includes(scope));
  yield missing.length
    ? (missing.every(([, use]) => isOptionalUse(use)) ? warn : fail)(
        `The token lacks ${missing.map(([scope, use]) => `${scope} (for ${use})`).join(", ")}.`,
        "Give the app what `threadline manifest` prints, and reinstall it.",
      )
    : ok("It has every scope that the configuration needs.");
}

export async function* appToken(setup: Setup, { options }: Slack): AsyncGenerator<Verdict> {
  const { apiUrl, appToken: token } = appSettings(options, setup.env);
  if (!token) return;
  // This only asks for the socket's address. Connecting would take events from the bot.
  const { result, refusal } = await call(apiUrl, "apps.connections.open", token);
  yield result
    ? ok("Socket Mode admits the bot.")
    : fail(
        `Slack refuses SLACK_APP_TOKEN: ${refusal}.`,
        "Under Basic Information, make an app-level token (xapp-…) with connections:write.",
      );
}

/** Slack cannot be asked about the signing secret, but the deployed bot can. */
async function* webhook(setup: Setup, { name, options }: Slack): AsyncGenerator<Verdict> {
  const settings = slackSettings(options, setup.env);
  if (!settings) return yield skip("Off, as it has no credentials.");
  if (settings.appToken || !settings.signingSecret) return;
  if (!setup.publicUrl) {
    return yield skip("Without PUBLIC_URL or --url, the webhook is not tried. SLACK_APP_TOKEN needs no address.");
  }
  if (isInTheClear(setup.publicUrl)) return;
  const url = webhookUrl(setup.publicUrl, name);
  const [challenge, timestamp] = [randomUUID(), String(Math.floor(Date.now() / 1000))];
  const body = JSON.stringify({ type: "url_verification", challenge });
  const headers = {
    "content-type": "application/json",
    "x-slack-request-timestamp": timestamp,
    "x-slack-signature": await signatureOf(settings.signingSecret, timestamp, body),
  };
  const response = await fetch(url, { method: "POST", headers, body, redirect: "manual" }).catch(() => undefined);
  const text = (await response?.text()) ?? "";
  if (response?.ok && text.includes(challenge)) return yield ok(`${url} takes a signed event.`);
  if (response?.status === 401 && /signature|timestamp/i.test(text)) {
    const fix = "Set SLACK_SIGNING_SECRET, here and there, to that under Basic Information, and check both clocks.";
    return yield fail(`${url} refuses an event signed with SLACK_SIGNING_SECRET.`, fix);
  }
  yield text.includes("No such adapter")
    ? needed(setup, `Slack is off at ${setup.publicUrl}.`, "Set its variables there too, and deploy again.")
    : skip("The webhook cannot be tried until the public address works.");
}

export const slackChecks = (setup: Setup): Check[] =>
  adaptersOf<SlackOptions>(setup.bot, "Slack").flatMap((slack) =>
    [botToken, appToken, webhook].map((run) => ({
      name: slack.name === "slack" ? "Slack" : `Slack (${slack.name})`,
      ifUnreachable: run === webhook ? "Check PUBLIC_URL, and that the bot runs there." : SLACK_IS_DOWN,
      run: () => run(setup, slack),
    })),
  );
