/** Characters that show as nothing, pass for a space, or reorder their neighbours. */
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;

export const hasHidden = (text: string) => text.search(HIDDEN) >= 0;

/** Writes them as JSON would, so that JSON stays valid and means the same. */
export const reveal = (text: string) =>
  text.replace(HIDDEN, (character) => character.split("").map(escapeUnit).join(""));

export const jsonOf = (value: unknown) => JSON.stringify(value, null, 2) ?? "null";
