import { verifySlackSignature } from "@chat-adapter/slack/webhook";
import type { Received, Webhook } from "../../lib/contract/adapter.ts";
import { WebhookError } from "../../lib/contract/errors.ts";
import { readJson } from "../../lib/support/parse.ts";
import { hurrying } from "./hurry.ts";
import type { PayloadReader } from "./payloads.ts";
import type { SlackPlace } from "./place.ts";

export function createReceiver(signingSecret: string | undefined, read: PayloadReader) {
  return async ({ headers, body, waitUntil }: Webhook): Promise<Received<SlackPlace>> => {
    if (!signingSecret) throw new WebhookError(401, "Webhooks need SLACK_SIGNING_SECRET. This bot uses Socket Mode.");
    await verifySlackSignature(body, headers, { signingSecret }).catch((error: Error) => {
      throw new WebhookError(401, `${error.message}.`);
    });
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
