import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { OWN_ROOT, ownManifest } from "../../scripts/own-files.ts";
import { HOST_TITLES, type HostName } from "../hosts.ts";

const SCRIPTS = "node node_modules/threadline/build/scripts";
const PRIVATE = [".env", ".env.*", ".threadline"];

const CONFIG = `import { defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { web } from "threadline/web";

// Slack and Discord are on once their credentials are in .env, where MODEL and INSTRUCTIONS go too.
// See node_modules/threadline/docs/configuration.md for agents, tools and handlers.
export default defineBot({
  channels: {
    adapters: { slack: slack(), discord: discord(), web: web() },
  },
});
`;

const WORKER = `import { createWorker } from "threadline/cloudflare";
import bot from "./bot.config.ts";

const worker = createWorker(bot);

export const { Conversation, Listener } = worker;
export default worker.handler;
`;

const VERCEL_FUNCTION = `// The build bundles the bot, which then starts much sooner than its sources would.
export { default } from "../dist/vercel/function/index.js";
`;

const COMPILER_OPTIONS = {
  target: "es2024",
  module: "preserve",
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
  types: ["node"],
};

export const jsonText = (value: unknown) => `${JSON.stringify(value, undefined, 2)}\n`;

/** The hosts' files are those that deploy Threadline's own repository, so that there is one of each to keep right. */
const shipped = (file: string) => readFileSync(join(OWN_ROOT, file), "utf8").replaceAll("\r\n", "\n");

const withDocsPath = (text: string) => text.replaceAll(" docs/", " node_modules/threadline/docs/");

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

function envFile(): string {
  const secrets = ["ADMIN_TOKEN", "CRON_SECRET", "ENCRYPTION_KEY"];
  const example = withDocsPath(shipped(".env.example"))
    .replace("Copy to .env. ", "")
    .split("\n")
    .filter((line) => !secrets.some((name) => line.startsWith(`# ${name}=`)));
  const generated = secrets.map((name) => `${name}=${randomBytes(24).toString("hex")}`);
  return [...example, "# Made for this project. Keep them secret.", ...generated, ""].join("\n");
}

interface HostTemplate {
  scripts: Record<string, string>;
  tools?: string[];
  files?(name: string): Record<string, string>;
  /** What to set, and then what to run. */
  deploy: [string, string];
}

const BY_HOST: Record<HostName, HostTemplate> = {
  node: {
    scripts: { build: `${SCRIPTS}/build.js`, start: "node dist/server.js" },
    deploy: [
      "Set `MODEL` and its key, `DATABASE_URL`, `REDIS_URL` and `PUBLIC_URL`, in `.env` or the environment.",
      "npm run build\nnpm run db:migrate\nnode dist/server.js",
    ],
  },
  vercel: {
    // The build migrates, and Vercel's own command is too large to install with every project.
    scripts: { build: `${SCRIPTS}/build-vercel.js`, deploy: "npx vercel deploy --prod" },
    files: () => ({
      "api/index.mjs": VERCEL_FUNCTION,
      "vercel.json": vercelJson(),
      ".vercelignore": `${[...PRIVATE, "/dist"].join("\n")}\n`,
    }),
    deploy: [
      "Add Neon, Upstash Redis and QStash to a Vercel project. Give it `MODEL` and the other variables of `.env`, which is not uploaded.",
      "npm run deploy",
    ],
  },
  cloudflare: {
    scripts: {
      // .env names production's stores here, as the deploy uploads it.
      dev: "threadline dev --embedded",
      build: "wrangler deploy --dry-run",
      deploy: "threadline migrate && wrangler deploy --secrets-file .env",
    },
    tools: ["wrangler"],
    files: (name) => ({ "worker.ts": WORKER, "wrangler.toml": wranglerToml(name) }),
    deploy: [
      "Put `MODEL` and its key, Neon's `DATABASE_URL`, `UPSTASH_REDIS_REST_URL`, `UPSTASH_REDIS_REST_TOKEN` and `PUBLIC_URL` in `.env`, which is uploaded as secrets.",
      "npx wrangler login\nnpm run deploy",
    ],
  },
};

const readme = (name: string, host: HostName) => `# ${name}

A [Threadline](node_modules/threadline/README.md) bot, set up by \`bot.config.ts\` and \`.env\`. It can search the Markdown
files that you put in \`knowledge/\`.

\`\`\`sh
npm run dev               # needs no account, key or database
npx threadline manifest   # creates the Slack app
npx threadline register   # registers Discord's commands, and gives the invite link
npx threadline doctor     # checks the set-up
\`\`\`

## Deploy on ${HOST_TITLES[host]}

${BY_HOST[host].deploy[0]}

\`\`\`sh
${BY_HOST[host].deploy[1]}
\`\`\`

[The guide](node_modules/threadline/docs/deploy-${host}.md) has the details.
`;

export function projectFor(name: string, host: HostName, dependency: string) {
  const { scripts, tools = [], files } = BY_HOST[host];
  const { engines, peerDependencies, devDependencies, overrides } = ownManifest();
  return {
    manifest: {
      name,
      private: true,
      type: "module",
      engines,
      scripts: { dev: "threadline dev", "db:migrate": "threadline migrate", ...scripts },
      dependencies: { threadline: dependency, ...peerDependencies },
      devDependencies: Object.fromEntries(["@types/node", ...tools].map((tool) => [tool, devDependencies[tool]])),
      // One of Vercel Blob's packages pins an older zod, and npm reads overrides from the project alone.
      overrides,
    },
    files: {
      ".gitignore": `${[...PRIVATE, "node_modules", "dist", ".vercel", ".wrangler"].join("\n")}\n`,
      ".env": envFile(),
      "README.md": readme(name, host),
      "tsconfig.json": jsonText({ compilerOptions: COMPILER_OPTIONS }),
      ...files?.(name),
      "bot.config.ts": CONFIG,
    },
  };
}
