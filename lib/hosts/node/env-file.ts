import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { readText } from "./text-file.ts";

/** Adds the variables of `.env` that are not set already. */
export function loadEnvFile(path = ".env"): void {
  if (!existsSync(path)) return;
  for (const [name, value] of Object.entries(parseEnv(readText(path)))) {
    process.env[name] ??= value;
  }
}
