import { toHex } from "../../lib/support/crypto.ts";
import type { Within } from "../../lib/support/fields.ts";

export type Fields = Record<string, unknown>;

export const isFields = (value: unknown): value is Fields =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A copy as it would arrive over the wire: without undefined fields, and sharing nothing. */
export const asJson = (fields: Fields): Fields => JSON.parse(JSON.stringify(fields));

export const randomHex = (length: number) =>
  toHex(crypto.getRandomValues(new Uint8Array(length)).buffer).slice(0, length);

export const nowInSeconds = () => Math.floor(Date.now() / 1000);

/** Without the characters that take up no room, or the gap before those that end the text. */
export const asSeen = (text: string) => text.replace(/\s?[\u2060-\u2064]+$|[\u2060-\u2064]/g, "");

/** Mentions inside code notify nobody. A fence that is still open runs to the end. */
export const withoutCode = (text: string) => text.replace(/```[\s\S]*?(?:```|$)|`[^`\n]+`/g, " ");

/** What a client sent for a `T`: the names are the platform's, and the values are still to be checked. */
export type Unchecked<T> = { [Name in T extends unknown ? keyof T : never]?: unknown };

/** A `T` with only the fields that a fake plays. A number or a string stands for a member of an enum. */
export type Part<T> = T extends string
  ? `${T}`
  : T extends readonly (infer Item)[]
    ? Part<Item>[]
    : T extends object
      ? { [Name in keyof T]?: Part<T[Name]> }
      : T;

/** `table satisfies Answers<typeof table, R>` compiles only if no handler answers with a field that its `R` lacks. */
export type Answers<Table extends Record<string, (...args: never[]) => unknown>, Results> = {
  [Name in keyof Table]: (...args: never[]) => Within<ReturnType<Table[Name]>, Results[Name & keyof Results]>;
};
