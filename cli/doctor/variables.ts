import { ConfigError } from "../../lib/contract/errors.ts";
import type { Env } from "../../lib/contract/host.ts";

/**
 * A start ends at the first setting that is wrong. This tries again without the variables that the error names, and
 * so finds the others. `attempt` is told whether it is the first.
 */
export async function findWrongSettings<T>(given: Env, attempt: (env: Env, isFirst: boolean) => T | Promise<T>) {
  const problems = new Set<string>();
  const dropped = new Set<string>();
  for (let isFirst = true; ; isFirst = false) {
    const env = Object.fromEntries(Object.entries(given).filter(([name]) => !dropped.has(name)));
    try {
      const result = await attempt(env, isFirst);
      return { problems: [...problems], result };
    } catch (error) {
      if (!(error instanceof ConfigError)) throw error;
      const named = (error.message.match(/\b[A-Z][A-Z\d_]+\b/g) ?? []).filter((name) => given[name]);
      // Missing a variable that was dropped here is no fault of the operator's.
      if (!named.some((name) => dropped.has(name))) for (const line of error.message.split("\n")) problems.add(line);
      if (!isFirst && named.every((name) => dropped.has(name))) return { problems: [...problems] };
      for (const name of named) dropped.add(name);
    }
  }
}
