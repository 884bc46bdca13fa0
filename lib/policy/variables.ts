import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";

/** A variable's items, which commas or spaces separate. */
export function listIn(env: Env, variable: string): string[] | undefined {
  const items = env[variable]?.split(/[\s,]+/).filter(Boolean);
  if (items?.length === 0) throw new ConfigError(`${variable} names nothing. Fill it in or remove it.`);
  return items;
}
