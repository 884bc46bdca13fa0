import { Validator } from "@cfworker/json-schema";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

export const mapValues = <T>(fields: unknown, change: (value: unknown) => T): Record<string, T> =>
  Object.fromEntries(Object.entries(isFields(fields) ? fields : {}).map(([key, value]) => [key, change(value)]));

const MAX_DEPTH = 50;
const TYPES = ["object", "array", "string", "number", "integer", "boolean", "null"];
/** What servers written in other languages call them. */
const ALIASES = new Map(
  Object.entries({ dict: "object", list: "array", str: "string", float: "number", int: "integer", bool: "boolean" }),
);

const isText = (value: unknown) => typeof value === "string";
const isCount = (value: unknown) => Number.isInteger(value) && Number(value) >= 0;
const isSchema = (value: unknown) => isFields(value) || typeof value === "boolean";
const isList = (value: unknown) => Array.isArray(value) && value.length > 0;

/** Other languages have forms that JavaScript lacks. The server checks those itself. */
function isPattern(pattern: unknown): boolean {
  try {
    return isText(pattern) && Boolean(new Validator({ pattern }).validate(""));
  } catch {
    return false;
  }
}

const each = <T>(keywords: string, value: T) => keywords.split(" ").map((keyword) => [keyword, value] as const);

/** The keywords that hold no schema, with the test of a valid value. */
export const PLAIN = new Map<string, (value: unknown) => boolean>([
  ...each("title description format", isText),
  ...each("minLength maxLength minItems maxItems minProperties maxProperties", isCount),
  ...each("minimum maximum", Number.isFinite),
  ...each("exclusiveMinimum exclusiveMaximum", (value: unknown) => Number.isFinite(value) || value === true),
  ...each("uniqueItems deprecated", (value: unknown) => typeof value === "boolean"),
  ...each("enum examples", isList),
  ["multipleOf", (value) => Number.isFinite(value) && Number(value) > 0],
  ["pattern", isPattern],
  ["default", () => true],
]);
const ONE = "items additionalProperties additionalItems contains propertyNames not if then else".split(" ");
const LISTS = "items prefixItems anyOf oneOf allOf".split(" ");
const MAPS = "properties patternProperties dependentSchemas $defs definitions".split(" ");

function typesOf(type: unknown): string[] {
  const names = [type].flat().map((name) => String(name).toLowerCase());
  const types = names.map((name) => ALIASES.get(name) ?? name);
  return type !== undefined && types.every((name) => TYPES.includes(name)) ? [...new Set(types)] : [];
}

/** Servers also put `required` among the properties, or as `true` on each of them. */
function requiredOf({ required, properties }: Fields): string[] {
  const all = isFields(properties) ? properties : {};
  const marked = Object.keys(all).filter((name) => Object(all[name]).required === true);
  return [...new Set([required, Array.isArray(all.required) && all.required, marked].flat().filter(isText))];
}

/** Makes valid JSON Schema of what a server meant. What was valid keeps its meaning. */
export function repaired(schema: unknown, depth = 0): Fields | boolean {
  if (depth > MAX_DEPTH) throw new Error(`it is nested over ${MAX_DEPTH} deep`);
  if (typeof schema === "boolean") return schema;
  if (!isFields(schema)) return isText(schema) ? repaired({ type: schema }) : {};
  const inner = (value: unknown) => repaired(value, depth + 1);
  const entries = Object.entries(schema).flatMap(([keyword, value]): [string, unknown][] => {
    if (keyword === "type" || keyword === "required") return [];
    if (LISTS.includes(keyword) && Array.isArray(value)) return value.length ? [[keyword, value.map(inner)]] : [];
    if (ONE.includes(keyword)) return isSchema(value) || isText(value) ? [[keyword, inner(value)]] : [];
    if (LISTS.includes(keyword)) return [];
    if (!MAPS.includes(keyword)) return PLAIN.get(keyword)?.(value) === false ? [] : [[keyword, value]];
    const named = Object.entries(isFields(value) ? value : {}).filter(
      ([name, entry]) => isSchema(entry) || (name !== "type" && isText(entry) && typesOf(entry).length > 0),
    );
    return [[keyword, mapValues(Object.fromEntries(named), inner)]];
  });
  const types = typesOf(schema.type);
  if (schema.nullable === true && types.length && !types.includes("null")) types.push("null");
  const required = requiredOf(schema);
  return {
    ...(types.length > 0 && { type: types.length > 1 ? types : types[0] }),
    ...Object.fromEntries(entries),
    ...(required.length > 0 && { required }),
  };
}
