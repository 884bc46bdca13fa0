import { PERIODS, RULE_LISTS, SCOPES, unitsOf } from "../../lib/config/policy.ts";
import type { Env } from "../../lib/contract/host.ts";
import { type Verdict, warn } from "./check.ts";

/** The variables whose absence is no error, so that nothing else would reveal a misspelling. */
const OPTIONAL = [
  ...`ADMIN_ACTION_DAYS ADMIN_TOKEN ALERT_CHANNEL ALERT_EVERY_MINUTES ALLOW_BYSTANDERS ALLOW_DMS ALLOW_EXTERNAL
    CONSOLE_SHOW_DMS CRON_SECRET
    DISCORD_GATEWAY ENCRYPTION_KEY ENCRYPTION_KEY_FALLBACKS ERASE_AFTER_UNINSTALL_DAYS FALLBACK_MODELS INSTRUCTIONS LOG_LEVEL
    MEMORY_TOOLS MODEL_PRICES MODEL_TIMEOUT_MS OCR_MODEL PUBLIC_URL RETENTION_DAYS SCHEDULE_TOOL SLACK_AGENT_VIEW
    SLACK_APP_TOKEN SLACK_INSTALLS SLACK_ORG_WIDE SLACK_TOKEN_ROTATION TIME_ZONE TOOL_DETAIL_DAYS TRANSCRIPTION_MODEL
    WEB_EMBED_ORIGINS WEB_OIDC_ADMINS WEB_OIDC_CLIENT_SECRET WEB_OIDC_DOMAINS WEB_OIDC_GROUPS WEB_OIDC_GROUPS_CLAIM
    WEB_OIDC_ISSUER WEB_OIDC_NAME WEB_OIDC_SCOPES WEB_OIDC_SESSION_HOURS WEB_OIDC_WORKSPACE`.split(/\s+/),
  ...RULE_LISTS.flatMap((list) => [`ALLOW_${list}`, `DENY_${list}`]),
  ...SCOPES.flatMap((scope) =>
    unitsOf(scope).flatMap((unit) => PERIODS.map((period) => `${scope}_${unit}_PER_${period}`)),
  ),
].map((name) => name.toUpperCase());

/** Leaves out case, underscores and plurals, and reads other words for "allow" and "deny" as those. */
const stemOf = (name: string) =>
  name
    .toUpperCase()
    .replace(/^(ALLOWED|WHITELIST)_/, "ALLOW_")
    .replace(/^(DENIED|BLOCK|BLOCKED|BANNED|BLACKLIST)_/, "DENY_")
    .replace(/_IDS?$/, "")
    .replace(/S?(_|$)/g, "");

/** The word, and the word without each of its letters. Two words that share one of these are a slip of the hand apart. */
const slipsOf = (word: string) => [word, ...[...word].map((_, at) => word.slice(0, at) + word.slice(at + 1))];

/** Warns of each variable that the bot does not read, but that is nearly one which is not set. */
export function misspelt(env: Env): Verdict[] {
  const unset = OPTIONAL.filter((name) => !env[name]).map((name) => ({ name, slips: new Set(slipsOf(stemOf(name))) }));
  return Object.keys(env)
    .filter((given) => !OPTIONAL.includes(given))
    .flatMap((given) => {
      const own = slipsOf(stemOf(given));
      const meant = unset.find(({ slips }) => own.some((slip) => slips.has(slip)));
      return meant
        ? warn(`${given} is set, but the bot does not read it.`, `If ${meant.name} is meant, rename it.`)
        : [];
    });
}
