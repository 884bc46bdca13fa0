/** The keys of each object in a value, depth first. `jsonb` sorts them, and some providers notice. */
export type KeyOrder = string[][];

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

export function keyOrderOf(value: unknown, order: KeyOrder = []): KeyOrder {
  if (!isObject(value)) return order;
  if (!Array.isArray(value)) order.push(Object.keys(value));
  for (const inner of Object.values(value)) keyOrderOf(inner, order);
  return order;
}

/** The value with its keys back in their order. An object that has other keys by now stays as it is. */
export function inKeyOrder<Value>(value: Value, order: KeyOrder): Value {
  let next = 0;
  function restore(inner: unknown): unknown {
    if (!isObject(inner)) return inner;
    if (Array.isArray(inner)) return inner.map(restore);
    const own = Object.keys(inner);
    const keys = order[next++] ?? own;
    const isSame = keys.length === own.length && keys.every((key) => Object.hasOwn(inner, key));
    return Object.fromEntries((isSame ? keys : own).map((key) => [key, restore(inner[key])]));
  }
  return restore(value) as Value;
}
