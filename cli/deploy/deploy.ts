import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findWranglerConfig } from "../../scripts/own-files.ts";
import { botAddress, isInTheClear } from "../address.ts";
import type { Result } from "../command.ts";
import { configBuild, loadConfig } from "../config.ts";
import { warn } from "../doctor/check.ts";
import { examine } from "../doctor/examine.ts";
import { isSound, type Report, reportText } from "../doctor/report.ts";
import { guessHost } from "../doctor/wake-ups.ts";
import { CommandError, EXIT } from "../failure.ts";
import { HOST_TITLES, type HostName } from "../hosts.ts";
import { note, withProgress } from "../terminal.ts";
import { onCloudflare } from "./cloudflare.ts";
import { inCompose, withoutDocker } from "./node.ts";
import { runSteps } from "./steps.ts";
import type { Given, Target } from "./target.ts";
import { adopt, localServers, readDeployment } from "./variables.ts";
import { onVercel } from "./vercel.ts";
import { connectWebhooks, type Webhook } from "./webhooks.ts";

interface Deploying {
  host: HostName | undefined;
  dotenv: string | undefined;
  url: string | undefined;
  mode: "deploy" | "dry run" | "check";
  usesDocker: boolean;
  isForced: boolean;
  timeoutMs: number;
}

const HEALTH_EVERY_MS = 1000;

function chooseHost(given: HostName | undefined): HostName {
  const files = { vercel: existsSync("vercel.json"), cloudflare: Boolean(findWranglerConfig()), node: true };
  if (!given && files.vercel && files.cloudflare)
    throw new CommandError("This project has the files of several hosts. Choose one with --host.", "usage");
  const host = given ?? guessHost();
  if (files[host]) return host;
  throw new CommandError(`This project is not set up for ${HOST_TITLES[host]}. See: threadline init --help`, "usage");
}

function openTarget(host: HostName, usesDocker: boolean, given: Given): Promise<Target> {
  if (host === "node") return (usesDocker && existsSync("compose.yaml") ? inCompose : withoutDocker)(given);
  return (host === "vercel" ? onVercel : onCloudflare)(given);
}

/** A new address takes a while to answer. Whether the bot there is healthy is for the checks to say. */
async function answers(address: string, timeoutMs: number): Promise<boolean> {
  const signal = AbortSignal.timeout(timeoutMs);
  while (!signal.aborted) {
    const response = await fetch(`${address}/api/health`, { signal, redirect: "manual" }).catch(() => undefined);
    if (typeof (await response?.json().catch(() => undefined))?.ok === "boolean") return true;
    await sleep(HEALTH_EVERY_MS);
  }
  return false;
}

const webhookText = ({ adapter, url, toDo }: Webhook) => `${adapter}: ${url}\n  ${toDo ?? "The platform has it."}`;

function result(report: Report, data: object, ...paragraphs: (string | false | undefined)[]): Result {
  const ok = isSound(report);
  const text = [reportText(report), ...paragraphs].filter(Boolean).join("\n\n");
  return { data: { ok, deployed: false, ...data, ...report }, text, exitCode: ok ? 0 : EXIT.failed };
}

export async function deploy({ mode, timeoutMs, ...options }: Deploying): Promise<Result> {
  // Outside a project, this fails before anyone is asked to sign in.
  configBuild();
  const host = chooseHost(options.host);
  const deployment = readDeployment(host, options.dotenv);
  const shell = { ...deployment.ofTools, ...process.env };
  const target = await openTarget(host, options.usesDocker, { ...deployment, shell, onlyLooks: mode !== "deploy" });
  const { variables, outOfReach = {}, startCommand } = target;
  adopt(variables);

  const knownAddress = () => {
    const address = options.url ?? variables.PUBLIC_URL ?? target.address?.();
    return address && botAddress(address);
  };
  const local = (startCommand ? [] : localServers(variables)).map((name) => ({
    check: "Settings",
    ...warn(
      `${name} points to localhost, where the deployed bot will find only itself.`,
      `In ${deployment.file}, set an address that it can reach.`,
    ),
  }));
  async function check(isAhead: boolean): Promise<Report> {
    const url = isAhead ? undefined : knownAddress();
    const report = await examine({ host, timeoutMs, url, deploy: { isAhead, outOfReach } });
    return { ...report, findings: [...report.findings, ...local] };
  }
  if (mode === "check") return result(await check(false), {});

  const names = startCommand ? {} : { variables: Object.keys(deployment.variables), leftOut: deployment.leftOut };
  if (names.variables) await note(`Variables: ${names.variables.join(", ") || "none"}.`);
  if (names.leftOut?.length) await note(`Kept on this machine: ${names.leftOut.join(", ")}.`);
  const before = await check(true);
  const where = `A value that is only for the deployment belongs in ${deployment.file}.`;
  if (mode === "dry run") {
    await target.build();
    const plan = target.steps.map(({ name }) => `  ${name}`).join("\n");
    const built = `It builds for ${HOST_TITLES[host]}. Nothing was deployed. A deploy would:\n${plan}`;
    return result(before, { ...names, built: true }, !isSound(before) && where, built);
  }
  if (!isSound(before) && !options.isForced)
    return result(before, names, `Nothing was migrated, uploaded or deployed. ${where}`);

  let webhooks: Webhook[] = [];
  async function connect(): Promise<void> {
    const address = knownAddress();
    const isUp =
      address && !startCommand && !isInTheClear(address)
        ? await withProgress(`Waiting for ${address}`, answers(address, timeoutMs))
        : false;
    webhooks = await connectWebhooks(await loadConfig(), { env: variables, address, isUp });
  }
  await runSteps([...target.steps, { name: "Set or list the webhooks", run: connect }]);

  const address = knownAddress();
  const data = { ...names, deployed: !startCommand, address, webhooks };
  const hooks = webhooks.map(webhookText).join("\n");
  if (startCommand) {
    const next = `It is built. Start or restart it with \`${startCommand}\`, and then run this again with --check.`;
    return result(before, { ...data, startCommand }, next, hooks);
  }
  const after = await check(false);
  const deployed = `Deployed${address ? ` at ${address}` : ""}${isSound(after) ? "" : ", with the faults above"}.`;
  return result(after, data, deployed, hooks);
}
