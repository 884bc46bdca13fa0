import * as z from "zod";
import { WebhookError } from "../../lib/contract/errors.ts";
import type { Message } from "../../lib/contract/message.ts";
import type { Received, Webhook } from "../../lib/contract/webhook.ts";
import { hmac, isSameSecret } from "../../lib/support/crypto.ts";
import { parsePayload, readJson } from "../../lib/support/parse.ts";
import { lookUpLimit, type TimeLimit } from "./directory.ts";
import { createEventReader, groupDMOf } from "./events.ts";
import { asExternal, markExternal } from "./external.ts";
import { RATE_ACTION, ratingOf, readComment } from "./feedback.ts";
import { list } from "./history.ts";
import { inPrivate, normaliseCommand, readInteraction, slashCommand } from "./interactions.ts";
import { withNames } from "./names.ts";
import { groupDMNamed, type SlackPlace } from "./place.ts";
import type { App, Workspace, Workspaces } from "./workspace.ts";

const MAX_SKEW_SECONDS = 300;

/** The Chat SDK's check is right, but goes through Web Crypto: 0.17 ms of CPU against 0.04, twice for each mention. */
async function verify({ headers, body }: Webhook, signingSecret: string): Promise<void> {
  const [timestamp, signature] = [headers.get("x-slack-request-timestamp"), headers.get("x-slack-signature")];
  if (!timestamp || !signature) throw new WebhookError(401, "Slack's signature headers are missing.");
  if (!(Math.abs(Math.floor(Date.now() / 1000) - Number(timestamp)) <= MAX_SKEW_SECONDS))
    throw new WebhookError(401, "Slack's timestamp is too old, or this machine's clock is wrong.");
  if (!isSameSecret(signature, await signatureOf(signingSecret, timestamp, body)))
    throw new WebhookError(401, "Slack's signature is invalid. Check SLACK_SIGNING_SECRET.");
}

export const signatureOf = async (signingSecret: string, timestamp: string, body: string) =>
  `v0=${await hmac(signingSecret, `v0:${timestamp}:${body}`)}`;

const LAST_RETRY = 3;
const NOT_INSTALLED = "This app is not set up for your workspace. Ask whoever runs it for an install link.";

const envelope = z.object({ type: z.string(), challenge: z.string().optional() });

const privately = (text: string) => ({ response_type: "ephemeral", text });

/** A shortcut's payload names neither the bot nor the author of its message, nor whether the bot can answer there. */
async function withLookUps({ api, directory }: Workspace, message: Message<SlackPlace>, inTime: TimeLimit) {
  const [quote] = message.quotes;
  const author = quote?.source && "userId" in quote.source ? quote.source.userId : undefined;
  const [named, botUser, name, isMember] = await Promise.all([
    withNames(directory, message, inTime),
    inTime(directory.ownUserId()).catch(() => undefined),
    author && inTime(directory.userName(author)).catch(() => undefined),
    // The bot can read just where it is a member. In doubt, the answer is private.
    inTime(list(api, { channel: message.channelId }, { limit: 1 })).catch(() => undefined),
  ]);
  const quotes = named.quotes.map((each, index) => (index ? each : { ...each, author: each.author ?? name }));
  const complete = { ...named, quotes, place: { ...named.place, botUser } };
  return isMember ? complete : inPrivate(complete);
}

export type PayloadReader = ReturnType<typeof createPayloadReader>;

/** Reads what Slack sends, whether it came in a webhook or over the socket. */
export function createPayloadReader(app: App, workspaces: Workspaces) {
  const readEvent = createEventReader(app, workspaces);

  /** Slack keeps commands to the workspaces that installed the app, so without its answer they count as the bot's own. */
  async function isForeign(team: string, enterprise: string | undefined, inTime: TimeLimit) {
    if (!workspaces.hasOneToken) return false;
    const self = await inTime(workspaces.get(team).directory.self()).catch(() => undefined);
    return Boolean(self?.team_id && self.team_id !== team && !(enterprise && enterprise === self.enterprise_id));
  }

  return {
    async event(payload: unknown, retry: number, inTime: TimeLimit): Promise<Received<SlackPlace>> {
      const { type, challenge } = parsePayload(envelope, payload);
      if (type === "url_verification") return { ack: { challenge } };
      const isLastTry = retry >= LAST_RETRY;
      const message = type === "event_callback" ? await readEvent(payload, { inTime, isLastTry }) : undefined;
      const privateChannel = groupDMOf(payload);
      const where = message ?? privateChannel;
      if (!where || !(await workspaces.serves(where.workspaceId, inTime))) return {};
      if (!message) return { privateChannel };
      // A last try that fails is answered with a notice, which nobody expects for a change.
      const isChange = message.isEdit || message.isDeleted;
      return { message, privateChannel, mayRepeat: retry > 0, isLastTry: isLastTry && !isChange };
    },

    async command(fields: unknown, inTime: TimeLimit): Promise<Received<SlackPlace>> {
      const command = parsePayload(slashCommand, fields);
      const message = normaliseCommand(command);
      if (!(await workspaces.serves(message.workspaceId, inTime))) return { ack: privately(NOT_INSTALLED) };
      const marked = (await isForeign(command.team_id, command.enterprise_id, inTime)) ? asExternal(message) : message;
      return {
        message: await withNames(workspaces.get(message.workspaceId).directory, marked, inTime),
        privateChannel: groupDMNamed(command.channel_name, message),
        // Shows the command in the channel, so that the answer does not stand there without its question.
        ack: { response_type: "in_channel" },
        isLastTry: true,
        decline: privately,
      };
    },

    async interaction(payload: unknown, inTime: TimeLimit): Promise<Received<SlackPlace>> {
      const commented = readComment(payload);
      if (commented) return { rating: commented };
      const read = readInteraction(payload, app.rules.agentView);
      if (!read || !(await workspaces.serves(read.message.workspaceId, inTime))) return {};
      const { message, privateChannel, ...origin } = read;
      const workspace = workspaces.get(message.workspaceId);
      const marked = await markExternal(workspace, message, { ...origin, inTime, isLastTry: true });
      if (marked.action?.actionId === RATE_ACTION) return { rating: ratingOf(workspace.api, marked), privateChannel };
      const complete = marked.kind === "click" ? marked : await withLookUps(workspace, marked, inTime);
      // There is no `decline`, because Slack shows nothing of these acknowledgements.
      return { message: complete, privateChannel, isLastTry: true };
    },
  };
}

/** The Chat SDK's parser drops `authorizations`, knows no thread reply, edit or reaction, and checks no id. */
export async function receive(webhook: Webhook, signingSecret: string | undefined, read: PayloadReader) {
  const { headers, body, waitUntil } = webhook;
  if (!signingSecret) throw new WebhookError(401, "Webhooks need SLACK_SIGNING_SECRET. This bot uses Socket Mode.");
  await verify(webhook, signingSecret);
  const inTime = lookUpLimit(waitUntil);
  const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
  if (!isForm) return read.event(readJson(body), Number(headers.get("x-slack-retry-num")), inTime);

  const fields = Object.fromEntries(new URLSearchParams(body));
  if (fields.ssl_check) return {};
  if (fields.payload === undefined) return read.command(fields, inTime);
  return read.interaction(readJson(fields.payload), inTime);
}
