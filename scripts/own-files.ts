import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** False in the package, where these scripts are compiled and lie under build/. */
export const IS_SOURCE = import.meta.url.endsWith(".ts");

/** The repository, or the installed package. */
export const OWN_ROOT = fileURLToPath(new URL(IS_SOURCE ? ".." : "../..", import.meta.url));

/** Where a file of ours is now, given its path in the repository. */
export const ownFile = (path: string): string =>
  fileURLToPath(new URL(`../${IS_SOURCE ? path : path.replace(/\.ts$/, ".js")}`, import.meta.url));

/** The configuration of the project in the current folder, as a relative import. */
export const findConfig = (): string | undefined => ["./bot.config.ts", "./bot.config.js"].find(existsSync);

export const ownManifest = (): {
  name: string;
  version: string;
  description: string;
  exports: Record<string, { default?: string }>;
  engines: Record<string, string>;
  peerDependencies: Record<string, string>;
  devDependencies: Record<string, string>;
  overrides: object;
} => JSON.parse(readFileSync(join(OWN_ROOT, "package.json"), "utf8"));

export const findWranglerConfig = (): string | undefined =>
  ["wrangler.json", "wrangler.jsonc", "wrangler.toml"].find(existsSync);
