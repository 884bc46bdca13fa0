import * as z from "zod";
import { type Environment, originOf } from "../../config/environment.ts";
import { ConfigError } from "../../contract/errors.ts";
import { baseUrl, wholeNumber } from "../../support/fields.ts";
import { hasAll, parseConfig } from "../../support/parse.ts";

const variables = z.object({
  QSTASH_URL: baseUrl.default("https://qstash.upstash.io"),
  WAKE_INTERVAL_SECONDS: wholeNumber(5, 600).default(15),
});

export type Settings = ReturnType<typeof readSettings>;

export function readSettings({ env, deployment, CRON_SECRET, PUBLIC_URL }: Environment) {
  const { QSTASH_URL, WAKE_INTERVAL_SECONDS } = parseConfig(variables, env);
  const isProduction = deployment === "production";
  // Production's own domain always leads to the current release. A preview inherits it, and must never call it.
  const origin = isProduction ? (PUBLIC_URL ?? originOf(env.VERCEL_PROJECT_PRODUCTION_URL)) : originOf(env.VERCEL_URL);
  if (!origin) {
    const fix = "Give the project access to Vercel's system environment variables";
    throw new ConfigError(
      `This deployment does not know its address. ${fix}${isProduction ? ", or set PUBLIC_URL" : ""}.`,
    );
  }
  const { QSTASH_TOKEN, QSTASH_CURRENT_SIGNING_KEY, QSTASH_NEXT_SIGNING_KEY } = env;
  const keys = { QSTASH_TOKEN, QSTASH_CURRENT_SIGNING_KEY, QSTASH_NEXT_SIGNING_KEY };
  const bypass = env.VERCEL_AUTOMATION_BYPASS_SECRET;

  return {
    isProduction,
    release: env.VERCEL_DEPLOYMENT_ID ?? "",
    cronSecret: CRON_SECRET,
    wakeUrl: `${origin}/api/wake`,
    /** What a call needs to get past Deployment Protection. */
    wakeHeaders: (bypass ? { "x-vercel-protection-bypass": bypass } : {}) as Record<string, string>,
    wakeIntervalMs: WAKE_INTERVAL_SECONDS * 1000,
    qstash: hasAll(keys)
      ? {
          url: QSTASH_URL,
          token: keys.QSTASH_TOKEN,
          currentSigningKey: keys.QSTASH_CURRENT_SIGNING_KEY,
          nextSigningKey: keys.QSTASH_NEXT_SIGNING_KEY,
        }
      : undefined,
  };
}
