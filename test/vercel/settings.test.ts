import { expect, test } from "vitest";
import { readEnvironment } from "../../lib/config/environment.ts";
import { readSettings } from "../../lib/hosts/vercel/settings.ts";

const ADDRESSES = { VERCEL_URL: "bot-abc123.example", VERCEL_PROJECT_PRODUCTION_URL: "bot.example" };
const settingsFor = (env) => readSettings(readEnvironment(env));

test.for([
  [{ VERCEL_ENV: "production" }, "https://bot.example/api/wake"],
  [{ VERCEL_ENV: "production", PUBLIC_URL: "https://www.bot.example/chat/" }, "https://www.bot.example/chat/api/wake"],
  [{ VERCEL_ENV: "preview", PUBLIC_URL: "https://www.bot.example" }, "https://bot-abc123.example/api/wake"],
  [{ VERCEL_ENV: "development", VERCEL_URL: "localhost:3000" }, "http://localhost:3000/api/wake"],
])("with %o, wake-ups go to %s", ([env, wakeUrl]) => {
  expect(settingsFor({ ...ADDRESSES, ...env }).wakeUrl).toBe(wakeUrl);
});

test.for([
  [{ VERCEL_ENV: "production" }, "system environment variables, or set PUBLIC_URL."],
  [{ VERCEL_ENV: "preview", VERCEL_PROJECT_PRODUCTION_URL: "bot.example" }, "system environment variables."],
  [{ ...ADDRESSES, QSTASH_TOKEN: "token" }, "QSTASH_CURRENT_SIGNING_KEY and QSTASH_NEXT_SIGNING_KEY must be set"],
  [{ ...ADDRESSES, WAKE_INTERVAL_SECONDS: "1" }, "WAKE_INTERVAL_SECONDS: must be a whole number from 5"],
  [{ ...ADDRESSES, PUBLIC_URL: "bot.example" }, "PUBLIC_URL"],
])("%o is refused", ([env, message]) => {
  expect(() => settingsFor(env)).toThrow(message);
});
