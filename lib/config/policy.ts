import * as z from "zod";

export const SCOPES = ["user", "app", "channel", "workspace"] as const;
const UNITS = ["messages", "tokens", "usd"] as const;
export const PERIODS = ["minute", "hour", "day", "month"] as const;

export type Scope = (typeof SCOPES)[number];
export type Unit = (typeof UNITS)[number];
export type Period = (typeof PERIODS)[number];

/** An app's tokens and money count as a user's. */
export const unitsOf = (scope: Scope): readonly Unit[] => (scope === "app" ? ["messages"] : UNITS);

/** Ids are the platforms' own. `slack:U123` holds for that adapter only, and `slack:*` is everyone there. */
export interface AccessRules {
  workspaces?: string[];
  /** A thread follows its channel. */
  channels?: string[];
  users?: string[];
  /** Discord's roles, Slack's user groups, and the roles that any other adapter gives. */
  roles?: string[];
}

export interface AccessOptions {
  /** Each list that is given must match, except that either of `users` and `roles` is enough. Default: `ALLOW_USERS` and so on. */
  allow?: AccessRules;
  /** Wins over `allow`. `DENY_USERS` and so on are added to it. */
  deny?: AccessRules;
  /** Lets in people from other organisations in shared channels. Default: `ALLOW_EXTERNAL`, or false. */
  external?: boolean;
  /**
   * The model may read what is said beside the bot by people who are external or on no allow list. Deny lists still hold.
   * Default: `ALLOW_BYSTANDERS`, or false.
   */
  bystanders?: boolean;
  /** Default: `ALLOW_DMS`, or true. */
  directMessages?: boolean;
}

/** Such as `messagesPerMinute`, `tokensPerDay` and `usdPerMonth`. `false` removes a default. */
export type Limits = { [Name in `${Unit}Per${Capitalize<Period>}`]?: number | false };

/** US dollars for a million tokens. */
export interface Price {
  input: number;
  output: number;
  /** Default: `input`. */
  cacheRead?: number;
  /** Default: `input`. */
  cacheWrite?: number;
}

export interface PolicyOptions {
  access?: AccessOptions;
  /** For each person, other app, channel or workspace. Default: variables such as `USER_TOKENS_PER_DAY`. */
  limits?: { [Each in Scope]?: Each extends "app" ? Pick<Limits, `messagesPer${Capitalize<Period>}`> : Limits };
  /** By model, named as in `MODEL` or by its id alone. `MODEL_PRICES` adds to it. */
  prices?: Record<string, Price>;
}

export const limitName = (unit: Unit, period: Period) =>
  `${unit}Per${period.charAt(0).toUpperCase()}${period.slice(1)}` as keyof Limits;

export const RULE_LISTS = ["workspaces", "channels", "users", "roles"] as const;

const each = <T extends z.ZodType>(names: readonly string[], schema: T) =>
  z.strictObject(Object.fromEntries(names.map((name) => [name, schema.optional()]))).optional();

const ids = z.array(z.string().trim().min(1));
const limit = z.custom(
  (value) => value === false || (typeof value === "number" && value > 0),
  "must be above 0, or false",
);
const namesOf = (scope: Scope) => unitsOf(scope).flatMap((unit) => PERIODS.map((period) => limitName(unit, period)));
const dollars = z.number().min(0);

export const policyShape = {
  access: z
    .strictObject({
      allow: each(RULE_LISTS, ids.min(1, "must name someone. To let everyone in, leave it out.")),
      deny: each(RULE_LISTS, ids),
      external: z.boolean().optional(),
      bystanders: z.boolean().optional(),
      directMessages: z.boolean().optional(),
    })
    .optional(),
  limits: z.strictObject(Object.fromEntries(SCOPES.map((scope) => [scope, each(namesOf(scope), limit)]))).optional(),
  prices: z
    .record(
      z.string(),
      z.strictObject({
        input: dollars,
        output: dollars,
        cacheRead: dollars.optional(),
        cacheWrite: dollars.optional(),
      }),
    )
    .optional(),
};
