import { WebhookError } from "../../lib/contract/errors.ts";
import type { Webhook } from "../../lib/contract/webhook.ts";
import { hmac } from "../../lib/support/digest.ts";
import { isSameSecret } from "../../lib/support/secret.ts";

const MAX_SKEW_SECONDS = 300;

/** The Chat SDK's check is right, but goes through Web Crypto: 0.17 ms of CPU against 0.04, twice for each mention. */
export async function verify({ headers, body }: Webhook, signingSecret: string): Promise<void> {
  const [timestamp, signature] = [headers.get("x-slack-request-timestamp"), headers.get("x-slack-signature")];
  if (!timestamp || !signature) throw new WebhookError(401, "Slack's signature headers are missing.");
  if (!(Math.abs(Math.floor(Date.now() / 1000) - Number(timestamp)) <= MAX_SKEW_SECONDS))
    throw new WebhookError(401, "Slack's timestamp is too old, or this machine's clock is wrong.");
  if (!isSameSecret(signature, await signatureOf(signingSecret, timestamp, body)))
    throw new WebhookError(401, "Slack's signature is invalid. Check SLACK_SIGNING_SECRET.");
}

export const signatureOf = async (signingSecret: string, timestamp: string, body: string) =>
  `v0=${await hmac(signingSecret, `v0:${timestamp}:${body}`)}`;
