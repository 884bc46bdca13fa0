import { dereference } from "@cfworker/json-schema";
import { joinLines } from "../../../support/text.ts";
import { type Fields, isFields, mapValues, PLAIN, repaired } from "./repair.ts";

const COMBINERS = ["anyOf", "oneOf", "allOf"];
/** References can make a short schema stand for an endless one. */
const MAX_NODES = 20_000;
/** Providers check patterns with engines that lack look-around, back-references or Unicode classes. */
const RARE_PATTERN = /\(\?<?[=!]|\\[1-9pPk]/;
/** The keywords that speak of only one type. */
const OF_TYPE: Record<string, string[]> = {
  object: ["properties", "required", "additionalProperties"],
  array: ["items", "minItems", "maxItems", "uniqueItems"],
};

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
const namesOf = (value: unknown) => listOf(value) as string[];

function combined(combiner: string, schemas: unknown[]): unknown {
  const distinct = [...new Map(schemas.map((each) => [JSON.stringify(each), each])).values()];
  return distinct.length > 1 ? { [combiner]: distinct } : (distinct[0] ?? {});
}

function lookupOf(root: Fields) {
  try {
    return dereference(root);
  } catch (cause) {
    throw new Error("it has an id or a reference that is not valid", { cause });
  }
}

/** Gemini takes no list of types. */
function withOneType(schema: Fields): Fields {
  if (!Array.isArray(schema.type)) return schema;
  const { type: types, ...common } = schema;
  if (common.anyOf) return common;
  const anyOf = namesOf(types).map((type) => {
    const own = (OF_TYPE[type] ?? []).filter((keyword) => keyword in common);
    const branch = { type, ...Object.fromEntries(own.map((keyword) => [keyword, common[keyword]])) };
    for (const keyword of own) delete common[keyword];
    return branch;
  });
  return { ...common, anyOf };
}

/** One object that takes whatever any of the alternatives does, and says in words which sets of fields go together. */
function flattened(own: Fields, { all, choices }: { all: Fields[]; choices: Fields[][] }): Fields {
  const parts = [own, ...all, ...choices.flat()];
  const names = new Set(parts.flatMap(({ properties }) => Object.keys(properties ?? {})));
  const declared = (schemas: Fields[], name: string) =>
    schemas.flatMap(({ properties }) => Object.entries(properties ?? {}).find(([key]) => key === name)?.[1] ?? []);
  const property = (name: string) => {
    const [always = [], sometimes = []] = [[own, ...all], choices.flat()].map((schemas) =>
      declared(schemas, name).filter((each) => Object.keys(each).length > 0),
    );
    return always.length ? Object.assign({}, ...always.toReversed()) : combined("anyOf", sometimes);
  };
  const sets = choices.map((branches) => branches.map(({ required }) => namesOf(required)));
  const inEvery = sets.flatMap((lists) => lists.flat().filter((name) => lists.every((list) => list.includes(name))));
  const required = [...new Set([...[own, ...all].flatMap((each) => namesOf(each.required)), ...inEvery])];
  const hints = sets.map((lists) => {
    const distinct = new Set(lists.map((list) => `(${list.join(", ")})`));
    return distinct.size > 1 && !distinct.has("()") && `Give one of these sets of fields: ${[...distinct].join(", ")}.`;
  });
  const description = joinLines([...[own, ...all].map((each) => each.description as string | undefined), ...hints]);
  return {
    type: "object",
    ...(description && { description }),
    properties: Object.fromEntries([...names].map((name) => [name, property(name)])),
    ...(required.length > 0 && { required }),
    ...(parts.length === 1 && "additionalProperties" in own && { additionalProperties: own.additionalProperties }),
  };
}

/**
 * A repaired schema in the part of JSON Schema that Anthropic, OpenAI and Google all take. It may allow more than the
 * original. It throws the reason if there is no such form.
 */
export function simplified(root: Fields): Fields {
  const lookup = lookupOf(root);
  const definitions = new Map<unknown, { name: string; schema?: Fields }>();
  let nodes = 0;

  function targetOf({ $ref, __absolute_ref__: address }: Fields): unknown {
    const target = lookup[String(address ?? $ref)];
    if (target === undefined) throw new Error(`it refers to ${String($ref).slice(0, 200)}, which is not in it`);
    return target;
  }

  /** Only the definitions that are used are kept. Gemini refuses a loop, so the way back is told in words. */
  function reference(schema: Fields): Fields {
    const target = targetOf(schema);
    let known = definitions.get(target);
    if (!known) {
      const wanted = String(schema.$ref).replace(/.*\//s, "").replace(/\W/g, "") || "input";
      const isTaken = [...definitions.values()].some(({ name }) => name === wanted);
      known = { name: isTaken ? `${wanted}${definitions.size}` : wanted };
      definitions.set(target, known);
      known.schema = simple(target);
    }
    return known.schema ? { $ref: `#/$defs/${known.name}` } : { description: `Another ${known.name}, nested.` };
  }

  function simple(given: unknown, isTop = false): Fields {
    if (++nodes > MAX_NODES) throw new Error("it is too large");
    if (!isFields(given)) return {};
    // What a reference finds under an unknown keyword has not been repaired.
    const { type, required } = repaired({ type: given.type, required: given.required }) as Fields;
    const plain = Object.entries(given).filter(([keyword, value]) => PLAIN.get(keyword)?.(value));
    const schema: Fields = { ...(type !== undefined && { type }), ...Object.fromEntries(plain) };
    if ("const" in given) schema.enum = [given.const];
    if (RARE_PATTERN.test(String(schema.pattern))) delete schema.pattern;
    for (const [exclusive, bound] of [
      ["exclusiveMinimum", "minimum"],
      ["exclusiveMaximum", "maximum"],
    ] as const) {
      if (schema[exclusive] !== true) continue;
      if (bound in schema) schema[exclusive] = schema[bound];
      delete schema[bound in schema ? bound : exclusive];
    }

    if (given.properties || required) {
      const allowed = Object.entries(given.properties ?? {}).filter(([, each]) => each !== false);
      const properties = mapValues(Object.fromEntries(allowed), (each) => simple(each));
      const undeclared = namesOf(required).filter((name) => !Object.hasOwn(properties, name));
      schema.properties = { ...properties, ...Object.fromEntries(undeclared.map((name) => [name, {}])) };
      if (required) schema.required = required;
    }
    const others = [given.additionalProperties, ...Object.values(given.patternProperties ?? {})].filter(isFields);
    if (others.length)
      schema.additionalProperties = combined(
        "anyOf",
        others.map((each) => simple(each)),
      );
    else if (typeof given.additionalProperties === "boolean") schema.additionalProperties = given.additionalProperties;
    const items = [given.prefixItems, given.items].flat().filter(isFields);
    if (items.length || [type].flat().includes("array"))
      schema.items = combined(
        "anyOf",
        items.map((each) => simple(each)),
      );
    if (isTop) return schema;

    for (const combiner of COMBINERS) {
      const branches = listOf(given[combiner]).filter((each) => each !== false);
      if (branches.length) schema[combiner] = branches.map((each) => simple(each));
    }
    return withOneType("$ref" in given ? { ...reference(given), ...schema } : schema);
  }

  /** Nothing, if no object fits it. */
  function top(given: unknown, outer: unknown[]): Fields | undefined {
    if (!isFields(given)) return given === false ? undefined : {};
    if (outer.includes(given) || ![given.type ?? "object"].flat().includes("object")) return undefined;
    const inner = (each: unknown) => top(each, [...outer, given]);
    const all = [...("$ref" in given ? [targetOf(given)] : []), ...listOf(given.allOf)].map(inner);
    const values = listOf("const" in given ? [given.const] : given.enum).map((value) =>
      isFields(value)
        ? { properties: mapValues(value, (each) => ({ const: each })), required: Object.keys(value) }
        : false,
    );
    const choices = [listOf(given.anyOf), listOf(given.oneOf), values]
      .filter((branches) => branches.length > 0)
      .map((branches) => branches.map(inner).filter(isFields));
    if (!all.every(isFields) || choices.some((branches) => !branches.length)) return undefined;
    return flattened(simple(given, true), { all, choices });
  }

  const schema = top(root, []);
  if (!schema) throw new Error("it takes no object");
  const $defs = Object.fromEntries([...definitions.values()].map((each) => [each.name, each.schema]));
  return definitions.size ? { ...schema, $defs } : schema;
}
