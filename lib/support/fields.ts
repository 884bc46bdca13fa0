import * as z from "zod";

export const httpUrl = z.url({ protocol: /^https?$/, error: "must be an http:// or https:// address" });

/** An address to which paths are added. */
export const baseUrl = httpUrl.transform((url) => url.replace(/\/+$/, ""));

export function wholeNumber(least: number, most: number) {
  const error = `must be a whole number from ${least} to ${most}`;
  return z.coerce.number({ error }).int(error).min(least, error).max(most, error);
}

export const flag = z.stringbool({ error: "must be true or false" });

/** A decoration of an event. One that has an unforeseen shape is dropped rather than costing the message. */
export const loose = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);

export const looseList = <T>(item: z.ZodType<T>) =>
  z
    .array(loose(item))
    .transform((items) => items.filter((each) => each !== undefined))
    // Catching would do, but an error for each list that is left out is slow.
    .default(() => [])
    .catch(() => []);

type Field<T, Name> = T extends unknown ? T[keyof T & Name] : never;
type Widened<T> = T extends string ? string : T extends number ? number : T extends boolean ? boolean : never;
/** `Ours`, less whatever `Theirs` does not have. */
export type Within<Ours, Theirs> = unknown extends Ours
  ? unknown
  : Ours extends (infer Item)[]
    ? Within<Item, Field<Theirs, number>>[]
    : Ours extends object
      ? {
          [Name in keyof Ours]: [Field<Theirs, Name>] extends [never] ? never : Within<Ours[Name], Field<Theirs, Name>>;
        }
      : Widened<Theirs> | null | undefined;

/** `schema satisfies Reads<typeof schema, T>` compiles only if `T` has each of its fields, at any depth, with that type. */
export type Reads<Schema, T> = z.ZodType<Within<z.output<Schema>, T>>;
