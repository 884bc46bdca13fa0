import { toHex } from "../../lib/support/crypto.ts";
import type { SignOptions } from "../platform/types.ts";
import { type Fields, nowInSeconds } from "../platform/values.ts";
import { slackId, type Workspace } from "./workspace.ts";

const WEBHOOK_URL = "http://127.0.0.1/api/webhooks/slack";
const encoder = new TextEncoder();

/** Makes the requests that Slack would send to the bot. */
export async function createSlackWebhooks(workspace: Workspace) {
  const secret = encoder.encode(workspace.app.signingSecret);
  const key = await crypto.subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);

  async function sign(body: string, options: SignOptions = {}): Promise<Request> {
    const { timestamp = nowInSeconds(), contentType = "application/json" } = options;
    const signature = await crypto.subtle.sign("HMAC", key, encoder.encode(`v0:${timestamp}:${body}`));
    const headers = {
      "content-type": contentType,
      "x-slack-request-timestamp": String(timestamp),
      "x-slack-signature": `v0=${toHex(signature)}`,
    };
    return new Request(WEBHOOK_URL, { method: "POST", headers, body });
  }

  async function callback(fields: Fields, retry = 0): Promise<Request> {
    const envelope = {
      type: "event_callback",
      enterprise_id: workspace.enterpriseId,
      api_app_id: workspace.app.id,
      event_id: slackId("Ev"),
      event_time: nowInSeconds(),
    };
    const request = await sign(JSON.stringify({ ...envelope, ...fields }));
    if (retry > 0) {
      request.headers.set("x-slack-retry-num", String(retry));
      request.headers.set("x-slack-retry-reason", "http_timeout");
    }
    return request;
  }

  function event(type: string, channel: string, message: Fields, retry = 0, teamId = workspace.teamId) {
    const { botUserId, enterpriseId = null, isOrgWide } = workspace;
    const channelType = type === "message" ? workspace.channels.get(channel) : undefined;
    const installation = { enterprise_id: enterpriseId, team_id: isOrgWide ? null : teamId };
    const fields = {
      // It is the author's workspace, where that is another.
      team_id: workspace.foreignTeamOf(String(message.user)) ?? teamId,
      is_ext_shared_channel: workspace.shared.has(channel),
      authorizations: [{ ...installation, user_id: botUserId, is_bot: true, is_enterprise_install: isOrgWide }],
      event: { ...(!message.item && { channel }), channel_type: channelType, event_ts: message.ts, ...message, type },
    };
    return callback(fields, retry);
  }

  /** An event about the app itself. It has no `authorizations`. */
  const appEvent = (event: Fields, retry?: number) =>
    callback({ team_id: workspace.isOrgWide ? undefined : workspace.teamId, event }, retry);

  return { sign, event, appEvent };
}

export type SlackWebhooks = Awaited<ReturnType<typeof createSlackWebhooks>>;
