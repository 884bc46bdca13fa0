import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import type { Env } from "../../lib/contract/host.ts";
import { readEnvFile } from "../../lib/hosts/node/text-file.ts";
import { saveVariables } from "../env-file.ts";
import { CommandError } from "../failure.ts";
import { findProgram, program } from "./program.ts";
import { type Given, migration, runBuild, type Target } from "./target.ts";

/** The files that compose.yaml names. */
const BOT_FILE = ".env.compose";
const POSTGRES_FILE = ".env.postgres";
const INSIDE = "It runs inside Compose, where the bot's health check covers it.";

/** Compose reads no backticks, and would put variables in place of `$NAME`. */
const forCompose = (variables: Env) =>
  Object.entries(variables)
    .map(([name, value = ""]) => `${name}="${value.replace(/[\\"$]/g, "\\$&").replaceAll("\n", "\\n")}"\n`)
    .join("");

export async function inCompose({ variables, shell, onlyLooks }: Given): Promise<Target> {
  // Otherwise Compose would parse .env, whose syntax is not its own.
  const start = [findProgram("docker", shell) ?? "docker", "compose"];
  const compose = program("docker compose", [...start, "--env-file", POSTGRES_FILE], shell);
  if (!onlyLooks) {
    await program("docker compose", start, shell)
      .read(["ls"])
      .catch((error: Error) => {
        throw new CommandError(`${error.message}\n\nStart Docker with Compose, or add --no-docker to do without it.`);
      });
  }

  // Postgres takes its password only when it makes its volume, so this one is kept.
  const password = readEnvFile(POSTGRES_FILE).POSTGRES_PASSWORD || randomBytes(24).toString("hex");
  const hasRedis = variables.REDIS_URL || variables.UPSTASH_REDIS_REST_URL || variables.KV_REST_API_URL;
  const all = {
    DATABASE_URL: `postgres://threadline:${password}@postgres/threadline`,
    ...(!hasRedis && { REDIS_URL: "redis://redis" }),
    ...variables,
  };

  async function write(): Promise<void> {
    saveVariables(POSTGRES_FILE, { POSTGRES_PASSWORD: password });
    const heading = "# Written anew by each `threadline deploy`. Make changes in .env or .env.production.\n";
    writeFileSync(BOT_FILE, heading + forCompose(all), { mode: 0o600 });
  }

  return {
    variables: all,
    outOfReach: { ...(!variables.DATABASE_URL && { Postgres: INSIDE }), ...(!hasRedis && { Redis: INSIDE }) },
    build: () => runBuild("scripts/build.ts", shell),
    steps: [
      { name: `Write the variables to ${BOT_FILE}`, run: write },
      { name: "Build the image", run: () => compose.show(["build"]) },
      {
        name: "Migrate the database",
        run: () => compose.show(["run", "--rm", "-T", "bot", "node_modules/.bin/threadline", "migrate"]),
      },
      { name: "Start the bot", run: () => compose.show(["up", "--detach", "--wait"]) },
    ],
  };
}

/** Starting and restarting the server is left to whatever supervises it. */
export async function withoutDocker({ here: variables, shell, startCommand }: Given): Promise<Target> {
  const build = () => runBuild("scripts/build.ts", shell);
  return {
    variables,
    build,
    // The embedded Postgres migrates itself, and may be in use.
    steps: [{ name: "Build the server", run: build }, ...(variables.DATABASE_URL ? [migration(variables)] : [])],
    startCommand,
  };
}
