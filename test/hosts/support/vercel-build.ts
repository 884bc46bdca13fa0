import { existsSync } from "node:fs";
import { cp, mkdir, readFile, rename, rm, symlink, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { LOOPBACK_ONLY, run, scratchFolder } from "../../support/server-process.ts";

// The CLI is 350 MB, so it is no dependency of the project.
const CLI_VERSION = "60.1.3";
const CLI_FOLDER = resolve(`node_modules/.cache/vercel-${CLI_VERSION}`);
export const QUIET = { NO_UPDATE_NOTIFIER: "1", VERCEL_TELEMETRY_DISABLED: "1", VERCEL_CLI_USE_NATIVE_BINARY: "0" };

/** A second build would take minutes. */
const EITHER_BOT = `
  import own from "./own.config.ts";
  import withJobs from "./test/hosts/support/jobs-bot.ts";
  export default process.env.WITH_JOBS ? withJobs : own;`;

const readJsonFile = async (...path) => JSON.parse(await readFile(join(...path), "utf8"));

export async function installCli() {
  // npm writes this file last.
  if (!existsSync(join(CLI_FOLDER, "node_modules/.package-lock.json"))) {
    await run("npm", ["install", "--prefix", CLI_FOLDER, "--no-audit", "--no-fund", `vercel@${CLI_VERSION}`]);
  }
  return join(CLI_FOLDER, "node_modules/vercel/dist/vc.js");
}

const kept = new Map();

/** Fills a folder once, and keeps it until `removeBuild`. */
const keptFolder = (fill) => () => {
  if (!kept.has(fill)) {
    const folder = scratchFolder();
    kept.set(fill, { folder, result: folder.then(fill) });
  }
  return kept.get(fill).result;
};

export async function removeBuild() {
  for (const { folder } of kept.values()) await rm(await folder, { recursive: true, force: true });
  kept.clear();
}

/** What a clone would hold, with uncommitted work. It is taken once, so that all builds are of one release. */
const snapshot = keptFolder(async (folder) => {
  const { stdout } = await run("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  for (const file of stdout.split("\0").filter((each) => existsSync(each))) await cp(file, join(folder, file));
  return folder;
});

async function withFreshCopy(use) {
  const folder = await scratchFolder();
  try {
    await cp(await snapshot(), folder, { recursive: true });
    return await use(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Runs `vercel build`, which installs the packages too. Only the output is kept, so it must stand alone. */
export const buildOutput = keptFolder(async (folder) => {
  const cli = await installCli();
  const log = await withFreshCopy(async (cwd) => {
    await rename(join(cwd, "bot.config.ts"), join(cwd, "own.config.ts"));
    await writeFile(join(cwd, "bot.config.ts"), EITHER_BOT);
    await mkdir(join(cwd, ".vercel"));
    await writeFile(join(cwd, ".vercel/project.json"), JSON.stringify({ settings: { framework: null } }));
    const args = [...LOOPBACK_ONLY, cli, "build", "--prod", "--global-config", join(cwd, ".vercel/global")];
    const { stdout, stderr } = await run(process.execPath, args, {
      cwd,
      env: { ...process.env, ...QUIET, DATABASE_URL: "" },
    });
    await cp(join(cwd, ".vercel/output"), folder, { recursive: true });
    return stdout + stderr;
  });
  const functionFolder = join(folder, "functions/api/index.func");
  const [config, functionConfig] = await Promise.all([
    readJsonFile(folder, "config.json"),
    readJsonFile(functionFolder, ".vc-config.json"),
  ]);
  return { folder, functionFolder, config, functionConfig, log };
});

/** Runs only the build command of vercel.json, with a deployment's variables. */
export const runBuildCommand = (env) =>
  withFreshCopy(async (cwd) => {
    await symlink(resolve("node_modules"), join(cwd, "node_modules"));
    const [, ...args] = (await readJsonFile(cwd, "vercel.json")).buildCommand.split(" ");
    const {
      code = 0,
      stdout,
      stderr,
    } = await run(process.execPath, [...LOOPBACK_ONLY, ...args], { cwd, env }).catch((failure) => failure);
    return { code, output: (stdout + stderr).trim() };
  });
