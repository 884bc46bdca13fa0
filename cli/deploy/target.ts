import type { Env } from "../../lib/contract/host.ts";
import { readJson } from "../../lib/support/parse.ts";
import { ownFile } from "../../scripts/own-files.ts";
import { CommandError } from "../failure.ts";
import { canAsk } from "../prompts.ts";
import { withProgress } from "../terminal.ts";
import { type Program, program } from "./program.ts";
import type { Deployment } from "./variables.ts";

/** Each must be safe to run again, whether or not it ended. */
export interface Step {
  name: string;
  run(): Promise<unknown>;
}

export interface Given extends Deployment {
  /** The environment that the command was started in, for the programs that it runs. */
  shell: Env;
  /** Nothing may be changed, so nobody is asked to sign in either. */
  onlyLooks: boolean;
}

/** One way to deploy. */
export interface Target {
  /** All that the deployed bot will see, as far as it is known here. */
  variables: Env;
  /** The checks that cannot be made from this machine, by name, each with its reason. */
  outOfReach?: Record<string, string>;
  /** Builds without an account, and changes nothing outside the project. */
  build(): Promise<unknown>;
  steps: Step[];
  /** The address that the host gave the bot, once the steps have run. */
  address?(): string | undefined;
  /** For a bot that the steps do not start. */
  startCommand?: string;
}

/** An empty DATABASE_URL keeps a build from looking for one in `.env`, and from migrating it. */
export const NO_DATABASE = { DATABASE_URL: "", NEON_FETCH_ENDPOINT: "" };

export const runBuild = (script: string, shell: Env) =>
  withProgress(
    "Building",
    program("npm run build", [process.execPath, ownFile(script)], shell).read([], { env: NO_DATABASE }),
  );

export const migration = (variables: Env): Step => ({
  name: "Migrate the database",
  run: async () => (await import("../../lib/hosts/node/migrate.ts")).migrateDatabase(variables),
});

/** Both `vercel` and `wrangler` end `whoami` with a failure when nobody is signed in. */
export async function signIn(tool: Program, otherwise: string): Promise<void> {
  try {
    await withProgress("Looking who is signed in", tool.read(["whoami", "--json"]));
  } catch (error) {
    if (!canAsk()) throw new CommandError(`${(error as Error).message}\n\n${otherwise}`);
    await tool.show(["login"]);
  }
}

export function toolsJson<T>(output: string, tool: string): T {
  const value = readJson(output);
  if (value && typeof value === "object") return value as T;
  throw new CommandError(`${tool} did not answer with JSON. Update it, and run this again.`);
}
