import { randomBytes } from "node:crypto";
import { appendFileSync, existsSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual, parseEnv } from "node:util";
import { readText } from "../lib/hosts/node/text-file.ts";
import { CommandError } from "./failure.ts";

export type Values = Record<string, string>;

const textOf = (file: string) => (existsSync(file) ? readText(file) : "");

export const variablesIn = (file: string) => ({ ...parseEnv(textOf(file)) });

/** The secrets that a project makes for itself. */
export const newSecrets = (): Values =>
  Object.fromEntries(
    ["ADMIN_TOKEN", "CRON_SECRET", "ENCRYPTION_KEY"].map((name) => [name, randomBytes(24).toString("hex")]),
  );

/** Sets a variable in its own line, or else in place of the comment that shows it, or else at the end. */
function withVariable(text: string, [name, value]: [string, string]): string {
  const line = `${name}=${/^[\w.:/@+=-]*$/.test(value) ? value : `\`${value}\``}`;
  const places = [new RegExp(`^[ \\t]*(export +)?${name}[ \\t]*=.*`, "gm"), new RegExp(`^# ${name}=.*`, "m")];
  const place = places.find((pattern) => text.match(pattern));
  return place ? text.replace(place, () => line) : `${text.replace(/(?<=[^\n])$/, "\n")}${line}\n`;
}

/** Writes all of them or none, to a file that only its owner can read. Its other lines stay. */
export function saveVariables(file: string, values: Values): void {
  const before = textOf(file);
  const text = Object.entries(values).reduce(withVariable, before);
  if (!isDeepStrictEqual({ ...parseEnv(text) }, { ...parseEnv(before), ...values })) {
    throw new CommandError(`Set ${Object.keys(values).join(", ")} in ${file} yourself: it could not be edited safely.`);
  }
  const target = existsSync(file) ? realpathSync(file) : file;
  const draft = `${target}.${process.pid}.tmp`;
  try {
    writeFileSync(draft, text, { flag: "wx", mode: 0o600 });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw new CommandError(`${file} could not be written: ${(error as Error).message}`);
  }
}

export function keepOutOfGit(): void {
  if (!/^(\/|\*|\*\*\/)?\.env\*?$/m.test(textOf(".gitignore"))) appendFileSync(".gitignore", "\n.env\n");
}
