import type { Environment } from "../../lib/config/environment.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import type { Env } from "../../lib/contract/host.ts";
import type { HostName } from "../hosts.ts";

export type Verdict =
  { status: "ok" | "skip"; message: string } | { status: "warn" | "fail"; message: string; fix: string };

export type Finding = Verdict & { check: string };

/** What is examined. */
export interface Setup {
  bot: BotOptions;
  /** Made from the variables that are valid. */
  environment: Environment;
  /** The variables as they were given. */
  env: Env;
  host: HostName;
  publicUrl: string | undefined;
  /** A deploy is about to migrate and to set the webhooks, so it is no fault that this is still to do. */
  isAhead?: boolean;
}

export interface Check {
  name: string;
  /** The fix for when it gets no answer, or one that it did not foresee. */
  ifUnreachable: string;
  /** What it has yielded counts even if it then throws or hangs. */
  run(): AsyncIterable<Verdict>;
}

export const SET_IT = "Mend that in .env, or wherever the variable is set.";

export const ok = (message: string): Verdict => ({ status: "ok", message });
export const skip = (message: string): Verdict => ({ status: "skip", message });
export const warn = (message: string, fix: string): Verdict => ({ status: "warn", message, fix });
export const fail = (message: string, fix: string): Verdict => ({ status: "fail", message, fix });

/** For what a developer can do without, and a deployment cannot. */
export const needed = ({ environment }: Setup, message: string, fix: string): Verdict =>
  (environment.isDevelopment ? warn : fail)(message, fix);

/** Whether a variable was given, but is invalid and has been reported as that. */
export const isInvalid = ({ env, environment }: Setup, ...names: string[]): boolean =>
  names.some((name) => env[name] && !environment.env[name]);
