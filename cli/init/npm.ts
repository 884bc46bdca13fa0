import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { CommandError } from "../failure.ts";

/** Returns npm's stdout. Its arguments are fixed words, as on Windows only a shell can start it. */
export async function npm(cwd: string, words: string, env: Record<string, string> = {}): Promise<string> {
  const shell = process.platform === "win32";
  const child = spawn(shell ? `npm ${words}` : "npm", shell ? [] : words.split(" "), {
    cwd,
    shell,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const [output, [code]] = await Promise.all([text(child.stdout), once(child, "close").catch(() => [undefined])]);
  if (code !== 0) throw new CommandError(`\`npm ${words}\` failed in ${cwd}.`);
  return output;
}
