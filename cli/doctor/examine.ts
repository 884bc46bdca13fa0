import { discord } from "../../adapters/discord/index.ts";
import { slack } from "../../adapters/slack/index.ts";
import { readEnvironment } from "../../lib/config/environment.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import { ConfigError } from "../../lib/contract/errors.ts";
import { createLog } from "../../lib/support/log.ts";
import { presentVariables } from "../../lib/support/parse.ts";
import { TimeoutError, within } from "../../lib/support/time.ts";
import { loadConfig } from "../config.ts";
import { CommandError, rootCause } from "../failure.ts";
import type { HostName } from "../hosts.ts";
import { withProgress } from "../terminal.ts";
import { assumeDevelopment, loadVariables, type VariableArgs } from "../variables.ts";
import { accessCheck } from "./access.ts";
import { alertCheck } from "./alerts.ts";
import { type Check, type Finding, fail, ok, SET_IT, type Setup, skip, type Verdict } from "./check.ts";
import { discordChecks } from "./discord.ts";
import { misspelt } from "./misspelt.ts";
import { modelChecks } from "./model.ts";
import { publicUrlCheck } from "./public-url.ts";
import { slackChecks } from "./slack.ts";
import { startCheck } from "./start.ts";
import { postgresCheck, redisCheck } from "./stores.ts";
import { findWrongSettings } from "./variables.ts";
import { guessHost, wakeUpCheck } from "./wake-ups.ts";

interface Examining extends VariableArgs {
  host: HostName | undefined;
  url?: string | undefined;
  production?: boolean | undefined;
  /** A channel in which to write and delete messages. */
  live?: string | undefined;
  /** Given by a deploy, which has set the variables itself. */
  deploy?: { isAhead: boolean; outOfReach: Record<string, string> };
  timeoutMs: number;
}

const named = (check: string, verdicts: Verdict[]): Finding[] => verdicts.map((verdict) => ({ check, ...verdict }));

export async function runCheck({ name, run, ifUnreachable }: Check, timeoutMs: number): Promise<Finding[]> {
  const verdicts: Verdict[] = [];
  async function collect(): Promise<void> {
    for await (const verdict of run()) verdicts.push(verdict);
  }
  await within(timeoutMs, name, collect()).catch((error: unknown) => {
    if (error instanceof ConfigError) return verdicts.push(...error.message.split("\n").map((it) => fail(it, SET_IT)));
    const message = error instanceof TimeoutError ? `No answer in ${timeoutMs / 1000} s.` : rootCause(error);
    return verdicts.push(fail(message, ifUnreachable));
  });
  return named(name, verdicts);
}

async function readVariables(given: Examining) {
  const verdicts: Verdict[] = [];
  try {
    if (!given.deploy) loadVariables(given);
  } catch (error) {
    if (error instanceof CommandError) throw error;
    verdicts.push(fail(rootCause(error), "Until the file can be read, its variables count as not set."));
  }
  if (given.production) process.env.NODE_ENV = "production";
  assumeDevelopment();
  const env = presentVariables(process.env);
  const { problems, result: environment = readEnvironment({}) } = await findWrongSettings(env, readEnvironment);
  return {
    env,
    environment,
    verdicts: [...verdicts, ...problems.map((problem) => fail(problem, SET_IT)), ...misspelt(env)],
  };
}

/** Without it, the rest is checked as if the variables alone set the bot up. */
async function readConfig(timeoutMs: number): Promise<{ bot: BotOptions; verdict: Verdict }> {
  try {
    return { bot: await within(timeoutMs, "Loading it", loadConfig()), verdict: ok("bot.config.ts loads.") };
  } catch (error) {
    const bot = { channels: { adapters: { slack: slack(), discord: discord() } } };
    return { bot, verdict: fail(`bot.config.ts does not load: ${rootCause(error)}`, "Mend it, and run this again.") };
  }
}

/** Services quote the keys that they refuse, and the log knows how to blank those. */
function withoutSecrets(findings: Finding[], { env }: Setup): Finding[] {
  let line = "";
  createLog("error", env, (written) => (line = written)).error("", { findings });
  return JSON.parse(line).findings;
}

/** It has no time limit as a whole, which would leave its messages behind. Each call has its own. */
async function tryOut(setup: Setup, channel: string): Promise<Finding[]> {
  return (await import("./live/index.ts")).tryLive(setup, channel).catch((error: unknown) => {
    if (error instanceof CommandError) throw error;
    return named("Live", [
      fail(`Nothing was tried: ${rootCause(error)}`, "Mend the faults above, and run this again."),
    ]);
  });
}

/** Runs all checks side by side, each under its own time limit. */
export async function examine(given: Examining) {
  const { timeoutMs, host = guessHost() } = given;
  const { env, environment, verdicts } = await readVariables(given);
  const { bot, verdict } = await withProgress("Loading bot.config.ts", readConfig(timeoutMs));
  const { isAhead = false, outOfReach = {} } = given.deploy ?? {};
  const publicUrl = isAhead ? undefined : (given.url ?? environment.PUBLIC_URL);
  const setup: Setup = { bot, env, environment, host, publicUrl, isAhead };

  const start = startCheck(setup);
  const waiting = new Set(
    [
      start,
      accessCheck(setup),
      postgresCheck(setup),
      redisCheck(setup),
      ...modelChecks(setup),
      ...slackChecks(setup),
      ...discordChecks(setup),
      alertCheck(setup),
      publicUrlCheck(setup),
      wakeUpCheck(setup),
    ].filter(({ name }) => !outOfReach[name]),
  );
  const skipped = Object.entries(outOfReach).flatMap(([name, reason]) => named(name, [skip(reason)]));
  const [ofStart = [], ...others] = await withProgress(
    () => `Waiting for ${[...new Set([...waiting].map(({ name }) => name))].join(", ")}`,
    Promise.all([...waiting].map((check) => runCheck(check, timeoutMs).finally(() => waiting.delete(check)))),
  );
  // The start meets the same wrong settings as the checks that they belong to.
  const own = others.flat();
  const isTold = ({ message }: Finding) => message.startsWith("Set MODEL") || own.some((it) => it.message === message);
  const findings = [...named(start.name, [...verdicts, verdict]), ...ofStart.filter((it) => !isTold(it)), ...own];
  const distinct = [...new Map(findings.map((it) => [`${it.check} ${it.message}`, it])).values()];
  const live = given.live ? await withProgress(`Trying things out in ${given.live}`, tryOut(setup, given.live)) : [];
  return {
    host,
    mode: environment.isDevelopment ? "development" : "production",
    findings: withoutSecrets([...distinct, ...skipped, ...live], setup),
  };
}
