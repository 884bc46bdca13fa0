import { readFileSync } from "node:fs";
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
