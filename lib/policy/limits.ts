import {
  type Limits,
  limitName,
  PERIODS,
  type Period,
  type PolicyOptions,
  SCOPES,
  type Scope,
  type Unit,
  unitsOf,
} from "../config/policy.ts";
import { ConfigError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";
import type { Accounts, Payer } from "../store/budgets.ts";
import type { SettingsInForce } from "../store/setting-records.ts";

const DEFAULTS: Env = {
  USER_MESSAGES_PER_MINUTE: "20",
  APP_MESSAGES_PER_MINUTE: "120",
  USER_TOKENS_PER_DAY: "2000000",
};
const LOOKS_LIKE_A_LIMIT = /^(USER|APP|CHANNEL|WORKSPACE)S?_(MESSAGES?|TOKENS?|USD)_PER_/;

export interface Limit {
  scope: Scope;
  unit: Unit;
  period: Period;
  max: number;
  /** The option or variable that sets it. */
  setting: string;
}

export type Kind = Pick<Limit, "scope" | "unit" | "period">;

export const KINDS: Kind[] = SCOPES.flatMap((scope) =>
  unitsOf(scope).flatMap((unit) => PERIODS.map((period) => ({ scope, unit, period }))),
);

/** What a limit is called where an operator has set it. */
export const settingNameOf = ({ scope, unit, period }: Kind) => `Settings: limits.${scope}.${limitName(unit, period)}`;

function amountIn(variable: string, unit: Unit, value: string | undefined): number | false {
  if (value === undefined || /^(off|false)$/i.test(value)) return false;
  // Much of the world writes two thousand as "2.000".
  if (unit !== "usd" && value.includes("."))
    throw new ConfigError(`${variable} must be a whole number with no dot, such as 2000 or 2,000.`);
  // A comma counts only between thousands, as "1,50" may be meant as a fraction.
  const amount = Number(value.replace(/[,_](?=\d{3}(\D|$))/g, ""));
  if (amount > 0) return amount;
  throw new ConfigError(`${variable} must be a number above 0, or off. Write it in digits alone, with no unit.`);
}

export function readLimits({ limits = {} }: PolicyOptions, env: Env): Limit[] {
  const all = KINDS.map((kind) => ({
    ...kind,
    variable: `${kind.scope}_${kind.unit}_per_${kind.period}`.toUpperCase(),
  }));
  const stray = Object.keys(env).find(
    (name) => LOOKS_LIKE_A_LIMIT.test(name) && !all.some(({ variable }) => variable === name),
  );
  if (stray)
    throw new ConfigError(
      `${stray} is not a limit. For a USER, CHANNEL or WORKSPACE, they count MESSAGES, TOKENS or USD per MINUTE, HOUR, DAY or MONTH. For an APP, they count MESSAGES.`,
    );
  return all.flatMap(({ variable, ...kind }) => {
    const name = limitName(kind.unit, kind.period);
    const option = (limits[kind.scope] as Limits | undefined)?.[name];
    const max = option ?? amountIn(variable, kind.unit, env[variable] ?? DEFAULTS[variable]);
    const setting = option === undefined ? variable : `limits.${kind.scope}.${name}`;
    return max !== false && Number.isFinite(max) ? [{ ...kind, max, setting }] : [];
  });
}

/** The configuration's limits as operators' settings change them, for one person or for people in general. */
export function limitsUnder(configured: Limit[], set: SettingsInForce | null | undefined, person = ""): Limit[] {
  if (!set) return configured;
  const changes = { ...set.limits, ...set.people?.[person] };
  const added = Object.entries(changes).flatMap(([name, max]) => {
    const [scope, unit, period] = name.split("/") as [Scope, Unit, Period];
    return max === false ? [] : { scope, unit, period, max, setting: settingNameOf({ scope, unit, period }) };
  });
  return [...configured.filter(({ scope, unit, period }) => !(`${scope}/${unit}/${period}` in changes)), ...added];
}

/** How the keys of a limit's accounts begin. The store reads the unit and the period from them. */
export const prefixOf = (bot: string, { scope, unit, period }: Kind) => `${bot}/${scope}/${unit}/${period}/`;

export const accountsOf = (bot: string, limits: Limit[], payer: Payer): Accounts =>
  Object.fromEntries(
    limits.flatMap((limit) => {
      // Alerts come in bursts that no person writes.
      const isReplaced = payer.app && limit.scope === "user" && limit.unit === "messages";
      const subject = !isReplaced && payer[limit.scope];
      return subject ? [[prefixOf(bot, limit) + subject, limit.max]] : [];
    }),
  );
