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
    .catch(() => []);
