import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { ConfigError } from "../../contract/errors.ts";

/** Windows saves UTF-8 with a byte order mark, and PowerShell UTF-16. An older code page cannot be told for sure. */
export function readText(file: string): string {
  const bytes = readFileSync(file);
  const encoding = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)] ?? "utf-8";
  try {
    const text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r\n?/g, "\n");
  } catch {}
  throw new ConfigError(`${file} is not UTF-8. Save it as UTF-8.`);
}

/** The variables in a file. One that does not exist has none. */
export function readEnvFile(path: string): NodeJS.Dict<string> {
  const variables = existsSync(path) ? parseEnv(readText(path)) : {};
  for (const name of Object.keys(variables)) {
    // Windows' shells spell it so, and the variable would silently be missing.
    const meant = /^(?:set\s+|\$env:)(\w+)$/i.exec(name)?.[1];
    if (meant) throw new ConfigError(`In ${path}, write ${meant}=… and not ${name}=…`);
  }
  return variables;
}

/** Adds the variables of `.env` that are not set already. */
export function loadEnvFile(path = ".env"): void {
  for (const [name, value] of Object.entries(readEnvFile(path))) process.env[name] ??= value;
}
