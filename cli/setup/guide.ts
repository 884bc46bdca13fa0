// What the steps of the set-up share: the variables, doctor's checks, and the person, if there is one.
import { readEnvironment } from "../../lib/config/environment.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import { secretsBlanker } from "../../lib/support/log.ts";
import { presentVariables } from "../../lib/support/parse.ts";
import type { Check, Setup, Verdict } from "../doctor/check.ts";
import { runCheck } from "../doctor/examine.ts";
import { saveVariables, type Values } from "../env-file.ts";
import { CommandError } from "../failure.ts";
import { note, oneLine, withProgress } from "../terminal.ts";
import { withoutEcho } from "./person.ts";

const CHECK_WITHIN_MS = 20_000;

export interface Guide {
  bot: BotOptions;
  /** False for a script, which gives its values in the environment. */
  asks: boolean;
  opens: boolean;
  /** Whether an earlier step has connected a platform, so that the next is optional. */
  hasPlatform?: boolean;
  /** The variables as they were before `.env` was read. */
  shell: NodeJS.ProcessEnv;
}

/** A platform that is set up. Without `howToTry`, its messages do not reach this machine. */
export interface Connected {
  adapter: string;
  howToTry?: string | undefined;
  page?: string | undefined;
}

/** The bot as it would be with these values too. */
export function setupWith({ bot }: Guide, values: Values = {}): Setup {
  const env = presentVariables({ ...process.env, ...values, NODE_ENV: "development" });
  return { bot, env, environment: readEnvironment(env), host: "node", publicUrl: env.PUBLIC_URL };
}

/** Those of the variables that have a value. */
export const given = (...names: string[]): Values =>
  presentVariables(Object.fromEntries(names.map((name) => [name, process.env[name]]))) as Values;

/** A service's own words often lack one. */
const withStop = (message: string) => message.trimEnd().replace(/(?<![.!?…])$/, ".");

/** Shows what the checks find, and says whether all is well. With `isNeeded`, a script ends at a fault. */
export async function passes(guide: Guide, { env }: Setup, checks: Check[], isNeeded = true): Promise<boolean> {
  const running = Promise.all(checks.map((check) => runCheck(check, CHECK_WITHIN_MS)));
  const verdicts = (await withProgress("Checking", guide.asks ? withoutEcho(running) : running)).flat();
  const blank = secretsBlanker(env);
  const describe = (it: Verdict) => oneLine(blank("fix" in it ? `${withStop(it.message)} ${it.fix}` : it.message));
  const faults = verdicts.filter(({ status }) => status === "fail");
  if (faults.length && isNeeded && !guide.asks) throw new CommandError(faults.map(describe).join("\n"));
  const marks = { ok: "✓", skip: "-", warn: "!", fail: "✗" };
  for (const verdict of verdicts) await note(`${marks[verdict.status]}  ${describe(verdict)}`);
  return !faults.length;
}

export const shadowed = (name: string) =>
  `!  Your shell has another ${name}, which other commands take before that in .env. Unset it there.`;

/** Values that belong together are saved together, as the bot refuses to start on half a set. */
export async function save({ shell }: Guide, values: Values): Promise<void> {
  saveVariables(".env", values);
  Object.assign(process.env, values);
  await note(`✓  In .env: ${Object.keys(values).join(", ")}.`);
  for (const [name, value] of Object.entries(values)) {
    if (shell[name] !== undefined && shell[name].trim() !== value) await note(shadowed(name));
    delete shell[name];
  }
}
