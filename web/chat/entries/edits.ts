export type Edit = { title: string } & ({ before: string; after: string } | { patch: string });

const HUNK = /^@@ .*@@/m;
const OLD_TEXT = /^(old)(_?(?:str|string|text|content|code|value))?$/i;
const FILE_NAME = /^(?:file_?)?(?:path|name)$|^file$/i;
const MAX_DEPTH = 3;

/** The changes of text in a tool's input: pairs such as `old_string` and `new_string`, and unified patches. */
export function editsIn(input: unknown, outerTitle = "Changes", depth = 0): Edit[] {
  if (typeof input === "string") return HUNK.test(input) ? [{ title: outerTitle, patch: input }] : [];
  if (typeof input !== "object" || input === null || depth > MAX_DEPTH) return [];
  const fields = Object.entries(input);
  const file = fields.find(([key, value]) => FILE_NAME.test(key) && typeof value === "string");
  const title: string = file?.[1] ?? outerTitle;
  const pairs = fields.flatMap(([key, before]): Edit[] => {
    const after = OLD_TEXT.test(key) && (input as Record<string, unknown>)[`new${key.slice(3)}`];
    return typeof before === "string" && typeof after === "string" ? [{ title, before, after }] : [];
  });
  return pairs.length > 0 ? pairs : fields.flatMap(([, value]) => editsIn(value, title, depth + 1));
}
