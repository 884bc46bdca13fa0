import type { AppUninstalledEvent, OauthV2AccessResponse, TokensRevokedEvent } from "@slack/web-api";
import type { Sent } from "../platform/types.ts";
import { type Fields, type Part, randomHex } from "../platform/values.ts";
import type { Given } from "./chat-methods.ts";
import { ensure } from "./errors.ts";
import type { SlackWebhooks } from "./webhooks.ts";
import type { App, Workspace } from "./workspace.ts";

const TOKEN_SECONDS = 43_200;

export function checkClient(app: App, args: Given<"apps.uninstall">): void {
  ensure(args.client_id === app.clientId, "invalid_client_id");
  ensure(args.client_secret === app.clientSecret, "bad_client_secret");
}

/** `oauth.v2.access`, in the workspace that its code or its refresh token belongs to. */
export function grantAccess(workspace: Workspace, args: Given<"oauth.v2.access">): Fields {
  const { app, tokens, enterpriseId, isOrgWide } = workspace;
  checkClient(app, args);
  if (args.grant_type === "refresh_token") tokens.spendRefresh(String(args.refresh_token));
  else {
    const approval = app.codes.get(String(args.code));
    ensure(approval, "invalid_code");
    ensure(approval.redirectUri === args.redirect_uri, "bad_redirect_uri");
    app.codes.delete(String(args.code));
    workspace.scopes = approval.scopes;
  }
  return {
    app_id: app.id,
    authed_user: { id: workspace.userId },
    token_type: "bot",
    access_token: tokens.issue(),
    refresh_token: app.rotatesTokens ? tokens.issueRefresh() : undefined,
    expires_in: app.rotatesTokens ? TOKEN_SECONDS : undefined,
    scope: workspace.scopes.join(","),
    bot_user_id: workspace.botUserId,
    team: isOrgWide ? null : { id: workspace.teamId, name: workspace.name },
    enterprise: enterpriseId ? { id: enterpriseId, name: "Organisation" } : null,
    is_enterprise_install: isOrgWide,
  } satisfies Part<{ [Name in keyof OauthV2AccessResponse]: OauthV2AccessResponse[Name] | null }>;
}

/** What a workspace's administrator does with the app, and what time does to its tokens. */
export function createSlackAdmin(workspace: Workspace, webhooks: SlackWebhooks) {
  const { app, tokens } = workspace;

  const announce = (event: AppUninstalledEvent | TokensRevokedEvent): Sent => ({
    id: workspace.nextTs(),
    channel: "",
    room: "",
    webhooks: async ({ retry } = {}) => [await webhooks.appEvent({ ...event }, retry)],
    acknowledge: async () => {},
  });

  return {
    approveInstall(authorizeUrl: string): string {
      const url = new URL(authorizeUrl);
      const {
        client_id: client,
        scope = "",
        redirect_uri: redirectUri,
        state = "",
      } = Object.fromEntries(url.searchParams);
      if (!authorizeUrl.startsWith(`${app.origin}/oauth/v2/authorize?`) || client !== app.clientId || !redirectUri)
        throw new Error(`Slack would refuse to open ${authorizeUrl}`);
      const code = randomHex(32);
      app.codes.set(code, { workspace, scopes: scope.split(","), redirectUri });
      return `${redirectUri}?${new URLSearchParams({ code, state })}`;
    },
    uninstall(): Sent {
      tokens.end("account_inactive");
      return announce({ type: "app_uninstalled" });
    },
    revokeTokens(whose: "bot" | "oauth"): Sent {
      if (whose === "bot") tokens.end("token_revoked");
      const owner = whose === "bot" ? workspace.botUserId : workspace.userId;
      return announce({ type: "tokens_revoked", tokens: { oauth: [], bot: [], [whose]: [owner] } });
    },
    expireTokens: () => tokens.end("token_expired"),
    endRefreshGrace: () => tokens.endGrace(),
  };
}
