// SQL names the fields of a JSON value through its TypeScript type, so that renaming one fails the build.

const PATH = Symbol("path");

/** A place in a JSON value. In a template it is that place's text: `${input.turn.id}` is `(input->'turn'->>'id')`. */
export interface Field {
  [PATH]: string[];
}

type Keys<T> = T extends object ? keyof T : never;
type At<T, Key> = T extends object ? T[Key & keyof T] : never;
export type Fields<T> = Field & { readonly [Key in Keys<T>]: Fields<At<T, Key>> };

function follow([root, ...keys]: string[], last = "->"): string {
  const steps = keys.map((key, at) => `${at === keys.length - 1 ? last : "->"}'${key}'`);
  return keys.length ? `(${root}${steps.join("")})` : `${root}`;
}

const handler: ProxyHandler<string[]> = {
  get: (path, key) =>
    key === PATH ? path : typeof key === "string" ? fields(...path, key) : () => follow(path, "->>"),
};

/** The fields of a variable or a column that holds a `T`. */
export const fields = <T>(...path: string[]) => new Proxy(path, handler) as unknown as Fields<T>;

/** Its value as JSON. */
export const json = (field: Field) => follow(field[PATH]);

export const key = (field: Field) => `'${field[PATH].at(-1)}'`;

/** For `#-` and `jsonb_set`. */
export const pathTo = (field: Field) => `'{${field[PATH].slice(1)}}'`;

/** Whether any of them is there. */
export const has = (...any: Field[]) =>
  `(${any.map((field) => `${follow(field[PATH].slice(0, -1))} ? ${key(field)}`).join(" or ")})`;

/** False where it is missing. */
export function isTrue({ [PATH]: [root, ...keys] }: Field): string {
  return `(${root} @> '${keys.reduceRight((inner, key) => `{"${key}":${inner}}`, "true")}')`;
}

/** The value that holds them, without them. */
export const without = (first: Field, ...others: Field[]) =>
  `(${follow(first[PATH].slice(0, -1))} - ${[first, ...others].map(key).join(" - ")})`;

export const literal = <T>(value: NoInfer<Partial<T>>) => `'${JSON.stringify(value)}'`;

type Values<T> = { [Key in keyof T]: string | Field | Values<NonNullable<T[Key]>> };

/** Builds a `T` from SQL for each of its fields. */
export function object<T>(values: Values<NoInfer<NonNullable<T>>>): string {
  const sqlOf = (value: Field) => (typeof value === "string" || value[PATH] ? value : object<object>(value));
  return `jsonb_build_object(${Object.entries(values).map(([key, value]) => `'${key}', ${sqlOf(value as Field)}`)})`;
}
