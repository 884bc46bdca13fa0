import { codeOf, PlatformError, type Trouble } from "../../lib/contract/errors.ts";
import type { SlackPlace } from "./place.ts";

const DEAD_TOKEN = ["invalid_auth", "account_inactive", "token_revoked", "token_expired"];
const RATE_LIMITED = ["ratelimited", "rate_limited", "message_limit_exceeded"];
const DEFAULT_WAIT_MS = 2000;

/** Slack's errors, by what to do next. Any other is a refusal of the content. */
const CODES = {
  uncertain: `internal_error unknown_error fatal_error service_unavailable request_timeout update_failed accesslimited
    team_added_to_org org_login_required external_channel_migrating unreadable`,
  // No edit can mend `block_mismatch`, as it is about the blocks that the message already has.
  gone: "message_not_found cant_update_message edit_window_closed message_not_owned_by_app block_mismatch",
  forbidden: `channel_not_found not_in_channel channel_is_limited_access is_archived is_inactive thread_not_found
    user_not_in_channel cannot_reply_to_message messages_tab_disabled not_authed missing_scope no_permission access_denied ekm_access_denied
    app_access_restricted team_access_not_granted team_not_found enterprise_is_restricted not_allowed_token_type
    two_factor_setup_required`,
};

export const INSTALL_IT = "Send its admin a link to install it, from POST /api/admin/workspaces/invites.";

export const retryAfterMs = (headers: Headers) => 1000 * Number(headers.get("retry-after"));

export function troubleFor(code: string, headers: Headers): Trouble {
  if (RATE_LIMITED.includes(code)) return { kind: "limited", retryAfterMs: retryAfterMs(headers) || DEFAULT_WAIT_MS };
  if (DEAD_TOKEN.includes(code))
    return { kind: "forbidden", fix: "Slack refuses the bot's token. Install the app again." };
  if (code.startsWith("restricted_action")) return { kind: "forbidden" };
  const kinds = Object.keys(CODES) as (keyof typeof CODES)[];
  return { kind: kinds.find((kind) => CODES[kind].split(/\s+/).includes(code)) ?? "rejected" };
}

export const isDeadToken = (error: unknown) => DEAD_TOKEN.includes(String(codeOf(error)));

export const moved = (place: SlackPlace, cause: unknown) =>
  new PlatformError("Slack needs another way to show this reply", { kind: "moved", place }, { cause });
