import { existsSync } from "node:fs";
import type { Env } from "../../lib/contract/host.ts";
import { readEnvFile } from "../../lib/hosts/node/text-file.ts";
import { presentVariables } from "../../lib/support/parse.ts";
import { isLoopback } from "../address.ts";
import type { HostName } from "../hosts.ts";
import { assertExists } from "../variables.ts";

const PRODUCTION_FILE = ".env.production";

/** These sign the hosts' own tools in, and must not reach the bot. */
const OF_TOOLS = /^(CLOUDFLARE_|CF_API_|WRANGLER_|DOCKER_|COMPOSE_|VERCEL_(TOKEN|ORG_ID|PROJECT_ID|OIDC_TOKEN)$)/;
const SET_BY_HOST = ["NODE_ENV", "PORT", "HOST"];
const OF_THIS_MACHINE = ["EMBEDDED_STORES", "DATA_DIR", "FILES_DIR"];
/** An address, and what is of no use without it. */
const ADDRESSES = {
  DATABASE_URL: ["NEON_FETCH_ENDPOINT"],
  REDIS_URL: [],
  UPSTASH_REDIS_REST_URL: ["UPSTASH_REDIS_REST_TOKEN"],
  KV_REST_API_URL: ["KV_REST_API_TOKEN"],
  PUBLIC_URL: [],
};
/** What this process needs of the shell to start programs and reach the network. */
const OF_THE_SYSTEM =
  /^(PATH|PATHEXT|HOME|TMPDIR|TE?MP|SYSTEMROOT|COMSPEC|\w+_PROXY|SSL_\w+|ESBUILD_\w+|NODE_(?!ENV$)\w+)$/i;

const without = (env: Env, names: string[]): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !names.includes(name)));

export const matching = (env: Env, pattern: RegExp): Env =>
  Object.fromEntries(Object.entries(env).filter(([name]) => pattern.test(name)));

const isLocal = (url = "") => URL.canParse(url) && isLoopback(url);

function forDevelopment(shared: Env, all: Env, host: HostName): string[] {
  // A server can hold Slack's socket, and does until it has all that webhooks need.
  const needsSocket = host === "node" && !(all.SLACK_SIGNING_SECRET && all.PUBLIC_URL && !isLocal(all.PUBLIC_URL));
  return [
    ...OF_THIS_MACHINE,
    ...(needsSocket ? [] : ["SLACK_APP_TOKEN"]),
    ...(shared.THREADLINE_ENV?.toLowerCase() === "development" ? ["THREADLINE_ENV"] : []),
    ...Object.entries(ADDRESSES).flatMap(([name, others]) => (isLocal(shared[name]) ? [name, ...others] : [])),
  ];
}

/**
 * A deployment's variables are those of `.env` that are not for development, with `.env.production` on top, or else
 * those of one given file. The shell has no say, so that a deploy is the same from any terminal.
 */
export function readDeployment(host: HostName, dotenv: string | undefined) {
  if (dotenv) assertExists(dotenv);
  const file = dotenv ?? PRODUCTION_FILE;
  const isShared = file === ".env";
  const shared = presentVariables(!dotenv || isShared ? readEnvFile(".env") : {});
  const own = isShared ? {} : readEnvFile(file);
  const all = presentVariables({ ...shared, ...own });
  const ofTools = matching(all, OF_TOOLS);
  const kept = presentVariables({ ...without(shared, forDevelopment(shared, all, host)), ...own });
  const variables = without(kept, [...SET_BY_HOST, ...Object.keys(ofTools)]);
  return {
    /** Where a value that is only for this deployment belongs. */
    file,
    variables,
    ofTools,
    leftOut: Object.keys(all).filter((name) => !variables[name]),
    /** What a server would read that is started in this folder, where nothing is uploaded. */
    here: presentVariables({ ...readEnvFile(".env"), ...own, ...process.env }),
    startCommand: `node ${existsSync(file) && !isShared ? `--env-file=${file} ` : ""}dist/server.js`,
  };
}

/** The checks run on this machine, where such a server answers them although the deployed bot cannot reach it. */
export const localServers = (variables: Env): string[] =>
  Object.keys(matching(variables, /_BASE_URL$|^MCP_URL$/)).filter((name) => isLocal(variables[name]));

export type Deployment = ReturnType<typeof readDeployment>;

/** Has the checks and `bot.config.ts` see what the deployed bot will see. */
export function adopt(variables: Env): void {
  for (const name of Object.keys(process.env)) if (!OF_THE_SYSTEM.test(name)) delete process.env[name];
  Object.assign(process.env, { NODE_ENV: "production" }, variables);
}
