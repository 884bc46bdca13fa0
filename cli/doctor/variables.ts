import { ConfigError } from "../../lib/contract/errors.ts";
import type { Env } from "../../lib/contract/host.ts";

/**
 * A start ends at the first setting that is wrong. This tries again without the variables that the error names, and
 * so finds the others. `attempt` is told whether it is the first.
 */
export async function findWrongSettings<T>(given: Env, attempt: (env: Env, isFirst: boolean) => T | Promise<T>) {
  const problems: string[] = [];
  for (let env = given; ; ) {
    try {
      return { problems, result: await attempt(env, !problems.length) };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const named: string[] = error.message.match(/\b[A-Z][A-Z\d_]+\b/g) ?? [];
      if (problems.length && !named.some((name) => env[name])) {
        return { problems: [...new Set([...problems, ...error.message.split("\n")])] };
      }
      problems.push(...error.message.split("\n"));
      env = Object.fromEntries(Object.entries(env).filter(([name]) => !named.includes(name)));
    }
  }
}
