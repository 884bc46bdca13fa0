import { parse, serialize } from "hono/utils/cookie";
import { randomSecret } from "./crypto.ts";
import { createSecretSafe, type SafeServices } from "./safe.ts";

export const FLOW_MS = 600_000;

/**
 * What has to be remembered while a browser is away at an authorization server. It is stored under its `state` and a
 * cookie together, so that only the browser that began it can end it, once, and in time.
 */
export function createBrowserFlows<T>(kind: string, publicUrl: string, services: SafeServices) {
  const flows = createSecretSafe<T>(`${kind}:flow`, services);
  const isSecure = new URL(publicUrl).protocol === "https:";
  const cookieName = (state: string) => `${isSecure ? "__Host-" : ""}oauth-${state.slice(0, 12)}`;
  const cookie = (state: string, value: string, ms: number) =>
    serialize(cookieName(state), value, {
      maxAge: ms / 1000,
      path: "/",
      httpOnly: true,
      sameSite: "Lax",
      secure: isSecure,
    });

  return {
    /** Returns the cookie to set. */
    async begin(state: string, flow: T): Promise<string> {
      const browser = randomSecret();
      await flows.set([state, browser], flow, FLOW_MS);
      return cookie(state, browser, FLOW_MS);
    },

    /** Returns the flow of a callback, and the cookie that clears its own. */
    async end({ url, headers }: Request): Promise<{ flow: T; cookie: string } | undefined> {
      const state = new URL(url).searchParams.get("state") ?? "";
      const browser = parse(headers.get("cookie") ?? "")[cookieName(state)];
      const flow = browser ? await flows.take([state, browser]) : undefined;
      return flow && { flow, cookie: cookie(state, "", 0) };
    },
  };
}
