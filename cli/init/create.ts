import { appendFileSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { readText } from "../../lib/hosts/node/text-file.ts";
import { readJson } from "../../lib/support/parse.ts";
import { CommandError } from "../failure.ts";
import type { HostName } from "../hosts.ts";
import { dependencyFor } from "./dependency.ts";
import { jsonText } from "./host-templates.ts";
import { projectFor } from "./templates.ts";

const SECTIONS = ["scripts", "dependencies", "devDependencies"] as const;

type Manifest = Partial<Record<(typeof SECTIONS)[number], Record<string, string | undefined>>>;
type Change = "created" | "extended" | "kept";

/** Fit for npm, a Worker and a Vercel project alike. */
const nameOf = (folder: string) =>
  basename(folder)
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .slice(0, 50)
    .replace(/^-|-$/g, "")
    .replace(/^(threadline)?$/, "bot");

function readManifest(file: string): Manifest | undefined {
  if (!existsSync(file)) return undefined;
  const manifest = readJson(readText(file));
  if (manifest && typeof manifest === "object" && !Array.isArray(manifest)) return manifest;
  throw new CommandError(`${file} is not valid JSON. Nothing was changed.`);
}

/** Adds what a package.json lacks. Returns the scripts that it has under the same names, for other work. */
function extend(manifest: Manifest, wanted: Required<Manifest>): Record<string, string | undefined> {
  const taken = Object.entries(wanted.scripts).filter(([name, own]) => (manifest.scripts?.[name] ?? own) !== own);
  const packages = { ...manifest.dependencies, ...manifest.devDependencies };
  for (const section of SECTIONS) {
    const present = section === "scripts" ? { ...manifest.scripts } : packages;
    const added = Object.entries(wanted[section]).filter(([name]) => !(name in present));
    if (added.length) manifest[section] = { ...manifest[section], ...Object.fromEntries(added) };
  }
  return Object.fromEntries(taken);
}

function place(file: string, text: string): Change {
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { flag: "wx", ...(basename(file).startsWith(".env") && { mode: 0o600 }) });
    return "created";
  }
  if (!file.endsWith("ignore")) return "kept";
  // Or the new secrets would be committed or uploaded.
  const present = readText(file).split("\n");
  const missing = text.split("\n").filter((line) => line && !present.includes(line));
  if (missing.length) appendFileSync(file, `\n${missing.join("\n")}\n`);
  return missing.length ? "extended" : "kept";
}

export const holdsBot = (folder: string) =>
  ["bot.config.ts", "bot.config.js"].some((file) => existsSync(join(folder, file)));

/** Whether a project still lacks its packages. Package managers link commands last, so this sees one that broke off. */
export function lacksPackages(folder: string): boolean {
  const { dependencies, devDependencies } = readManifest(join(folder, "package.json")) ?? {};
  const isLinked = (at: string): boolean =>
    existsSync(join(at, "node_modules/.bin/threadline")) || (dirname(at) !== at && isLinked(dirname(at)));
  return Boolean(dependencies?.threadline ?? devDependencies?.threadline) && !isLinked(folder);
}

/** Makes a project in a folder. Of what is there already, nothing is replaced. */
export async function createProject(folder: string, host: HostName, source: string | undefined) {
  if (existsSync(folder) && !statSync(folder).isDirectory()) throw new CommandError(`${folder} is not a folder.`);
  if (holdsBot(folder)) throw new CommandError(`${folder} holds a bot already. Nothing was changed.`);
  const manifestFile = join(folder, "package.json");
  const present = readManifest(manifestFile);
  const dependency =
    present?.dependencies?.threadline ?? present?.devDependencies?.threadline ?? (await dependencyFor(folder, source));
  const { manifest, files } = projectFor(nameOf(folder), host, dependency);

  const scriptsLeftOut = present ? extend(present, manifest) : {};
  if (present) writeFileSync(manifestFile, jsonText(present));
  const changes: Record<string, Change> = {
    "package.json": present ? "extended" : place(manifestFile, jsonText(manifest)),
  };
  for (const [file, text] of Object.entries(files)) changes[file] = place(join(folder, file), text);
  return { dependency, files: changes, scriptsLeftOut };
}
