import type { APIInteractionResponse } from "discord-api-types/v10";
import { parsePayload } from "../../../lib/support/parse.ts";
import { interaction } from "../interactions.ts";
import { readInteraction } from "../receive.ts";
import { type Context, retry } from "./context.ts";

/** Discord waits three seconds for the response. */
const MAX_FAILURES = 2;

const callback = interaction.pick({ id: true, token: true });

/**
 * Serves a command or a click of an app that has no Interactions Endpoint URL. What would be the webhook's response
 * is posted instead. Rejects only when the listening ends.
 */
export async function serveInteraction(context: Context, payload: unknown, mayRepeat: boolean): Promise<void> {
  const { api, accept, signal, log } = context;
  try {
    const { id, token } = parsePayload(callback, payload);
    const { body } = await accept({ ...(await readInteraction(payload, context)), mayRepeat });
    const ids = { interaction: id, token };
    const respond = () => api("POST /interactions/:interaction/:token/callback", ids, body as APIInteractionResponse);
    if (body) await retry(context, "Responding to a Discord interaction", respond, MAX_FAILURES);
  } catch (error) {
    signal.throwIfAborted();
    // A replay has had its response, or is too late for one. Its turn then answers without the token.
    log[mayRepeat ? "debug" : "warn"]("A Discord interaction got no response", { error });
  }
}
