import { readFile } from "node:fs/promises";
import { type BlockStatement, type Node, parse } from "acorn";
import type { OnLoadResult } from "esbuild";

export interface Edit extends Pick<Node, "start" | "end"> {
  text: string;
}

/** A package no longer has the shape that a trim relies on. */
class ChangedPackage extends Error {}

export function found<T>(value: T | undefined | null, what: string): T {
  if (value === undefined || value === null) throw new ChangedPackage(what);
  return value;
}

export const statementsOf = (source: string) => parse(source, { ecmaVersion: "latest", sourceType: "module" }).body;

export const textOf = (source: string, { start, end }: Node) => source.slice(start, end);

export const removal = ({ start, end }: Node): Edit => ({ start, end, text: "" });

/** The edits must not overlap. */
export function edited(source: string, edits: Edit[]): string {
  const inOrder = edits.toSorted((a, b) => a.start - b.start);
  const pieces = inOrder.map(({ start, text }, n) => source.slice(inOrder[n - 1]?.end ?? 0, start) + text);
  return pieces.join("") + source.slice(inOrder.at(-1)?.end ?? 0);
}

export function bodyOf(source: string, name: string): BlockStatement {
  const declaration = statementsOf(source).find((each) => each.type === "FunctionDeclaration" && each.id.name === name);
  return found(declaration?.type === "FunctionDeclaration" ? declaration.body : undefined, `the function ${name}`);
}

/** Empties a function that nothing in the bundle can reach. If that was wrong, a call says so. */
export function withoutFunction(source: string, name: string): string {
  const { start, end } = bodyOf(source, name);
  return edited(source, [{ start, end, text: `{ throw new Error("The build left out ${name}."); }` }]);
}

/**
 * Lets the bundler drop each top-level variable that nothing uses, though a call or a class sets it, and removes
 * the top-level expressions that match `needless`. What is used stays as it was.
 */
export function shakeable(source: string, needless: RegExp): string {
  const edits = statementsOf(source).flatMap((statement): Edit[] => {
    if (statement.type === "ExpressionStatement" && needless.test(textOf(source, statement)))
      return [removal(statement)];
    if (statement.type !== "VariableDeclaration") return [];
    return statement.declarations.flatMap(({ init }) => {
      if (!init || /Literal|Function|Identifier|Await/.test(init.type)) return [];
      return { start: init.start, end: init.end, text: ` /* @__PURE__ */ (() => (${textOf(source, init)}))()` };
    });
  });
  return edited(source, edits);
}

/** A file that has changed too much is bundled whole, so that an update costs size and never breaks a deploy. */
export async function loadTrimmed(path: string, trim: (source: string) => string): Promise<OnLoadResult> {
  const source = await readFile(path, "utf8");
  try {
    return { contents: trim(source) };
  } catch (error) {
    if (!(error instanceof ChangedPackage)) throw error;
    return { contents: source, warnings: [{ text: `${path} is bundled whole, as ${error.message} was not found.` }] };
  }
}
