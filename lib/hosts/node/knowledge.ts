import { existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { BotOptions } from "../../config/options.ts";
import { ConfigError } from "../../contract/errors.ts";
import { readText } from "./text-file.ts";

/** It is bundled with the bot and searched in memory, and must fit a Worker on the free plan. */
const MAX_BYTES = 4_000_000;

/** Paths with forward slashes on every system. Links are followed, except back to a folder above. */
function markdownIn(folder: string, above: string[] = []): string[] {
  const real = realpathSync(folder);
  if (above.includes(real)) return [];
  return readdirSync(folder)
    .filter((name) => !name.startsWith("."))
    .sort()
    .flatMap((name) => {
      const found = statSync(join(folder, name), { throwIfNoEntry: false });
      if (!found?.isDirectory()) return found?.isFile() && /\.(md|mdx|markdown)$/i.test(name) ? [name] : [];
      return markdownIn(join(folder, name), [...above, real]).map((path) => `${name}/${path}`);
    });
}

/** Adds the project's `knowledge` folder, as the builds do, for a bot that runs without one of them. */
export function withProjectKnowledge(options: BotOptions, project = process.cwd()): BotOptions {
  // A program that passes documents has chosen which ones.
  if (!options || options.knowledge) return options;
  const folder = join(project, "knowledge");
  if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return options;
  // Anywhere else, a folder of that name may not be meant for the chat.
  if (!readdirSync(project).some((name) => /^bot\.config\.m?[jt]s$/.test(name))) return options;
  return { ...options, knowledge: loadKnowledge(folder) };
}

/** The Markdown files in and below a folder, by path, for the `knowledge` option. */
export function loadKnowledge(folder: string | URL): Record<string, string> {
  const root = typeof folder === "string" ? folder : fileURLToPath(folder);
  if (!existsSync(root) || !statSync(root).isDirectory()) throw new ConfigError(`There is no folder ${root}.`);
  const paths = markdownIn(root);
  const bytes = paths.reduce((sum, path) => sum + statSync(join(root, path)).size, 0);
  if (bytes > MAX_BYTES) {
    const [size, limit] = [bytes, MAX_BYTES].map((count) => count.toLocaleString("en"));
    throw new ConfigError(`${root} holds ${size} bytes of Markdown, and the limit is ${limit}. Remove some files.`);
  }
  return Object.fromEntries(paths.map((path) => [path, readText(join(root, path))]));
}
