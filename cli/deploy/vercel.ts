import { existsSync } from "node:fs";
import { originOf } from "../../lib/config/environment.ts";
import type { Env } from "../../lib/contract/host.ts";
import { CommandError } from "../failure.ts";
import { canAsk } from "../prompts.ts";
import { withProgress } from "../terminal.ts";
import { findProgram, type Program, program } from "./program.ts";
import { type Given, runBuild, signIn, type Target, toolsJson } from "./target.ts";

/** It is too large to install with every project. This is the version whose flags and output were checked. */
const PACKAGE = "vercel@60.1.3";

/** The checks that need a secret which Vercel's marketplace or its dashboard may have set. */
const NEEDS: Record<string, RegExp> = {
  Postgres: /^DATABASE_URL$/,
  Redis: /^(REDIS|UPSTASH_REDIS_REST|KV_REST_API)_URL$/,
  "Wake-ups": /^QSTASH_TOKEN$/,
  Model: /^MODEL$|_API_KEY$/,
};

function vercelTool(shell: Env): Program {
  const own = findProgram("vercel", shell);
  return program("vercel", own ? [own] : [findProgram("npx", shell) ?? "npx", "--yes", PACKAGE], shell);
}

const isLinked = (shell: Env) =>
  Boolean(shell.VERCEL_PROJECT_ID) || [".vercel/project.json", ".vercel/repo.json"].some(existsSync);

async function link(vercel: Program, shell: Env): Promise<void> {
  // Left to itself, `vercel link --yes` would pick a team and make a project there.
  if (!isLinked(shell) && !canAsk()) {
    throw new CommandError(
      "This folder is not linked to a Vercel project. Run this on a terminal, or set VERCEL_ORG_ID and VERCEL_PROJECT_ID.",
    );
  }
  await signIn(vercel, "Run `npx vercel login`, or set VERCEL_TOKEN.");
  if (!isLinked(shell)) await vercel.show(["link"]);
}

async function namesOnVercel(vercel: Program): Promise<string[]> {
  const listed = await withProgress("Asking Vercel", vercel.read(["env", "list", "production", "--json"]));
  return toolsJson<{ envs: { key: string }[] }>(listed, "vercel").envs.map(({ key }) => key);
}

function outOfReach(variables: Env, held: string[]): Record<string, string> {
  const isHere = (pattern: RegExp) => Object.keys(variables).some((name) => pattern.test(name));
  const reasons = Object.entries(NEEDS).flatMap(([check, pattern]) => {
    const name = held.find((it) => pattern.test(it) && !variables[it]);
    const isComplete = check === "Model" ? variables.MODEL && isHere(/_API_KEY$/) : isHere(pattern);
    return name && !isComplete ? [[check, `${name} is set only on Vercel, so it is not checked from here.`]] : [];
  });
  const usesGateway = variables.MODEL && !isHere(/_API_KEY$|_BASE_URL$/);
  return {
    ...(usesGateway && { Model: "Without a key here, only the deployment can try it, through Vercel's AI Gateway." }),
    ...Object.fromEntries(reasons),
  };
}

/** As Vercel picks its production domain: the shortest of one's own, or else of Vercel's. */
function productionDomain(aliases: string[]): string | undefined {
  const byLength = aliases.toSorted((a, b) => a.length - b.length);
  return byLength.find((alias) => !alias.endsWith(".vercel.app")) ?? byLength[0];
}

export async function onVercel({ variables, shell, onlyLooks }: Given): Promise<Target> {
  const vercel = vercelTool(shell);
  if (!onlyLooks) await link(vercel, shell);
  const held = isLinked(shell) ? await namesOnVercel(vercel) : [];
  let address: string | undefined;
  let deployed = "";

  async function upload(): Promise<void> {
    const sent: string[] = [];
    for (const [name, input = ""] of Object.entries(variables)) {
      const adding = vercel.read(["env", "add", name, "production", "--force", "--sensitive", "--yes"], { input });
      await withProgress(`Uploading ${name}`, adding).catch((error: Error) => {
        const before = sent.length ? `Uploaded before it, for the next release: ${sent.join(", ")}.` : "";
        throw new CommandError(`${error.message}\n\n${before}`.trim());
      });
      sent.push(name);
    }
  }

  async function deploy(): Promise<void> {
    const output = await vercel.watch(["deploy", "--prod", "--yes", "--json"]);
    // It wraps its answer when it takes its caller for a coding agent.
    const answer = toolsJson<{ id?: string; deployment?: { id: string } }>(output, "vercel");
    deployed = answer.deployment?.id ?? answer.id ?? "";
  }

  // The deployment's own address is behind Deployment Protection, and changes with each release.
  async function findAddress(): Promise<void> {
    const output = await vercel.read(["inspect", deployed, "--json"]);
    address = originOf(productionDomain(toolsJson<{ aliases?: string[] }>(output, "vercel").aliases ?? []));
  }

  return {
    variables,
    outOfReach: outOfReach(variables, held),
    build: () => runBuild("scripts/build-vercel.ts", shell),
    steps: [
      { name: "Upload the variables", run: upload },
      { name: "Build, migrate and deploy on Vercel", run: deploy },
      ...(variables.PUBLIC_URL ? [] : [{ name: "Find the bot's address", run: findAddress }]),
    ],
    address: () => address,
  };
}
