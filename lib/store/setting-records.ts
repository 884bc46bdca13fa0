import type { Limits, Period, PolicyOptions, Scope, Unit } from "../config/policy.ts";

export const BOT_TARGET = "bot";

/** What an operator has set for the bot, a channel or a person. */
export interface Values {
  instructions?: string;
  agent?: string;
  model?: string;
  autoRespond?: boolean;
  limits?: PolicyOptions["limits"];
  /** A person's limits on `day`, which is a date in UTC. */
  today?: Limits;
  day?: string;
}

export interface Entry {
  target: string;
  /** 0 until something is set. */
  version: number;
  settings: Values;
  workspaceId: string | null;
}

/** What may be picked for a target, and what the configuration has for it. */
export interface Choices {
  agents: { key: string; name: string }[];
  models: string[];
  limits: { scope: Scope; unit: Unit; period: Period; max: number }[];
  /** Missing where every message is answered anyway. */
  autoRespond: boolean | undefined;
  /** The dotted names of the limits that can be set here. */
  limitNames: string[];
}

/** By `scope/unit/period`. False lifts the limit. */
export type SetLimits = Record<string, number | false>;

type Picks = Pick<Values, "instructions" | "agent" | "model">;

/** What comes with a claim. */
export interface SettingsInForce {
  bot?: Picks | null;
  channel?: Picks | null;
  /** The bot's, under the channel's. */
  limits: SetLimits;
  /** The own limits of those who may pay for the turn, by `adapter:userId`. */
  people?: Record<string, SetLimits> | null;
}

export const addedInstructions = (set: Pick<SettingsInForce, "bot" | "channel"> | null | undefined): string =>
  [set?.bot?.instructions, set?.channel?.instructions].filter(Boolean).join("\n\n");

export type Leaf = string | number | boolean | null;

/** Settings by their dotted names, such as `limits.user.tokensPerDay`. */
export type Leaves = Record<string, Leaf>;

export const leavesOf = (values: object, prefix = ""): Leaves =>
  Object.assign(
    {},
    ...Object.entries(values).map(([name, value]) =>
      value && typeof value === "object" ? leavesOf(value, `${prefix}${name}.`) : { [prefix + name]: value },
    ),
  );

export function nested(leaves: Leaves): object {
  const root: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(leaves)) {
    const steps = name.split(".");
    const last = steps.pop() as string;
    let holder = root;
    for (const step of steps) {
      holder[step] ??= {};
      holder = holder[step] as typeof root;
    }
    holder[last] = value;
  }
  return root;
}

/** Null stands for "not set". */
export interface Difference {
  name: string;
  before: Leaf;
  after: Leaf;
}

export function differencesOf(before: Values, after: Values): Difference[] {
  const [was, is] = [leavesOf(before), leavesOf(after)];
  return Object.keys({ ...was, ...is })
    .filter((name) => name !== "day" && was[name] !== is[name])
    .map((name) => ({ name, before: was[name] ?? null, after: is[name] ?? null }));
}

export interface ChangeRow extends Pick<Entry, "target" | "workspaceId"> {
  id: number;
  at: number;
  differences: Difference[];
  /** The change that this one took back. */
  undoes: number | null;
}
