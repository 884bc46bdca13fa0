import { toHex } from "../../lib/support/crypto.ts";
import type { SignOptions } from "../platform/types.ts";
import { type Fields, nowInSeconds } from "../platform/values.ts";
import type { Guild } from "./guild.ts";

const WEBHOOK_URL = "http://127.0.0.1/api/webhooks/discord";

/** Makes the requests that reach the bot: signed interactions, and socket events that a listener forwards. */
export async function createDiscordWebhooks(guild: Guild) {
  const keys = (await crypto.subtle.generateKey("Ed25519", true, ["sign", "verify"])) as CryptoKeyPair;

  async function sign(body: string, options: SignOptions = {}): Promise<Request> {
    const { timestamp = nowInSeconds(), contentType = "application/json" } = options;
    const signature = await crypto.subtle.sign("Ed25519", keys.privateKey, new TextEncoder().encode(timestamp + body));
    const headers = {
      "content-type": contentType,
      "x-signature-timestamp": String(timestamp),
      "x-signature-ed25519": toHex(signature),
    };
    return new Request(WEBHOOK_URL, { method: "POST", headers, body });
  }

  function forwardEvent(name: string, data: Fields, timestamp = Date.now()): Request {
    return new Request(WEBHOOK_URL, {
      method: "POST",
      headers: { "content-type": "application/json", "x-discord-gateway-token": guild.token },
      body: JSON.stringify({ type: `GATEWAY_${name}`, timestamp, data }),
    });
  }

  const forward = async (channelId: string, message: Fields) =>
    forwardEvent("MESSAGE_CREATE", guild.toEvent(channelId, message));

  return { sign, forward, forwardEvent, publicKey: toHex(await crypto.subtle.exportKey("raw", keys.publicKey)) };
}

export type DiscordWebhooks = Awaited<ReturnType<typeof createDiscordWebhooks>>;
