import { ownManifest } from "../../scripts/own-files.ts";
import { newSecrets } from "../env-file.ts";
import { HOST_TITLES, type HostName } from "../hosts.ts";
import { BY_HOST, ignoring, jsonText, shipped, withDocsPath } from "./host-templates.ts";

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

const COMPILER_OPTIONS = {
  target: "es2024",
  module: "preserve",
  strict: true,
  noEmit: true,
  allowImportingTsExtensions: true,
  skipLibCheck: true,
  types: ["node"],
};

function envFile(): string {
  const secrets = Object.entries(newSecrets());
  const example = withDocsPath(shipped(".env.example"))
    .replace("Copy to .env. ", "")
    .split("\n")
    .filter((line) => !secrets.some(([name]) => line.startsWith(`# ${name}=`)));
  const generated = secrets.map(([name, value]) => `${name}=${value}`);
  return [...example, "# Made for this project. Keep them secret.", ...generated, ""].join("\n");
}

const readme = (name: string, host: HostName) => `# ${name}

A [Threadline](node_modules/threadline/README.md) bot, set up by \`bot.config.ts\` and \`.env\`. It can search the Markdown
files that you put in \`knowledge/\`.

\`\`\`sh
npm run dev               # needs no account, key or database
npx threadline init       # connects a model, Slack and Discord
npx threadline doctor     # checks the set-up
\`\`\`

## Deploy on ${HOST_TITLES[host]}

${BY_HOST[host].first}

\`\`\`sh
npm run deploy -- --dry-run   # only checks and builds
npm run deploy
\`\`\`

[The guide](node_modules/threadline/docs/deploy-${host}.md) has the details.
`;

export function projectFor(name: string, host: HostName, dependency: string) {
  const { scripts, tools = [], files, variables } = BY_HOST[host];
  const { engines, peerDependencies, devDependencies, overrides } = ownManifest();
  return {
    manifest: {
      name,
      private: true,
      type: "module",
      engines,
      scripts: { dev: "threadline dev", "db:migrate": "threadline migrate", deploy: "threadline deploy", ...scripts },
      dependencies: { threadline: dependency, ...peerDependencies },
      devDependencies: Object.fromEntries(["@types/node", ...tools].map((tool) => [tool, devDependencies[tool]])),
      // One of Vercel Blob's packages pins an older zod, and npm reads overrides from the project alone.
      overrides,
    },
    files: {
      ".gitignore": ignoring("node_modules", "dist", ".vercel", ".wrangler"),
      ".env": envFile(),
      ".env.production": `# \`npm run deploy\` puts these on top of .env. Remove the # before each one that you fill in.\n\n${variables}`,
      "README.md": readme(name, host),
      "tsconfig.json": jsonText({ compilerOptions: COMPILER_OPTIONS }),
      ...files(name),
      "bot.config.ts": CONFIG,
    },
  };
}
