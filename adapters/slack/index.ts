import type { Adapter, AdapterFactory, AdapterServices } from "../../lib/contract/adapter.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { createAddress } from "./address.ts";
import { positionAt } from "./content.ts";
import { originOf } from "./external.ts";
import { locate, readLink } from "./locate.ts";
import { type SlackOptions, type SlackSettings, slackOptions, slackSettings } from "./options.ts";
import { createPayloadReader } from "./payloads.ts";
import type { SlackPlace } from "./place.ts";
import { createReceiver } from "./receive.ts";
import { styleFor } from "./style.ts";
import { oneWorkspace } from "./tenancy.ts";

export type { SlackOptions };

async function createAdapter(settings: SlackSettings, services: AdapterServices): Promise<Adapter<SlackPlace>> {
  const { fetch, log, admits } = services;
  const app = { apiUrl: settings.apiUrl, rules: { agentView: settings.agentView, admits }, fetch, log };
  const { botToken, appToken, clientSecret } = settings;
  if (botToken && clientSecret) log.warn("Slack has a bot token, so it serves one workspace and offers no installs");
  const tenancy = botToken
    ? oneWorkspace(app, botToken)
    : (await import("./installs/index.ts")).manyWorkspaces(app, settings, services);
  const of = ({ workspaceId }: { workspaceId: string }) => tenancy.workspace(workspaceId);
  const reader = createPayloadReader(app, tenancy);

  return {
    ...tenancy.abilities,
    receive: createReceiver(settings.signingSecret, reader),
    style: styleFor,
    show: (place, ...rest) => of(place).show(place, ...rest),
    find: (place, search) => of(place).find(place, search),
    remove: (place, shown) => of(place).remove(place, shown),
    traits: { defaultToolDisplay: "grouped" },
    history: {
      earlier: (message, limit) => of(message).earlier(message, limit),
      later: (message) => of(message).later(message),
      locate,
      read: (question, ...rest) => of(question).read(question, ...rest),
      inspect(text) {
        const link = readLink(text);
        return link && import("./inspect.ts").then(({ inspect }) => inspect(link, app.rules, tenancy));
      },
      positionAt,
    },
    files: {
      upload: (place, ...rest) => of(place).upload(place, ...rest),
      download: (question, file, _messageId, signal) => of(question).download(file, signal),
    },
    directory: {
      userName: (userId, workspaceId) => of({ workspaceId }).directory.userName(userId),
      timeZone: async (userId, workspaceId) => (await of({ workspaceId }).directory.profileOf(userId))?.tz,
      isInGroup: (author, ids, workspaceId) => of({ workspaceId }).directory.isInGroup(author, ids, workspaceId),
      originOf: (userId, workspaceId) => originOf(of({ workspaceId }).directory, userId, workspaceId),
      isInternal: (question) => of(question).isInternal(question),
      isPrivate: async (where) => (await of(where).directory.conversation(where.channelId)).channel?.is_mpim === true,
      address: createAddress(app.rules, tenancy),
    },
    ...(appToken && {
      socket: {
        listen: async (listening) => (await import("./socket/listen.ts")).listen(app, appToken, reader, listening),
      },
    }),
    lifecycle: {
      ...tenancy.abilities.lifecycle,
      typing: {
        everyMs: 90_000,
        start: (place, text) => of(place).status.set(place, text),
        stop: (place, keepsText) => (keepsText ? of(place).status.endSession(place) : of(place).status.set(place, "")),
      },
    },
    actions: {
      react: (question, ...rest) => of(question).react(question, ...rest),
      whisper: (to, text) => of(to).whisper(to, text),
    },
  };
}

/** The Slack adapter. It is on when its credentials are present. */
export function slack(options: SlackOptions = {}): AdapterFactory & { options: SlackOptions } {
  parseConfig(slackOptions, options, "slack()");
  return {
    platform: "Slack",
    credentials:
      "SLACK_BOT_TOKEN and SLACK_SIGNING_SECRET (or SLACK_APP_TOKEN, or SLACK_CLIENT_ID for many workspaces)",
    paths: ["/api/slack/*"],
    options,
    create(services) {
      const settings = slackSettings(options, services.env);
      return settings && createAdapter(settings, services);
    },
  };
}
