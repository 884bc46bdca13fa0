/** A link's address, a code block's language, an emoji's name and a list item's number. */
const REWRITTEN = /\]\([^)\]]*\)|```\w+|:[a-z][\w+-]*:|^ *\d+[.)] /gm;

/** A platform gives text back in its own markup, so only the letters and digits can be compared. */
const lettersOf = (text: string) => text.replace(REWRITTEN, "").replace(/[^\p{L}\p{N}]/gu, "") || text.trim();

/** Whether a message that was read back says all of `sent`, and nothing more. */
export const isSameText = (read: string, sent: string): boolean => lettersOf(read) === lettersOf(sent);

export const opensWith = (read: string, sent: string): boolean => lettersOf(read).startsWith(lettersOf(sent));
