import type { Host } from "./host.ts";
import type { Received } from "./webhook.ts";

/** What an adapter's own route is given. */
export interface Site {
  host: Host;
  /** Stores a message as a webhook's would be. */
  accept(received: Received): Promise<{ status: number; body?: object | undefined; isIgnored?: boolean }>;
}

/** Routes of an adapter's own, outside the webhook. */
export interface Routes {
  /** Nothing, for a path that is none of them. */
  handle(request: Request, site: Site): Promise<Response> | undefined;
  /** Makes an invite link or an API key for the operator, who has been checked. */
  admit?(what: "invites" | "keys", request: Request): Promise<object>;
}
