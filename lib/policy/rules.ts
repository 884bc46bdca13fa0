import * as z from "zod";
import type { Env } from "../contract/host.ts";
import { flag } from "../support/fields.ts";
import { parseConfig } from "../support/parse.ts";
import { type AccessRules, type PolicyOptions, RULE_LISTS } from "./options.ts";
import { listIn } from "./variables.ts";

const switches = z.object({ ALLOW_EXTERNAL: flag.default(false), ALLOW_DMS: flag.default(true) });

/** An id may itself begin with its adapter's name, as those of bridged platforms do. */
function forAdapter(rules: AccessRules, adapter: string): AccessRules {
  const readings = (id: string) => (id.startsWith(`${adapter}:`) ? [id, id.slice(adapter.length + 1)] : id);
  return Object.fromEntries(Object.entries(rules).map(([list, ids]) => [list, ids.flatMap(readings)]));
}

/** The access rules as they hold for one adapter. */
export function readRules({ access = {} }: PolicyOptions, adapter: string, env: Env) {
  const { ALLOW_EXTERNAL, ALLOW_DMS } = parseConfig(switches, env);
  const allow: AccessRules = {};
  const deny: AccessRules = {};
  for (const list of RULE_LISTS) {
    const allowed = access.allow?.[list] ?? listIn(env, `ALLOW_${list.toUpperCase()}`);
    const denied = [...(access.deny?.[list] ?? []), ...(listIn(env, `DENY_${list.toUpperCase()}`) ?? [])];
    if (allowed) allow[list] = allowed;
    if (denied.length) deny[list] = denied;
  }
  return {
    allow: forAdapter(allow, adapter),
    deny: forAdapter(deny, adapter),
    external: access.external ?? ALLOW_EXTERNAL,
    dms: access.directMessages ?? ALLOW_DMS,
  };
}

export function rolesInRules(options: PolicyOptions, adapter: string, env: Env): string[] {
  const { allow, deny } = readRules(options, adapter, env);
  return [...(allow.roles ?? []), ...(deny.roles ?? [])];
}
