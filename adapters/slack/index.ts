import type { Adapter, AdapterFactory, AdapterServices } from "../../lib/contract/adapter.ts";
import { parseConfig } from "../../lib/support/parse.ts";
import { react, setStatus, whisper } from "./actions.ts";
import { afterTurn, setSession } from "./agent-view.ts";
import { channels } from "./channels.ts";
import { positionAt } from "./content.ts";
import { isInternal, originOf } from "./external.ts";
import { download, preview, upload } from "./files.ts";
import { find } from "./find.ts";
import { earlier, later } from "./history.ts";
import { address, locate, readLink } from "./locate.ts";
import { createNaming } from "./naming.ts";
import { type SlackOptions, type SlackSettings, slackOptions, slackSettings } from "./options.ts";
import { people } from "./people.ts";
import type { SlackPlace } from "./place.ts";
import { read } from "./read.ts";
import { createPayloadReader, receive } from "./receive.ts";
import { remove, show } from "./show.ts";
import { styleFor } from "./style.ts";
import { oneWorkspace } from "./workspace.ts";

export type { SlackOptions };

async function createAdapter(settings: SlackSettings, services: AdapterServices): Promise<Adapter<SlackPlace>> {
  const { fetch, log, admits, rateLimits } = services;
  const { apiUrl, agentView, welcome, botToken, appToken, clientSecret } = settings;
  const app = { apiUrl, rules: { agentView, welcome, admits }, fetch, log, rateLimits };
  if (botToken && clientSecret) log.warn("Slack has a bot token, so it serves one workspace and offers no installs");
  const workspaces = botToken
    ? oneWorkspace(app, botToken)
    : (await import("./installs/index.ts")).manyWorkspaces(app, settings, services);
  const of = ({ workspaceId }: { workspaceId: string }) => workspaces.get(workspaceId);
  const inThread = (place: SlackPlace) => of(place).directory.inThread(place);
  const reader = createPayloadReader(app, workspaces);

  return {
    ...workspaces.abilities,
    receive: (webhook) => receive(webhook, settings.signingSecret, reader),
    style: styleFor,
    show: async (place, ...rest) => show(of(place).api, await inThread(place), ...rest),
    find: async (place, search) => find(of(place), await inThread(place), search),
    remove: (place, shown) => remove(of(place).api, place, shown),
    traits: { defaultToolDisplay: "grouped", ids: { channel: /^[CDG][A-Z\d_]+$/, person: /^[UWB][A-Z\d_]+$/ } },
    naming: createNaming(workspaces),
    history: {
      earlier: (message, limit) => earlier(of(message), message, limit),
      later: (message) => later(of(message), message),
      locate: (question, what) => locate(of(question).directory, question, what),
      read: (question, ...rest) => read(of(question), question, ...rest),
      inspect(text) {
        const link = readLink(text);
        return link && import("./inspect.ts").then(({ inspect }) => inspect(link, workspaces));
      },
      positionAt,
    },
    files: {
      upload: async (place, ...rest) => upload(of(place), await inThread(place), ...rest),
      download: (question, file, _messageId, signal) => download(of(question), file, signal),
      preview: (question, file, _messageId, signal) => preview(of(question), file, signal),
    },
    directory: {
      userName: (userId, workspaceId) => of({ workspaceId }).directory.userName(userId),
      timeZone: async (userId, workspaceId) => (await of({ workspaceId }).directory.profileOf(userId))?.tz,
      isInGroup: (author, ids, workspaceId) => of({ workspaceId }).directory.isInGroup(author, ids, workspaceId),
      originOf: (userId, workspaceId) => originOf(of({ workspaceId }).directory, userId, workspaceId),
      isInternal: (question) => isInternal(of(question), question),
      channels: (question) => channels(of(question), question),
      people: (question, ...rest) => people(of(question), question, ...rest),
      isPrivate: async (where) => (await of(where).directory.conversation(where.channelId)).channel?.is_mpim === true,
      address: (target) => address(workspaces, target),
    },
    ...(appToken && {
      socket: {
        listen: async (listening) => (await import("./socket.ts")).listen(app, appToken, reader, listening),
      },
    }),
    lifecycle: {
      ...workspaces.abilities.lifecycle,
      ended: (place, turn) => afterTurn(of(place), place, turn),
      typing: {
        everyMs: 90_000,
        start: (place, text) => setStatus(of(place), place, text),
        stop: (place, keepsText) =>
          keepsText ? setSession(of(place), place, "suspended") : setStatus(of(place), place, ""),
      },
    },
    actions: {
      react: (question, ...rest) => react(of(question).api, question.channelId, ...rest),
      whisper: (to, text) => whisper(of(to).api, to, text),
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
