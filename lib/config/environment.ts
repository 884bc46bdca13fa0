import * as z from "zod";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import { baseUrl, flag, httpUrl, wholeNumber } from "../support/fields.ts";
import { LOG_LEVELS } from "../support/log.ts";
import { hasAll, parseConfig, presentVariables } from "../support/parse.ts";

const ENCODED = "with any special character in its password percent-encoded";
const isEncoded = (url: string) => !/%(?![\da-f]{2})/i.test(url);
const postgresUrl = z
  .url({ protocol: /^postgres(ql)?$/, error: `must be a postgres:// address, ${ENCODED}` })
  .optional();
const redisError = `must be a redis:// or rediss:// address, ${ENCODED}, and a number as its database`;
const redisUrl = z
  .url({ protocol: /^rediss?$/, error: redisError, abort: true })
  .refine((url) => isEncoded(url) && /^\/?\d*$/.test(new URL(url).pathname), redisError)
  .optional();

const variables = z.object({
  NODE_ENV: z.string().optional(),
  PORT: wholeNumber(0, 65_535).default(3000),
  HOST: z.string().optional(),
  LOG_LEVEL: z.string().toLowerCase().pipe(z.enum(LOG_LEVELS)).default("info"),
  MODEL: z.string().optional(),
  MODEL_TIMEOUT_MS: wholeNumber(100, 3_600_000).default(60_000),
  MAX_WAIT_MS: wholeNumber(0, 3_600_000).default(600_000),
  MAX_TURNS: wholeNumber(1, 100_000).optional(),
  MAX_MODEL_CALLS: wholeNumber(1, 100_000).optional(),
  MAX_TOOL_CALLS: wholeNumber(1, 100_000).optional(),
  MAX_FILE_MB: wholeNumber(1, 100_000).optional(),
  INSTRUCTIONS: z.string().optional(),
  MEMORY_TOOLS: flag.default(true),
  CONSOLE_SHOW_DMS: flag.default(false),
  MCP_URL: httpUrl.optional(),
  MCP_TOKEN: z.string().optional(),
  DATABASE_URL: postgresUrl,
  NEON_FETCH_ENDPOINT: httpUrl.optional(),
  UPSTASH_REDIS_REST_URL: httpUrl.optional(),
  UPSTASH_REDIS_REST_TOKEN: z.string().optional(),
  REDIS_URL: redisUrl,
  KV_REST_API_URL: httpUrl.optional(),
  KV_REST_API_TOKEN: z.string().optional(),
  POLL_MS: wholeNumber(100, 600_000).optional(),
  CRON_SECRET: z.string().min(16, "must be at least 16 characters").optional(),
  ADMIN_TOKEN: z.string().min(16, "must be at least 16 characters. `openssl rand -hex 24` makes one.").optional(),
  PUBLIC_URL: baseUrl.optional(),
  THREADLINE_ENV: z
    .string()
    .regex(/^[\w-]{1,40}$/, "must be one word, such as production or staging")
    .optional(),
  EMBEDDED_STORES: flag.optional(),
  FILES_DIR: z.string().optional(),
  DATA_DIR: z.string().default(".threadline"),
});

function redisOverHttp(env: Env, prefix: string) {
  const [url = "", token = ""] = [env[`${prefix}_URL`], env[`${prefix}_TOKEN`]];
  return hasAll({ [`${prefix}_URL`]: url, [`${prefix}_TOKEN`]: token }) ? { url, token } : undefined;
}

/** Vercel names a deployment's addresses without their scheme. */
export const originOf = (domain: string | undefined) =>
  domain && `${/^(localhost|127\.0\.0\.1)(:|$)/.test(domain) ? "http" : "https"}://${domain}`;

export type Environment = ReturnType<typeof readEnvironment>;

export function readEnvironment(source: Env) {
  const env = presentVariables(source);
  const values = parseConfig(variables, env);
  // Anything but an explicit "development" is production, so that forgetting the variable is safe.
  const isDevelopment = values.NODE_ENV === "development";
  if (values.NEON_FETCH_ENDPOINT && !values.DATABASE_URL)
    throw new ConfigError("NEON_FETCH_ENDPOINT needs DATABASE_URL.");
  return {
    ...values,
    env,
    isDevelopment,
    mayEmbed: values.EMBEDDED_STORES ?? isDevelopment,
    usesNeon: Boolean(values.NEON_FETCH_ENDPOINT) || /@[^/]+\.neon\.tech(:\d+)?\//.test(values.DATABASE_URL ?? ""),
    deployment: (
      env.VERCEL_ENV ??
      values.THREADLINE_ENV ??
      (isDevelopment ? "development" : "production")
    ).toLowerCase(),
    upstash: redisOverHttp(env, "UPSTASH_REDIS_REST") ?? redisOverHttp(env, "KV_REST_API"),
  };
}
