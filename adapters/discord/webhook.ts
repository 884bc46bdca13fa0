import { codeOf, PlatformError } from "../../lib/contract/errors.ts";
import type { DiscordApi } from "./api.ts";
import { timeOf } from "./content.ts";
import { type DiscordPlace, SPENT } from "./place.ts";
import type { Input, Route } from "./protocol.ts";
import { CODES } from "./protocol.ts";

export const ORIGINAL = "@original";
/** An answer can overtake its interaction's acknowledgement, and until that arrives the token is unknown. */
const ACK_IN_FLIGHT_MS = 5000;

export class NotAcknowledged extends PlatformError {}

/** Calls an interaction's webhook. When its token is spent, the reply moves to the channel itself. */
export function viaWebhook(api: DiscordApi, applicationId: string) {
  const calling =
    <R extends Route & `${string} /webhooks/${string}`>(route: R) =>
    async (place: DiscordPlace, message?: string, body?: Input<R>) => {
      const params: Record<string, string> = {
        application: applicationId,
        token: place.secret ?? "",
        message: message ?? "",
      };
      try {
        return await api(route, params, body);
      } catch (cause) {
        const code = codeOf(cause);
        const isUnknown = code === CODES.UnknownWebhook || (code === CODES.UnknownMessage && message === ORIGINAL);
        if (isUnknown && Date.now() - timeOf(place.interaction ?? place.click ?? "0") < ACK_IN_FLIGHT_MS) {
          throw new NotAcknowledged("Discord has not seen the acknowledgement yet", { kind: "uncertain" }, { cause });
        }
        if (
          !isUnknown &&
          code !== CODES.InvalidWebhookToken &&
          code !== CODES.ThisInteractionHasHitTheMaximumNumberOfFollowUpMessages
        )
          throw cause;
        const moved = { ...place, secret: SPENT };
        throw new PlatformError("The interaction's token is spent", { kind: "moved", place: moved }, { cause });
      }
    };
  const post = calling("POST /webhooks/:application/:token");
  return {
    post: (place: DiscordPlace, body: Parameters<typeof post>[2]) => post(place, undefined, body),
    get: calling("GET /webhooks/:application/:token/messages/:message"),
    edit: calling("PATCH /webhooks/:application/:token/messages/:message"),
    remove: calling("DELETE /webhooks/:application/:token/messages/:message"),
  };
}
