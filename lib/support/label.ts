import { PlatformError } from "../contract/errors.ts";

const MAX_CAUSES = 4;

interface Failure {
  name?: unknown;
  code?: unknown;
  statusCode?: unknown;
  type?: unknown;
  cause?: unknown;
}

const isIdentifier = (value: unknown) =>
  typeof value === "number" || (typeof value === "string" && /^[\w.-]{1,50}$/.test(value));

/** Names an error and its causes by class, status and code. Messages are left out, as any of them may quote a person. */
export function labelOf(error: unknown): string {
  const parts = new Set<unknown>();
  for (let each = error, depth = 0; each instanceof Error && depth < MAX_CAUSES; each = each.cause, depth++) {
    const { name, code, statusCode, type } = each as Failure;
    if (isIdentifier(name) && name !== "Error") parts.add(each instanceof PlatformError ? each.trouble.kind : name);
    if (typeof statusCode === "number") parts.add(`HTTP ${statusCode}`);
    for (const value of [type, code]) if (isIdentifier(value)) parts.add(value);
  }
  return [...parts].join(", ") || "Error";
}
