import type { Json } from "../../../lib/contract/message.ts";
import type { Item, Patch } from "../../../lib/store/web-records.ts";

type Fields = Record<string, Json>;

const hasFields = (value: Json | undefined): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** Small where `next` is `old` with longer texts, more items and a few changes, as a reply's next edition is. */
export function patchBetween(old: Json | undefined, next: Json): Patch {
  if (typeof old === "string" && typeof next === "string" && next.startsWith(old))
    return { add: next.slice(old.length) };
  if (Array.isArray(old) && Array.isArray(next)) return { items: itemsBetween(old, next) };
  if (!hasFields(old) || !hasFields(next) || Object.keys(old).some((key) => !Object.hasOwn(next, key)))
    return { set: next };
  const fields = new Map(Object.entries(old));
  const changed = Object.entries(next).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(fields.get(key)),
  );
  return { fields: Object.fromEntries(changed.map(([key, value]) => [key, patchBetween(fields.get(key), value)])) };
}

function itemsBetween(old: Json[], next: Json[]): Item[] {
  const typeOf = (item: Json | undefined) => (hasFields(item) ? item.type : undefined);
  const oldTexts = old.map((item) => JSON.stringify(item));
  const items: Item[] = [];
  let from = 0;
  for (const item of next) {
    const last = items.at(-1);
    // One of another type was put in here, and the old one is still to come.
    if (from === old.length || typeOf(item) !== typeOf(old[from])) items.push({ from, set: item });
    else if (JSON.stringify(item) !== oldTexts[from]) items.push({ from, ...patchBetween(old[from++], item) });
    else if (last && "to" in last) last.to = from++;
    else items.push({ from, to: from++ });
  }
  return items;
}

export function patched(old: Json | undefined, patch: Patch): Json {
  if ("set" in patch) return patch.set;
  if ("add" in patch) return old + patch.add;
  if ("fields" in patch) {
    const changed = Object.entries(patch.fields).map(([key, field]) => [key, patched((old as Fields)[key], field)]);
    return { ...(old as Fields), ...Object.fromEntries(changed) };
  }
  const items = old as Json[];
  return patch.items.flatMap((item) =>
    "to" in item ? items.slice(item.from, item.to + 1) : [patched(items[item.from], item)],
  );
}
