import * as z from "zod";
import type { Env } from "../../lib/contract/host.ts";
import { flag, httpUrl } from "../../lib/support/fields.ts";
import { hasAll, parseConfig } from "../../lib/support/parse.ts";

export interface SlackOptions {
  /** Default: `SLACK_BOT_TOKEN`. */
  botToken?: string | undefined;
  /** Default: `SLACK_SIGNING_SECRET`. */
  signingSecret?: string | undefined;
  /** An app-level token, which turns Socket Mode on. Default: `SLACK_APP_TOKEN`. */
  appToken?: string | undefined;
  /** With `clientSecret` and no bot token, the bot serves each workspace that installs it. Default: `SLACK_CLIENT_ID`. */
  clientId?: string | undefined;
  /** Default: `SLACK_CLIENT_SECRET`. */
  clientSecret?: string | undefined;
  /** Who may install it: whoever was given a link, or anyone. Default: `SLACK_INSTALLS`, or `invited`. */
  installs?: "invited" | "open" | undefined;
  /** Default: `SLACK_API_URL`, or Slack's own. */
  apiUrl?: string | undefined;
  /** The app uses Slack's agent view, where each DM starts a thread. Default: `SLACK_AGENT_VIEW`, or false. */
  agentView?: boolean | undefined;
  /** What the agent view says to someone who opens it. */
  welcome?: string | undefined;
  /** Up to four questions that the agent view offers. A `title` is shown in place of its `message`. */
  suggestedPrompts?: (string | { title: string; message: string })[] | undefined;
  /** The slash commands in the manifest. Default: `["/ask"]`. */
  commands?: string[] | undefined;
  /** More scopes for the manifest and for installs, such as `pins:write` for a tool of your own that pins. */
  extraScopes?: string[] | undefined;
  /** The manifest lets a whole Enterprise organisation install the app. Default: `SLACK_ORG_WIDE`, or false. */
  orgWide?: boolean | undefined;
  /** The manifest makes installations' tokens expire, which cannot be undone. Default: `SLACK_TOKEN_ROTATION`, or false. */
  tokenRotation?: boolean | undefined;
}

const installs = z.enum(["invited", "open"], { error: "must be invited or open" });

const words = z.string().trim().min(1).max(300);

const PROMPTS = ["Summarise the channel that I am viewing", "What can you help me with?"];

export const slackOptions = z.strictObject({
  botToken: z.string().optional(),
  signingSecret: z.string().optional(),
  appToken: z.string().optional(),
  clientId: z.string().optional(),
  clientSecret: z.string().optional(),
  installs: installs.optional(),
  apiUrl: httpUrl.optional(),
  agentView: z.boolean().optional(),
  welcome: words.optional(),
  suggestedPrompts: z
    .array(z.union([words, z.strictObject({ title: words, message: words })]))
    .max(4, "must be at most four")
    .optional(),
  commands: z.array(z.string().regex(/^\/\S{1,31}$/, "must be a slash and up to 31 characters")).optional(),
  extraScopes: z.array(z.string().regex(/^[\w.:-]+$/, "must be a scope, such as reactions:write")).optional(),
  orgWide: z.boolean().optional(),
  tokenRotation: z.boolean().optional(),
});

const variables = z.object({
  SLACK_API_URL: httpUrl.default("https://slack.com/api/"),
  SLACK_AGENT_VIEW: flag.default(false),
  SLACK_INSTALLS: installs.default("invited"),
  SLACK_ORG_WIDE: flag.default(false),
  SLACK_TOKEN_ROTATION: flag.default(false),
});

/** What kind of app it is. It asks for no credentials, as the manifest is written before there are any. */
export function appSettings(options: SlackOptions, env: Env) {
  const values = parseConfig(variables, env);
  const botToken = options.botToken || env.SLACK_BOT_TOKEN;
  const clientId = options.clientId || env.SLACK_CLIENT_ID;
  const clientSecret = options.clientSecret || env.SLACK_CLIENT_SECRET;
  return {
    botToken,
    clientId,
    clientSecret,
    signingSecret: options.signingSecret || env.SLACK_SIGNING_SECRET,
    appToken: options.appToken || env.SLACK_APP_TOKEN,
    isDistributed: !botToken && Boolean(clientId || clientSecret),
    installs: options.installs ?? values.SLACK_INSTALLS,
    apiUrl: (options.apiUrl ?? values.SLACK_API_URL).replace(/\/?$/, "/"),
    agentView: options.agentView ?? values.SLACK_AGENT_VIEW,
    welcome: {
      title: options.welcome ?? "Ask me anything",
      prompts: (options.suggestedPrompts ?? PROMPTS).map((it) =>
        typeof it === "string" ? { title: it, message: it } : it,
      ),
    },
    commands: options.commands ?? ["/ask"],
    extraScopes: options.extraScopes ?? [],
    orgWide: options.orgWide ?? values.SLACK_ORG_WIDE,
    tokenRotation: options.tokenRotation ?? values.SLACK_TOKEN_ROTATION,
  };
}

export type SlackSettings = ReturnType<typeof appSettings>;

/** Nothing without credentials. Half a set is an error. */
export function slackSettings(options: SlackOptions, env: Env): SlackSettings | undefined {
  const settings = appSettings(options, env);
  const { botToken, clientId, clientSecret, signingSecret, appToken } = settings;
  const toWrite = settings.isDistributed
    ? { SLACK_CLIENT_ID: clientId, SLACK_CLIENT_SECRET: clientSecret }
    : { SLACK_BOT_TOKEN: botToken };
  const toHear = appToken ? { SLACK_APP_TOKEN: appToken } : { SLACK_SIGNING_SECRET: signingSecret };
  return hasAll({ ...toWrite, ...toHear }) ? settings : undefined;
}
