import { existsSync } from "node:fs";
import { EVERY_MINUTE } from "../../lib/hosts/cron.ts";
import { readText } from "../../lib/hosts/node/text-file.ts";
import { readSettings } from "../../lib/hosts/vercel/settings.ts";
import { readJson } from "../../lib/support/parse.ts";
import { findWranglerConfig } from "../../scripts/own-files.ts";
import type { HostName } from "../hosts.ts";
import { type Check, fail, needed, ok, type Setup, type Verdict } from "./check.ts";

const BINDINGS = ["THREADLINE_CONVERSATIONS", "THREADLINE_LISTENER"];
const DEFAULT_SECONDS = 300;
const KEYS = "QSTASH_CURRENT_SIGNING_KEY and QSTASH_NEXT_SIGNING_KEY";

/** A project with the files of both hosts, as Threadline's repository has, could be for any. */
export function guessHost(): HostName {
  const [isVercel, isCloudflare] = [existsSync("vercel.json"), Boolean(findWranglerConfig())];
  return isVercel === isCloudflare ? "node" : isVercel ? "vercel" : "cloudflare";
}

interface VercelJson {
  crons?: { path: string; schedule: string }[];
  functions?: Record<string, { maxDuration?: unknown }>;
}

const vercelJson = () => ((existsSync("vercel.json") && readJson(readText("vercel.json"))) || {}) as VercelJson;

export function vercelLimitMs(): number {
  const given = Object.values(vercelJson().functions ?? {}).flatMap(({ maxDuration }) => Number(maxDuration) || []);
  return 1000 * (given.length ? Math.max(...given) : DEFAULT_SECONDS);
}

function hasCronEachMinute(): boolean {
  const { crons = [] } = vercelJson();
  return crons.some(({ path, schedule }) => path === "/api/wake" && EVERY_MINUTE.test(schedule));
}

async function onVercel(setup: Setup): Promise<Verdict> {
  const { environment } = setup;
  // Vercel tells a deployment its address, which is of no interest here.
  const env = { ...environment.env, VERCEL_URL: "localhost" };
  const { qstash, cronSecret } = readSettings({ ...environment, env, deployment: "doctor" });
  if (!qstash) {
    if (cronSecret && hasCronEachMinute()) return ok("Vercel's cron calls the bot each minute.");
    const fix = `Set QSTASH_TOKEN, ${KEYS}. Or, on the Pro plan, set CRON_SECRET and the schedule "* * * * *" in vercel.json.`;
    return needed(setup, "Nothing would resume an interrupted answer on Vercel.", fix);
  }
  const response = await fetch(`${qstash.url}/v2/keys`, { headers: { authorization: `Bearer ${qstash.token}` } });
  if (response.status >= 500) throw new Error(`QStash gave HTTP ${response.status}`);
  if (!response.ok) {
    return fail(`QStash refuses QSTASH_TOKEN (${response.status}).`, "Copy it and QSTASH_URL from Upstash's console.");
  }
  const { current } = await response.json();
  return [qstash.currentSigningKey, qstash.nextSigningKey].includes(current)
    ? ok("QStash takes the token, and signs with a key that the bot has.")
    : fail("QStash signs with a key that the bot lacks.", `Copy ${KEYS} from Upstash's console.`);
}

async function onCloudflare(): Promise<Verdict> {
  const file = findWranglerConfig();
  const config = file ? readText(file).replace(/^\s*(#|\/\/).*/gm, "") : "";
  const missing = [...BINDINGS, "crons"].filter((name) => !config.includes(name));
  if (!missing.length) return ok("The Durable Objects' alarms and the cron trigger are declared.");
  return fail(
    `${file ?? "wrangler.toml"} lacks ${missing.join(" and ")}.`,
    "Copy that from Threadline's own wrangler.toml.",
  );
}

const BY_HOST = {
  node: async () => ok("A Node server keeps its own timers."),
  vercel: onVercel,
  cloudflare: onCloudflare,
};

export const wakeUpCheck = (setup: Setup): Check => ({
  name: "Wake-ups",
  ifUnreachable: "Check QSTASH_URL, and that this machine can reach it.",
  async *run() {
    yield await BY_HOST[setup.host](setup);
  },
});
