import { WebhookError } from "../../lib/contract/errors.ts";
import type { Webhook } from "../../lib/contract/webhook.ts";

const REPLAY_WINDOW_SECONDS = 300;

const fromHex = (hex: string) => Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16));

/** The Chat SDK's check accepts a signature of any age, and is behind the entry point that loads discord.js. */
export function createVerifier(publicKey: string) {
  const encoder = new TextEncoder();
  let key: CryptoKey | undefined;

  return async ({ headers, body }: Webhook): Promise<void> => {
    const signature = headers.get("x-signature-ed25519") ?? "";
    const timestamp = headers.get("x-signature-timestamp") ?? "";
    if (!/^[\da-f]{128}$/i.test(signature)) throw new WebhookError(401, "The Discord signature is missing.");
    if (!(Math.abs(Date.now() / 1000 - Number(timestamp)) <= REPLAY_WINDOW_SECONDS)) {
      throw new WebhookError(401, "The Discord timestamp is too old.");
    }
    key ??= await crypto.subtle.importKey("raw", fromHex(publicKey), "Ed25519", false, ["verify"]);
    const isValid = await crypto.subtle.verify("Ed25519", key, fromHex(signature), encoder.encode(timestamp + body));
    if (!isValid) throw new WebhookError(401, "The Discord signature is invalid.");
  };
}
