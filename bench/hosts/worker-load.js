// How long the uploaded Worker takes to load. Each round starts a new workerd, whose entry imports the Worker only when
// asked. The time of that request, less that of one that imports nothing, is the time to compile and evaluate it.
import { deployWorker, uploadedModules } from "../../test/hosts/support/cloudflare.ts";
import { median, printTable } from "../measure.ts";

const ROUNDS = 15;

// A request with no adapter's name starts the bot, with its provider and both store clients, and reaches no service.
const PROBE = `
  export class Conversation {}
  export class Listener {}
  export default {
    async fetch(request, env, context) {
      if (request.url.endsWith("/nothing")) return new Response();
      const worker = await import("./worker.js");
      return request.method === "POST" ? worker.default.fetch(request, env, context) : new Response();
    },
  };`;

const env = {
  MODEL: "anthropic/claude-sonnet-5-5",
  ANTHROPIC_API_KEY: "unused",
  SLACK_BOT_TOKEN: "unused",
  SLACK_SIGNING_SECRET: "unused",
  DATABASE_URL: "postgres://user:unused@127.0.0.1/unused",
  NEON_FETCH_ENDPOINT: "http://127.0.0.1/unused",
  UPSTASH_REDIS_REST_URL: "http://127.0.0.1/unused",
  UPSTASH_REDIS_REST_TOKEN: "unused",
};

async function time(url, method, status) {
  const startedAt = performance.now();
  const response = await fetch(url, { method });
  const text = await response.text();
  if (response.status !== status) throw new Error(`${url} answered ${response.status}: ${text}`);
  return performance.now() - startedAt;
}

const modules = { "probe.js": PROBE, ...(await uploadedModules()) };
const rounds = [];
while (rounds.length < ROUNDS) {
  const { url, stop } = await deployWorker(env, { modules, isLimited: false });
  try {
    await time(`${url}/nothing`, "GET", 200);
    const idle = await time(`${url}/nothing`, "GET", 200);
    const load = (await time(`${url}/load`, "GET", 200)) - idle;
    const start = (await time(`${url}/api/webhooks/none`, "POST", 404)) - idle;
    rounds.push({ load, "first request": start, both: load + start });
  } finally {
    await stop();
  }
}
const summary = (values) => ({ "median ms": median(values), "worst ms": Math.max(...values) });
printTable(
  `Loading the Worker, ${ROUNDS} times`,
  Object.fromEntries(Object.keys(rounds[0]).map((key) => [key, summary(rounds.map((round) => round[key]))])),
);
