import { WebhookError } from "../../lib/contract/errors.ts";
import type { Received, Webhook } from "../../lib/contract/webhook.ts";
import { readJson } from "../../lib/support/parse.ts";
import { hurrying } from "./hurry.ts";
import type { PayloadReader } from "./payloads.ts";
import type { SlackPlace } from "./place.ts";
import { verify } from "./verify.ts";

/** The Chat SDK's parser drops `authorizations`, knows no thread reply, edit or reaction, and checks no id. */
export function createReceiver(signingSecret: string | undefined, read: PayloadReader) {
  return async (webhook: Webhook): Promise<Received<SlackPlace>> => {
    const { headers, body, waitUntil } = webhook;
    if (!signingSecret) throw new WebhookError(401, "Webhooks need SLACK_SIGNING_SECRET. This bot uses Socket Mode.");
    await verify(webhook, signingSecret);
    const hurry = hurrying(waitUntil);
    const isForm = headers.get("content-type")?.startsWith("application/x-www-form-urlencoded");
    if (!isForm) return read.event(readJson(body), Number(headers.get("x-slack-retry-num")), hurry);

    const fields = Object.fromEntries(new URLSearchParams(body));
    if (fields.ssl_check) return {};
    return fields.payload === undefined
      ? read.command(fields, hurry)
      : read.interaction(readJson(fields.payload), hurry);
  };
}
