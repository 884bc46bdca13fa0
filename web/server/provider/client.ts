import * as oidc from "openid-client";
import type { Fetch } from "../../../lib/contract/host.ts";
import { cached } from "../../../lib/support/cache.ts";
import { type Claims, GOOGLE } from "./claims.ts";
import type { ProviderSettings } from "./settings.ts";

const TIMEOUT_SECONDS = 10;
const DISCOVER_AGAIN_MS = 3_600_000;

/** What ties the provider's answer to the browser that asked. */
export type Checks = Record<"state" | "nonce" | "verifier", string>;

/** In the body where the provider takes that, as providers disagree on how the header is encoded. */
const withSecret =
  (secret: string): oidc.ClientAuth =>
  (server, ...rest) => {
    const takesPost = server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (takesPost ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...rest);
  };

/** The authorization code flow, with PKCE. */
export function createClient(settings: ProviderSettings, fetch: Fetch) {
  const { issuer, clientId, clientSecret, groupsClaim } = settings;
  const needsGroups = settings.groups.length > 0 || settings.adminGroups.length > 0;
  const discover = cached(
    () =>
      oidc.discovery(new URL(issuer), clientId, undefined, clientSecret ? withSecret(clientSecret) : oidc.None(), {
        [oidc.customFetch]: (url, init) => fetch(url, init as RequestInit),
        timeout: TIMEOUT_SECONDS,
        // The settings take http only on this machine.
        execute: issuer.startsWith("http:") ? [oidc.allowInsecureRequests] : [],
      }),
    DISCOVER_AGAIN_MS,
  );

  return {
    async addressFor(redirectUri: string, { state, nonce, verifier }: Checks, choosesAccount = false): Promise<string> {
      const config = await discover(issuer);
      const asksGroups = needsGroups && config.serverMetadata().scopes_supported?.includes("groups");
      // Every provider must take `login`, but Google documents only its own word.
      const prompt = issuer === GOOGLE ? "select_account" : "login";
      return oidc.buildAuthorizationUrl(config, {
        ...{ redirect_uri: redirectUri, state, nonce },
        ...(choosesAccount && { prompt }),
        scope: settings.scopes ?? `openid email profile${asksGroups ? " groups" : ""}`,
        code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
        code_challenge_method: "S256",
      }).href;
    },

    async claimsOf(callback: URL, { state, nonce, verifier }: Checks): Promise<Claims> {
      const config = await discover(issuer);
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(config, callback, checks);
      const claims = tokens.claims();
      if (!claims) throw new Error("The provider gave no ID token.");
      const wanted = ["name", "email", "email_verified", ...(needsGroups ? [groupsClaim] : [])];
      if (wanted.every((name) => name in claims) || !config.serverMetadata().userinfo_endpoint) return claims;
      const more = await oidc.fetchUserInfo(config, tokens.access_token, claims.sub);
      // One address must not be taken as verified on the strength of another.
      const isOtherEmail = "email" in claims && claims.email !== more.email;
      return { ...more, ...(isOtherEmail && { email_verified: undefined }), ...claims };
    },
  };
}
