import type { AdapterServices, Needs } from "../../lib/contract/adapter.ts";
import type { Args } from "./api.ts";
import { isGroupId } from "./directory.ts";
import { SHORTCUT } from "./interactions.ts";
import { appSettings, type SlackOptions, type SlackSettings } from "./options.ts";

const MAX_NAME_CHARS = 35;
const KINDS_OF_CONVERSATION = ["channels", "groups", "im", "mpim"];

export const CALLBACK_PATH = "/api/slack/callback";

const NAMES = "the names of channels and user groups";
const SIGNS = "marking a message that must wait";
/** The bot works without the scopes that it needs only for these. */
export const isOptionalUse = (use: string | undefined) => use === NAMES || use === SIGNS;

type Plain<T> = T extends string ? string : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;
/** Slack's lists of scopes and events lag behind, so any string passes. */
type Manifest = Plain<Args<"apps.manifest.create">["manifest"]>;

export interface SlackSetup extends Pick<AdapterServices, "name" | "userName" | "env"> {
  needs: Needs;
  /** What `slack()` was given. */
  options?: SlackOptions | undefined;
  /** These three say what the variables would, for an app that has no credentials yet. */
  publicUrl?: string | undefined;
  socketMode?: boolean | undefined;
  manyWorkspaces?: boolean | undefined;
}

/** The bot's scopes, each with what it is needed for. */
export const slackScopes = ({ needs, env, options = {} }: Pick<SlackSetup, "needs" | "env" | "options">) =>
  scopesFor(needs, appSettings(options, env));

export function scopesFor(needs: Needs, { agentView, commands, extraScopes }: SlackSettings) {
  const ofEachKind = (right: string) => KINDS_OF_CONVERSATION.map((kind) => `${kind}:${right}`);
  const reasons: [isNeeded: boolean, scopes: string[], what: string][] = [
    [true, extraScopes, "what extraScopes adds"],
    [true, ["app_mentions:read"], "hearing mentions"],
    [true, ["chat:write"], "replying"],
    [true, ofEachKind("history"), "DMs, thread replies, edits, and finding a reply after a crash"],
    [true, ["users:read"], "people's names, and telling which organisation they are in"],
    [true, ["channels:read", "groups:read", "usergroups:read"], NAMES],
    [true, ["files:read"], "attached files"],
    [commands.length > 0, ["commands"], "slash commands and the message shortcut"],
    [agentView, ["assistant:write"], "the agent view"],
    [needs.sharedChannels, ofEachKind("read"), "telling who may read sharedChannels"],
    [needs.people.some(isGroupId), ["usergroups:read"], "the user groups that the configuration names"],
    [needs.uploads, ["files:write"], "files that tools attach"],
    [true, ["reactions:write"], needs.reacts ? "reacting to messages" : SIGNS],
    [needs.hearsReactions, ["reactions:read"], "onReaction"],
  ];
  const needed = reasons.flatMap(([isNeeded, scopes, what]) => (isNeeded ? scopes.map((each) => [each, what]) : []));
  return Object.fromEntries(needed) as Record<string, string>;
}

/** The app's manifest. Without Socket Mode or a public address, its URLs hold `YOUR-HOST`. */
export function slackManifest(setup: SlackSetup) {
  const { name, userName, needs, env, options = {} } = setup;
  const app = appSettings(options, env);
  const { socketMode = Boolean(app.appToken), manyWorkspaces = app.isDistributed } = setup;
  const base = (setup.publicUrl ?? env.PUBLIC_URL ?? "https://YOUR-HOST").replace(/\/+$/, "");
  const url = socketMode ? undefined : `${base}/api/webhooks/${encodeURIComponent(name)}`;
  const events = [
    "app_mention",
    // Also where thread replies go unanswered: edits and deletions arrive as these.
    ...KINDS_OF_CONVERSATION.map((kind) => `message.${kind}`),
    ...(needs.hearsReactions ? ["reaction_added", "reaction_removed"] : []),
    ...(app.agentView ? ["agent_session_stopped", "app_home_opened", "app_context_changed"] : []),
    ...(manyWorkspaces ? ["app_uninstalled", "tokens_revoked"] : []),
  ];
  const appName = [...userName].slice(0, MAX_NAME_CHARS).join("");
  const description = "Ask a question";
  return {
    display_information: { name: appName },
    features: {
      bot_user: { display_name: appName, always_online: true },
      app_home: { home_tab_enabled: false, messages_tab_enabled: true, messages_tab_read_only_enabled: false },
      ...(app.agentView && {
        agent_view: { agent_description: app.welcome.title, suggested_prompts: app.welcome.prompts },
      }),
      ...(app.commands.length > 0 && {
        shortcuts: [
          { type: "message", callback_id: SHORTCUT, name: "Ask about this", description: "Explains it in its thread" },
        ],
        // Escaping turns the names of people and channels into ids, as in a message.
        slash_commands: app.commands.map((command) => ({
          command,
          description,
          should_escape: true,
          ...(url && { url }),
        })),
      }),
    },
    oauth_config: {
      ...(manyWorkspaces && { redirect_urls: [base + CALLBACK_PATH] }),
      scopes: { bot: Object.keys(slackScopes(setup)).sort() },
    },
    settings: {
      event_subscriptions: { ...(url && { request_url: url }), bot_events: events },
      interactivity: { is_enabled: true, ...(url && { request_url: url }) },
      socket_mode_enabled: socketMode,
      org_deploy_enabled: app.orgWide,
      // A token from a variable could not be replaced when it expires.
      token_rotation_enabled: manyWorkspaces && app.tokenRotation,
    },
  } satisfies Manifest;
}

/** The page on which Slack offers to create an app from that manifest. */
export const createUrlOf = (manifest: Manifest) =>
  `https://api.slack.com/apps?new_app=1&manifest_json=${encodeURIComponent(JSON.stringify(manifest))}`;
