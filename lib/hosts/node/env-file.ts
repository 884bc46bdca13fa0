import { existsSync } from "node:fs";
import { parseEnv } from "node:util";
import { ConfigError } from "../../contract/errors.ts";
import { readText } from "./text-file.ts";

/** Adds the variables of `.env` that are not set already. */
export function loadEnvFile(path = ".env"): void {
  if (!existsSync(path)) return;
  for (const [name, value] of Object.entries(parseEnv(readText(path)))) {
    // Windows' shells spell it so, and the variable would silently be missing.
    const meant = /^(?:set\s+|\$env:)(\w+)$/i.exec(name)?.[1];
    if (meant) throw new ConfigError(`In ${path}, write ${meant}=… and not ${name}=…`);
    process.env[name] ??= value;
  }
}
