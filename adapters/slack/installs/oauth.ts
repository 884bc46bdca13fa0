import { encodeSlackApiBody } from "@chat-adapter/slack/api";
import { PlatformError } from "../../../lib/contract/errors.ts";
import type { Fetch } from "../../../lib/contract/host.ts";
import { exchange } from "../../../lib/support/exchange.ts";
import { type Args, type Result, resultOf } from "../api.ts";

export const OAUTH_TIMEOUT_MS = 5000;
/** Of its life, which is twelve hours. The rest is time to get through an outage. */
const REFRESH_AFTER_SHARE = 5 / 6;

type Client = Pick<Args<"oauth.v2.access">, "client_id" | "client_secret">;

/** Times are in milliseconds since 1970. All but the token come only with rotation. */
export interface Access {
  token: string;
  refreshToken?: string | undefined;
  refreshAt?: number | undefined;
  expiresAt?: number | undefined;
}

export interface Installation extends Access {
  name: string | undefined;
  /** That of its links. */
  hostname?: string | undefined;
  scopes: string[];
  installedAt: number;
}

function accessOf({
  access_token: token,
  refresh_token: refreshToken,
  expires_in: seconds,
}: Result<"oauth.v2.access">) {
  if (!token) throw new PlatformError("Slack granted no token", { kind: "uncertain" });
  const after = (share: number) => seconds && Date.now() + seconds * 1000 * share;
  return { token, refreshToken, refreshAt: after(REFRESH_AFTER_SHARE), expiresAt: after(1) };
}

export type OAuth = ReturnType<typeof createOAuth>;

/** The Chat SDK has OAuth only in its full adapter, which loads in 150 ms and renews no token. */
export function createOAuth(apiUrl: string, client: Client, fetch: Fetch) {
  async function ask(args: Omit<Args<"oauth.v2.access">, keyof Client>) {
    const { body, contentType } = encodeSlackApiBody({ ...client, ...args });
    const init = { method: "POST", headers: { "content-type": contentType }, body };
    const response = await exchange(fetch, `${apiUrl}oauth.v2.access`, init, OAUTH_TIMEOUT_MS);
    return resultOf("oauth.v2.access", response);
  }

  return {
    authorizeUrl(scopes: string[], redirectUri: string, state: string): string {
      const query = { client_id: client.client_id, scope: scopes.join(","), redirect_uri: redirectUri, state };
      return `${new URL("../oauth/v2/authorize", apiUrl)}?${new URLSearchParams(query)}`;
    },

    async install(code: string, redirectUri: string): Promise<{ id: string; installation: Installation }> {
      const grant = await ask({ code, redirect_uri: redirectUri });
      const owner = grant.is_enterprise_install ? grant.enterprise : grant.team;
      if (!owner?.id) throw new PlatformError("Slack named no workspace for the install", { kind: "rejected" });
      const scopes = grant.scope?.split(",") ?? [];
      return { id: owner.id, installation: { ...accessOf(grant), name: owner.name, scopes, installedAt: Date.now() } };
    },

    refresh: async (refreshToken: string): Promise<Access> =>
      accessOf(await ask({ grant_type: "refresh_token", refresh_token: refreshToken })),
  };
}
