import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../lib/contract/host.ts";
import { readText } from "../../lib/hosts/node/text-file.ts";
import { readJson } from "../../lib/support/parse.ts";
import { saveVariables } from "../env-file.ts";
import { CommandError } from "../failure.ts";
import { findProgram, program } from "./program.ts";
import { type Given, migration, NO_DATABASE, signIn, type Target, toolsJson } from "./target.ts";
import { matching } from "./variables.ts";

/** It runs in a process of its own, as loading wrangler changes `fetch`. */
const PRINT_VARS = `
  const { vars } = require("wrangler").unstable_readConfig({}, { hideWarnings: true });
  console.log(JSON.stringify(vars));`;

/** From wrangler's record of a deploy. Its targets are addresses, "HOST (custom domain)", routes and schedules. */
function addressIn(record: string): string | undefined {
  const entries = record.split("\n").map((line) => readJson(line) as { type: string; targets?: string[] } | undefined);
  const targets = entries.findLast((entry) => entry?.type === "deploy")?.targets;
  // Wrangler also ends well when its question is answered with no.
  if (!targets) throw new CommandError("`wrangler deploy` ended without deploying.");
  const first = (pattern: RegExp) => targets.flatMap((it) => pattern.exec(it)?.[1] ?? [])[0];
  const domain = first(/^([\w.-]+) \(custom domain/) ?? first(/^(?:https:\/\/)?([\w.-]+\.workers\.dev)$/);
  return domain && `https://${domain}`;
}

export async function onCloudflare({ variables, shell, file, onlyLooks }: Given): Promise<Target> {
  const path = findProgram("wrangler", shell);
  if (!path) throw new CommandError("The project lacks wrangler. Run: npm install --save-dev wrangler");
  const wrangler = program("wrangler", [path], shell);
  const [vars] = await Promise.all([
    program("Reading wrangler's configuration", [process.execPath, "--eval", PRINT_VARS], shell).read([]),
    onlyLooks || signIn(wrangler, "Run `npx wrangler login`, or set CLOUDFLARE_API_TOKEN."),
  ]);
  const all = { ...toolsJson<Env>(vars, "wrangler"), ...variables };
  let address: string | undefined;

  async function deploy(): Promise<void> {
    // Only its owner can open this folder. In JSON, wrangler leaves a value's `$` alone.
    const folder = mkdtempSync(join(tmpdir(), "threadline-"));
    const remove = () => rmSync(folder, { recursive: true, force: true });
    process.once("exit", remove);
    const [secrets, record] = [join(folder, "secrets.json"), join(folder, "record.json")];
    writeFileSync(secrets, JSON.stringify(variables), { mode: 0o600 });
    // The Worker's build looks whether its database is migrated.
    const database = { ...NO_DATABASE, ...matching(all, /^(DATABASE_URL|NEON_FETCH_ENDPOINT)$/) };
    await wrangler.show(["deploy", "--secrets-file", secrets], {
      env: { ...database, WRANGLER_OUTPUT_FILE_PATH: record },
    });
    address = addressIn(existsSync(record) ? readText(record) : "");
    remove();
  }

  // Jobs and sign-ins need it outside any request. It is saved, since setting a secret restarts the Worker.
  async function tellAddress(): Promise<void> {
    if (!address) throw new CommandError(`The Worker has only routes. Set PUBLIC_URL in ${file} to its address.`);
    await wrangler.read(["secret", "put", "PUBLIC_URL"], { input: address });
    saveVariables(file, { PUBLIC_URL: address });
  }

  return {
    variables: all,
    build: () => wrangler.show(["deploy", "--dry-run"], { env: NO_DATABASE }),
    steps: [
      migration(all),
      { name: "Build and deploy the Worker with its variables", run: deploy },
      ...(all.PUBLIC_URL ? [] : [{ name: `Set PUBLIC_URL, there and in ${file}`, run: tellAddress }]),
    ],
    address: () => address,
  };
}
