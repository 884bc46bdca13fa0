import type * as z from "zod";
import { ConfigError, WebhookError } from "../contract/errors.ts";
import type { Env } from "../contract/host.ts";

/** Returns nothing for text that is not JSON. */
export function readJson(text: string, reviver?: Parameters<typeof JSON.parse>[1]): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

const pathOf = (path: PropertyKey[]) => path.map(String).join(".");

export function parsePayload<T>(schema: z.ZodType<T>, payload: unknown): T {
  const result = schema.safeParse(payload);
  if (result.success) return result.data;
  const fields = result.error.issues.map((issue) => pathOf(issue.path) || "the body");
  throw new WebhookError(400, `Malformed webhook: check ${fields.join(", ")}.`);
}

function explain(issue: z.core.$ZodIssue, parent: PropertyKey[], whole: string): string[] {
  const path = [...parent, ...issue.path];
  if (issue.code === "unrecognized_keys") {
    return issue.keys.map((key) => `${pathOf([...path, key])} is not a supported option.`);
  }
  if (issue.code === "invalid_union") {
    // A branch that failed below its top level is the one that the author meant.
    const meant = issue.errors.find((branch) =>
      branch.every((it) => it.path.length || it.code === "unrecognized_keys"),
    );
    if (meant) return meant.flatMap((inner) => explain(inner, path, whole));
  }
  return [`${pathOf(path) || whole}: ${issue.message}`];
}

/** A sentence for each, that names the field, or else `whole`. */
export const explainIssues = (issues: z.core.$ZodIssue[], whole: string, prefix?: string): string[] =>
  issues.flatMap((issue) => explain(issue, prefix ? [prefix] : [], whole));

/** Validates options or variables, and names every one that is wrong. */
export function parseConfig<T>(schema: z.ZodType<T>, input: unknown, prefix?: string): T {
  // It runs once, so compiling the schema would only slow the start.
  const result = schema.safeParse(input, { jitless: true });
  if (result.success) return result.data;
  throw new ConfigError(explainIssues(result.error.issues, "The configuration", prefix).join("\n"));
}

/** Drops blank variables, which templates and dashboards leave behind, and trims the rest. */
export function presentVariables(env: Env): Env {
  const entries = Object.entries(env).map(([name, value]) => [name, typeof value === "string" ? value.trim() : ""]);
  return Object.fromEntries(entries.filter(([, value]) => value));
}

/** Whether a set of variables is given. Half a set is an error. */
export function hasAll<T extends Env>(values: T): values is T & Record<keyof T, string> {
  const names = Object.keys(values);
  const missing = names.filter((name) => !values[name]);
  if (missing.length === 0 || missing.length === names.length) return missing.length === 0;
  const given = names.filter((name) => values[name]);
  throw new ConfigError(`${missing.join(" and ")} must be set together with ${given.join(" and ")}.`);
}

/** A variable's items, which commas or spaces separate. */
export function listIn(env: Env, variable: string): string[] | undefined {
  const items = env[variable]?.split(/[\s,]+/).filter(Boolean);
  if (items?.length === 0) throw new ConfigError(`${variable} names nothing. Fill it in or remove it.`);
  return items;
}
