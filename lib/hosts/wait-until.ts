import type { Context } from "hono";
import type { ChannelOptions, WaitUntil } from "../config/options.ts";

type WithWaitUntil = { waitUntil?: WaitUntil } | undefined;

const bound = (owner: WithWaitUntil): WaitUntil | undefined =>
  typeof owner?.waitUntil === "function" ? (work) => owner.waitUntil?.(work) : undefined;

function executionContext(c: Context): WithWaitUntil {
  try {
    return c.executionCtx;
  } catch {
    // Hono throws where the runtime has none.
    return undefined;
  }
}

/** What `@vercel/functions` does, which would cost every other host 20 ms at its start. */
function onVercel(): WaitUntil | undefined {
  const current = (globalThis as Record<symbol, { get?(): WithWaitUntil }>)[Symbol.for("@vercel/request-context")];
  return bound(current?.get?.());
}

const onNetlify = (c: Context) =>
  bound(c.env?.context) ?? bound((globalThis as { Netlify?: { context?: WithWaitUntil } }).Netlify?.context);

export const configuredWaitUntil = (options: ChannelOptions, c: Context): WaitUntil | undefined =>
  options.waitUntil ?? options.resolveWaitUntil?.(c);

/** The way to outlive this request. A long-lived server has none, and needs none. */
export const resolveWaitUntil = (options: ChannelOptions, c: Context): WaitUntil | undefined =>
  configuredWaitUntil(options, c) ?? onVercel() ?? bound(executionContext(c)) ?? onNetlify(c);
