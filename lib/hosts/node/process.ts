import type { Surroundings } from "../../bot.ts";
import { ConfigError } from "../../contract/errors.ts";
import { nodeDrivers } from "./drivers.ts";
import { nodeFetch } from "./fetch.ts";
import { loadEnvFile } from "./text-file.ts";

export const nodeSurroundings = (): Surroundings => ({
  env: process.env,
  fetch: nodeFetch,
  drivers: nodeDrivers,
  writeLog: (line) => process.stdout.write(`${line}\n`),
});

/** Runs a program, and shows a wrong setting as one plain message rather than a stack trace. */
export async function runProgram(main: () => Promise<void>): Promise<void> {
  try {
    loadEnvFile();
    await main();
  } catch (error) {
    console.error(error instanceof ConfigError ? error.message : error);
    process.exit(1);
  }
}
