import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OWN_ROOT } from "../../scripts/own-files.ts";
import type { HostName } from "../hosts.ts";

const SCRIPTS = "node node_modules/threadline/build/scripts";
const PRIVATE = [".env", ".env.*", ".threadline"];

const WORKER = `import { createWorker } from "threadline/cloudflare";
import bot from "./bot.config.ts";

const worker = createWorker(bot);

export const { Conversation, Listener } = worker;
export default worker.handler;
`;

const VERCEL_FUNCTION = `// The build bundles the bot, which then starts much sooner than its sources would.
export { default } from "../dist/vercel/function/index.js";
`;

const DOCKERFILE = `# The full image has git, which npm needs for a package at a git address.
FROM node:24 AS build
WORKDIR /app
COPY . .
RUN npm ci && npm run build && npm prune --omit=dev

FROM node:24-slim
ENV NODE_ENV=production FILES_DIR=/data/files DATA_DIR=/data/stores
RUN mkdir /data && chown node:node /data
WORKDIR /app
COPY --from=build --chown=node:node /app .
USER node
EXPOSE 3000
HEALTHCHECK --interval=10s --start-period=30s CMD ["node", "-e", "fetch('http://127.0.0.1:' + (process.env.PORT || 3000) + '/api/health').then((it) => process.exit(it.ok ? 0 : 1))"]
# Not through npm, so that SIGTERM reaches the server and it hands its turns over.
CMD ["node", "dist/server.js"]
`;

const COMPOSE = `# \`npm run deploy\` writes the two env files, builds, migrates and starts this.
services:
  bot:
    build: .
    env_file: .env.compose
    # Put a proxy that serves HTTPS in front of it.
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["files:/data"]
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }

  postgres:
    image: postgres:17
    env_file: .env.postgres
    environment: { POSTGRES_USER: threadline }
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck:
      # Over TCP, which stays closed while the image first sets the database up.
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=threadline"]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    # It holds nothing that must last.
    command: ["redis-server", "--save", ""]
    restart: unless-stopped
    healthcheck:
      test: ["CMD", "redis-cli", "ping"]
      interval: 2s
      retries: 30

volumes:
  files:
  postgres:
`;

const SLACK_WEBHOOKS = `# For Slack's webhooks. It is under Basic Information at https://api.slack.com/apps
# SLACK_SIGNING_SECRET=
`;

const HTTP_STORES = `# DATABASE_URL=
# UPSTASH_REDIS_REST_URL=
# UPSTASH_REDIS_REST_TOKEN=
`;

export const ignoring = (...paths: string[]) => `${[...PRIVATE, ...paths].join("\n")}\n`;

export const jsonText = (value: unknown) => `${JSON.stringify(value, undefined, 2)}\n`;

/** The hosts' files are those that deploy Threadline's own repository, so that there is one of each to keep right. */
export const shipped = (file: string) => readFileSync(join(OWN_ROOT, file), "utf8").replaceAll("\r\n", "\n");

export const withDocsPath = (text: string) => text.replaceAll(" docs/", " node_modules/threadline/docs/");

function vercelJson(): string {
  const config = JSON.parse(shipped("vercel.json").replaceAll("api/index.ts", "api/index.mjs"));
  return jsonText({ ...config, buildCommand: `${SCRIPTS}/build-vercel.js` });
}

const wranglerToml = (name: string) =>
  withDocsPath(shipped("wrangler.toml"))
    .replace(/^((?:bucket_)?name = ")threadline/gm, `$1${name}`)
    .replace(/^command = .*/m, `command = "${SCRIPTS}/build-worker.js worker.ts"`)
    .replace(/^watch_dir = .*/m, 'watch_dir = ["bot.config.ts", "knowledge", "worker.ts"]')
    .replace(/^MODEL = /m, "# MODEL comes from .env. To keep it in version control, move it here.\n# MODEL = ");

interface HostTemplate {
  scripts: Record<string, string>;
  tools?: string[];
  files(name: string): Record<string, string>;
  /** What there is to fill in, in `.env.production`. */
  variables: string;
  /** What to do before the first deploy. */
  first: string;
}

export const BY_HOST: Record<HostName, HostTemplate> = {
  node: {
    scripts: { build: `${SCRIPTS}/build.js`, start: "node dist/server.js" },
    files: () => ({
      Dockerfile: DOCKERFILE,
      "compose.yaml": COMPOSE,
      ".dockerignore": ignoring("node_modules", "dist", ".git"),
    }),
    variables: `# The bot's https address. Without one, Slack and Discord reach it over their sockets.
# PUBLIC_URL=

${SLACK_WEBHOOKS}
# Without these, the bot uses the Postgres and the Redis of compose.yaml.
# DATABASE_URL=
# REDIS_URL=
`,
    first:
      "On a server with Docker, this runs the bot with Postgres and Redis. The `Dockerfile` and `compose.yaml` have not been tested on a Docker engine. `--no-docker` does without them.",
  },
  vercel: {
    scripts: { build: `${SCRIPTS}/build-vercel.js` },
    files: () => ({
      "api/index.mjs": VERCEL_FUNCTION,
      "vercel.json": vercelJson(),
      ".vercelignore": ignoring("/dist"),
    }),
    variables: `${SLACK_WEBHOOKS}
# From neon.com and upstash.com. Leave out what you add to the project from Vercel's marketplace.
${HTTP_STORES}# QSTASH_URL=
# QSTASH_TOKEN=
# QSTASH_CURRENT_SIGNING_KEY=
# QSTASH_NEXT_SIGNING_KEY=

# Discord's socket would use up a month of the Hobby plan in a week. On Pro, remove this line to get mentions and DMs.
DISCORD_GATEWAY=false
`,
    first: "Create a Neon database, an Upstash Redis and a QStash, and fill in `.env.production`.",
  },
  cloudflare: {
    scripts: { build: "wrangler deploy --dry-run" },
    tools: ["wrangler"],
    files: (name) => ({ "worker.ts": WORKER, "wrangler.toml": wranglerToml(name) }),
    variables: `${SLACK_WEBHOOKS}\n# From neon.com and upstash.com, both in one region.\n${HTTP_STORES}`,
    first: "Create a Neon database and an Upstash Redis, and fill in `.env.production`.",
  },
};
