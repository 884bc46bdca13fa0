import { WebhookError } from "../../lib/contract/errors.ts";
import type { Admits, Received, Webhook } from "../../lib/contract/webhook.ts";
import { digest } from "../../lib/support/digest.ts";
import { capture } from "./capture.ts";
import type { BridgePlace, Link } from "./link.ts";
import { normalise } from "./normalise.ts";

/** The Chat SDK gives clicks, reactions and commands no id. A redelivery has the same body, so that names them. */
const digestOf = async (body: string) => (await digest(body)).slice(0, 16);

export function createReceiver(link: Link, admits: Admits) {
  return async ({ url, method, headers, body }: Webhook): Promise<Received<BridgePlace>> => {
    await link.ready();
    const request = new Request(url, { method, headers, body: ["GET", "HEAD"].includes(method) ? null : body });
    const { response, handed } = await capture(link, request);
    if ([400, 401, 403].includes(response.status)) {
      const reason = (await response.text()).slice(0, 200);
      throw new WebhookError(response.status === 400 ? 400 : 401, reason || "The adapter refused the webhook.");
    }
    if (!response.ok) return { response };
    const id = handed.every((event) => "message" in event) ? "" : await digestOf(body);
    const [message, ...more] = handed.flatMap((event, index) => normalise(link, admits, event, id, index) ?? []);
    return { message, more, response };
  };
}
