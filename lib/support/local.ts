import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";

const PROXY_HEADER =
  /^(?:forwarded|via|cdn-loop|(?:x-forwarded|x-original|x-envoy|cf|fly|ngrok|tailscale)-.+|x-real-ip|(?:.+-)?client-ip)$/;
const LOOPBACK_HOST = /^(?:localhost|127(?:\.\d{1,3}){3}|\[::1\])(?::\d+)?$/i;
const LOOPBACK_ADDRESS = /^(?:::1|(?:::ffff:)?127(?:\.\d{1,3}){3})$/;

/** The address at the other end of the socket, which only a Node server knows. */
export const peerOf = (c: Context): string | undefined =>
  (c.env as Partial<HttpBindings> | undefined)?.incoming?.socket.remoteAddress;

/**
 * Development needs no sign-in and spends the model's budget, while its port may be open to a tunnel for real
 * webhooks. So it serves only this machine, and only its own pages may write. The reason lacks its subject.
 */
export function whyNotLocal({ headers, method }: Pick<Request, "headers" | "method">, peer = ""): string | undefined {
  const host = headers.get("host") ?? "";
  if ([...headers.keys()].some((name) => PROXY_HEADER.test(name))) {
    return "does not answer through a tunnel or proxy. Open it at localhost.";
  }
  // The Host check stops a site that points its own name at 127.0.0.1.
  if (!LOOPBACK_ADDRESS.test(peer) || !LOOPBACK_HOST.test(host)) {
    return "answers only on the machine that runs it. Open it at localhost.";
  }
  const isOwnPage =
    (headers.get("sec-fetch-site") ?? "same-origin") === "same-origin" &&
    (headers.get("origin") ?? `http://${host}`) === `http://${host}`;
  if (method !== "GET" && method !== "HEAD" && !isOwnPage) return "takes messages only from its own page.";
  return undefined;
}
