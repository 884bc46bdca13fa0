import * as z from "zod";
import type { Models } from "../../agent/load.ts";
import { type Agents, fixedModelOf, worksIn } from "../../config/agents.ts";
import { limitName, SCOPES, type Scope } from "../../config/policy.ts";
import { ConfigError } from "../../contract/errors.ts";
import type { Policy } from "../../policy/index.ts";
import { KINDS } from "../../policy/limits.ts";
import { priceCheck } from "../../policy/prices.ts";
import { type Leaves, leavesOf } from "../../store/setting-records.ts";
import { clip } from "../../support/text.ts";
import { Refused, type Target } from "./target.ts";

export const MAX_INSTRUCTION_CHARS = 10_000;

export interface CheckParts {
  agents: Agents;
  models: Pick<Models, "byName" | "named">;
  policy: Pick<Policy, "limits" | "priceOf">;
}

/** The keys of the agents that may be the default. One that lists its channels may be so only in those. */
export const agentsFor = (agents: Agents, { kind, id }: Target): string[] =>
  [...agents.values()].flatMap((agent) => (worksIn(agent, kind === "channel" ? [id] : []) ? agent.key : []));

const SCOPES_OF: Record<Target["kind"], readonly Scope[]> = { bot: SCOPES, channel: ["channel"], person: ["user"] };

export function limitNamesFor({ kind }: Target): string[] {
  const names = KINDS.flatMap(({ scope, unit, period }) =>
    SCOPES_OF[kind].includes(scope) ? `limits.${scope}.${limitName(unit, period)}` : [],
  );
  return kind === "person" ? [...names, ...names.map((name) => name.replace("limits.user", "today"))] : names;
}

const group = (shape: Record<string, z.ZodType>) =>
  z.strictObject(Object.fromEntries(Object.entries(shape).map(([name, schema]) => [name, schema.nullish()])), {
    error: ({ code }) =>
      code === "unrecognized_keys"
        ? `is not a setting here. There are ${Object.keys(shape).join(", ")}`
        : "must be an object",
  });

const amount = (isWhole: boolean) =>
  z.custom(
    (value) => value === false || ((isWhole ? Number.isSafeInteger : Number.isFinite)(value) && Number(value) > 0),
    `must be a ${isWhole ? "whole " : ""}number above 0, or false for no limit`,
  );

const limitsOf = (scope: Scope) =>
  group(
    Object.fromEntries(
      KINDS.filter((kind) => kind.scope === scope).map(({ unit, period }) => [
        limitName(unit, period),
        amount(unit !== "usd"),
      ]),
    ),
  );

const among = (names: string[], what: string) =>
  z.custom(
    (value) => names.includes(value as string),
    `must be among ${what}: ${names.join(", ") || "there are none"}`,
  );

function schemaFor({ agents, models }: CheckParts, target: Target) {
  const limits = group(Object.fromEntries(SCOPES_OF[target.kind].map((scope) => [scope, limitsOf(scope)])));
  if (target.kind === "person") return group({ limits, today: limitsOf("user") });
  return group({
    instructions: z
      .string("must be text")
      .max(MAX_INSTRUCTION_CHARS, `must be at most ${MAX_INSTRUCTION_CHARS.toLocaleString("en-US")} characters`)
      .refine((text) => text.isWellFormed() && !text.includes("\0"), "must not hold a NUL or half a character")
      .transform((text) => text.trim() || null),
    agent: among(
      agentsFor(agents, target),
      `the agents that may work ${target.kind === "bot" ? "everywhere" : "there"}`,
    ),
    model: among([...models.byName.keys()], "the configured models"),
    ...(!target.answersAll && { autoRespond: z.boolean("must be true or false") }),
    limits,
  });
}

/** A budget in money would take a model without a price to be free. The start has checked that if the configuration has one. */
function assertPriced({ agents, models, policy }: CheckParts, patch: Leaves): void {
  const setting = Object.keys(patch).find((name) => name.includes(".usdPer") && patch[name]);
  if (!setting || policy.limits.some(({ unit }) => unit === "usd")) return;
  const picking = [...agents.values()].find((agent) => !fixedModelOf(agent));
  if (picking)
    throw new Refused(
      400,
      `${setting} needs a limit in dollars in the configuration too, as the agent ${picking.key} picks its model as it runs.`,
    );
  try {
    priceCheck([{ unit: "usd", setting }], policy.priceOf)(models.named);
  } catch (error) {
    throw error instanceof ConfigError ? new Refused(400, error.message) : error;
  }
}

/** What an operator asks for, in which null removes a setting. It throws unless all of it can work. */
export function checkPatch(parts: CheckParts, target: Target, given: unknown): Leaves {
  const { data, error } = schemaFor(parts, target).safeParse(given);
  if (error) {
    const faults = error.issues.map((issue) => {
      const path = issue.code === "unrecognized_keys" ? [...issue.path, clip(issue.keys[0] ?? "", 60)] : issue.path;
      return `${path.join(".") || "The body"} ${issue.message}.`;
    });
    throw new Refused(400, faults.join(" "));
  }
  const patch = leavesOf(data);
  assertPriced(parts, patch);
  return patch;
}
