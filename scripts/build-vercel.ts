// Vercel's build command: bundles the function and the pages, then migrates the database.
import { rm, writeFile } from "node:fs/promises";
import { migrateDatabase } from "../lib/hosts/node/migrate.ts";
import { runProgram } from "../lib/hosts/node/process.ts";
import { presentVariables } from "../lib/support/parse.ts";
import { bundleServer, ownImport, writtenEntry } from "./bundle-server.ts";
import { placePages } from "./place-pages.ts";

const OUTPUT = "dist/vercel";

// Taken before .env is read, which names a developer's database and not the deployment's.
const env = presentVariables(process.env);

const entry = (config: string) => `
  import bot from ${config};
  import { createVercelHandler } from ${ownImport("lib/hosts/vercel/index.ts")};
  import vercel from "./vercel.json";
  const [, limits] = Object.entries(vercel.functions ?? {}).find(([path]) => path.startsWith("api/index.")) ?? [];
  export default createVercelHandler(bot, { maxDuration: limits?.maxDuration });`;

await runProgram(async () => {
  await rm(OUTPUT, { recursive: true, force: true });
  await Promise.all([
    bundleServer(`${OUTPUT}/function`, writtenEntry("index", entry)),
    placePages(`${OUTPUT}/static/threadline`),
  ]);
  await writeFile(`${OUTPUT}/static/robots.txt`, "User-agent: *\nDisallow: /\n");

  if (!env.DATABASE_URL) {
    console.warn(
      "DATABASE_URL is not set, so nothing was migrated. The bot will not start until you set it and redeploy.",
    );
    return;
  }
  await migrateDatabase(env);
  console.log("The database is up to date.");
});
