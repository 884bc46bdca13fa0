import * as z from "zod";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import { flag } from "../support/fields.ts";
import { listIn, parseConfig } from "../support/parse.ts";
import { type AccessRules, type PolicyOptions, RULE_LISTS } from "./policy.ts";

const switches = z.object({
  ALLOW_EXTERNAL: flag.default(false),
  ALLOW_BYSTANDERS: flag.default(false),
  ALLOW_DMS: flag.default(true),
});

const LOOKS_LIKE_A_RULE =
  /^(ALLOW|DENY)_(WORKSPACE|SERVER|GUILD|TEAM|CHANNEL|USER|ROLE|GROUP|DM|EXTERNAL|BYSTANDER)S?(_IDS?)?$/;
const IS_A_RULE = /^((ALLOW|DENY)_(WORKSPACE|CHANNEL|USER|ROLE)S|ALLOW_(DMS|EXTERNAL|BYSTANDERS))$/;
/** A #channel or an @name, a link, markup around an id, several ids in one, or an adapter's name with no id. */
export const NO_ID = /^([\w-]+:)?[#@][^:]*$|:\/\/|[\s,;<>"'[\]]|:$/;
/** Ids of this form are in capitals, however they were typed. */
const CODE = /^[a-z](?=.*\d)[a-z\d]{8,}$/i;

export interface RuleList {
  kind: "allow" | "deny";
  list: keyof AccessRules;
  /** The option or variable that it comes from. */
  setting: string;
  ids: string[];
}

/** The lists as they were written. A rule that could never match is an error, as it would leave a door open. */
export function givenLists({ access = {} }: PolicyOptions, env: Env): RuleList[] {
  const stray = Object.keys(env).find((name) => LOOKS_LIKE_A_RULE.test(name) && !IS_A_RULE.test(name));
  if (stray)
    throw new ConfigError(
      `${stray} is not an access rule. ALLOW_ and DENY_ go with WORKSPACES, CHANNELS, USERS or ROLES, and ALLOW_ also with DMS, EXTERNAL or BYSTANDERS.`,
    );
  const lists: RuleList[] = [];
  for (const kind of ["allow", "deny"] as const) {
    for (const list of RULE_LISTS) {
      const variable = `${kind}_${list}`.toUpperCase();
      const option = access[kind]?.[list]?.map((id) => id.trim());
      const ids = kind === "allow" && option ? undefined : listIn(env, variable);
      if (option?.length) lists.push({ kind, list, setting: `access.${kind}.${list}`, ids: option });
      if (ids) lists.push({ kind, list, setting: variable, ids });
    }
  }
  for (const { setting, ids } of lists) {
    const wrong = ids.find((id) => NO_ID.test(id));
    if (wrong)
      throw new ConfigError(
        `${setting}: "${wrong}" is not an id, so it would match nothing. Give the platform's own ids, such as C0123ABCD, with commas between them.`,
      );
  }
  return lists;
}

/** The ids that an entry may stand for on one adapter. An id may itself begin with its adapter's name, as those of bridged platforms do. */
export function readingsOf(entry: string, adapter: string): string[] {
  const isOwn = entry.toLowerCase().startsWith(`${adapter.toLowerCase()}:`);
  const id = isOwn ? entry.slice(adapter.length + 1) : entry;
  return [...new Set([entry, id, CODE.test(id) ? id.toUpperCase() : id])];
}

/** The access rules as they hold for one adapter. */
export function readRules(options: PolicyOptions, adapter: string, env: Env) {
  const { ALLOW_EXTERNAL, ALLOW_BYSTANDERS, ALLOW_DMS } = parseConfig(switches, env);
  const rules: Record<RuleList["kind"], AccessRules> = { allow: {}, deny: {} };
  for (const { kind, list, ids } of givenLists(options, env))
    rules[kind][list] = [...(rules[kind][list] ?? []), ...ids.flatMap((id) => readingsOf(id, adapter))];
  return {
    ...rules,
    external: options.access?.external ?? ALLOW_EXTERNAL,
    bystanders: options.access?.bystanders ?? ALLOW_BYSTANDERS,
    dms: options.access?.directMessages ?? ALLOW_DMS,
  };
}

export function rolesInRules(options: PolicyOptions, adapter: string, env: Env): string[] {
  const { allow, deny } = readRules(options, adapter, env);
  return [...(allow.roles ?? []), ...(deny.roles ?? [])];
}
