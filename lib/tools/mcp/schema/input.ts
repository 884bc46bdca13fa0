import { type SchemaDraft, Validator } from "@cfworker/json-schema";
import { type JSONSchema7, jsonSchema } from "ai";
import { type Fields, isFields, repaired } from "./repair.ts";
import { simplified } from "./simplify.ts";

const MAX_PROBLEMS = 8;

/** MCP's default dialect is 2020-12. */
function draftOf(schema: Fields): SchemaDraft {
  const $schema = String(schema.$schema);
  if ($schema.includes("draft-04")) return "4";
  if (/draft-0[67]/.test($schema)) return "7";
  return $schema.includes("2019-09") ? "2019-09" : "2020-12";
}

/** Anthropic takes no other names for a tool's fields. Returns the declared name of each that had to change. */
function renamed(names: string[]): Map<string, string> {
  const declared = new Map<string, string>();
  for (const name of names.filter((each) => !/^[\w.-]{1,64}$/.test(each))) {
    const plain = name.replace(/[^\w.-]/g, "_").slice(0, 58) || "_";
    let free = plain;
    for (let count = 2; names.includes(free) || declared.has(free); count++) free = `${plain}${count}`;
    declared.set(free, name);
  }
  return declared;
}

const withKeys = (fields: Fields, keys: Map<string, string>): Fields =>
  Object.fromEntries(Object.entries(fields).map(([key, value]) => [keys.get(key) ?? key, value]));

/**
 * A tool's JSON Schema as an AI SDK schema, which shows the model a form that providers take, and checks input against
 * the server's own. It throws the reason if there is no such form.
 */
export function inputOf(declared: object) {
  const original = repaired(declared) as Fields;
  const { properties, required, ...rest } = simplified(original);
  const declaredNames = renamed(Object.keys(properties as Fields));
  const shownNames = new Map([...declaredNames].map(([shown, name]) => [name, shown]));
  const shown = {
    ...rest,
    properties: withKeys(properties as Fields, shownNames),
    ...(Array.isArray(required) && { required: required.map((name) => shownNames.get(name) ?? name) }),
  };
  const forServer = (input: Fields) => (declaredNames.size ? withKeys(input, declaredNames) : input);
  let validator: Validator | undefined;

  function problemsOf(value: unknown): string[] {
    if (!isFields(value)) return ["The input must be an object."];
    try {
      validator ??= new Validator(structuredClone(original), draftOf(original), false);
      const { errors } = validator.validate(forServer(value));
      return errors.map(({ instanceLocation, error }) => `${instanceLocation}: ${error}`);
    } catch (error) {
      return [`The tool's own schema is broken, so it cannot be used: ${String(error).split("\n")[0]}`];
    }
  }

  const schema = jsonSchema<Fields>(shown as JSONSchema7, {
    validate(value) {
      const problems = problemsOf(value);
      return problems.length === 0
        ? { success: true, value: value as Fields }
        : { success: false, error: new Error(problems.slice(0, MAX_PROBLEMS).join("\n")) };
    },
  });
  return { schema, forServer };
}
