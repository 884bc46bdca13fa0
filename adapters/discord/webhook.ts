import { codeOf, PlatformError } from "../../lib/contract/errors.ts";
import { CODES, type DiscordApi } from "./api.ts";
import { timeOf } from "./content.ts";
import { type DiscordPlace, SPENT } from "./place.ts";

export const ORIGINAL = "/messages/@original";
/** An answer can overtake its interaction's acknowledgement, and until that arrives the token is unknown. */
const ACK_IN_FLIGHT_MS = 5000;

export class NotAcknowledged extends PlatformError {}

/** Calls an interaction's webhook. When its token is spent, the reply moves to the channel itself. */
export function viaWebhook(api: DiscordApi, applicationId: string) {
  return async <Result>(place: DiscordPlace, method: string, path: string, body?: object): Promise<Result> => {
    try {
      return await api<Result>(method, `/webhooks/${applicationId}/${place.secret}${path}`, body);
    } catch (cause) {
      const code = codeOf(cause);
      const isUnknown = code === CODES.unknownWebhook || (code === CODES.unknownMessage && path === ORIGINAL);
      if (isUnknown && Date.now() - timeOf(place.interaction ?? place.click ?? "0") < ACK_IN_FLIGHT_MS) {
        throw new NotAcknowledged("Discord has not seen the acknowledgement yet", { kind: "uncertain" }, { cause });
      }
      if (!isUnknown && code !== CODES.invalidWebhookToken && code !== CODES.tooManyFollowUps) throw cause;
      const moved = { ...place, secret: SPENT };
      throw new PlatformError("The interaction's token is spent", { kind: "moved", place: moved }, { cause });
    }
  };
}
