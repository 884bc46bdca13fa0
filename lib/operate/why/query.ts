const MAX_CANDIDATES = 10;

/** Up to a space, a bracket or a quote, or the bar of Slack's `<address|label>`. */
const LINK = /https?:\/\/[^\s<>|()[\]"'`\u201c\u201d]+/gi;
/** Not the end of a UUID. */
const REFERENCE = /(?<![\da-z]|[\da-f]{4}-)[\da-f]{12}(?![\da-z])/gi;

/** What an operator pasted, which may be a whole message with the link or the reference somewhere in it. */
export function readQuery(query: string): { targets: string[]; references: string[] } {
  const links = (query.match(LINK) ?? []).map((link) => link.replace(/[.,;:!?*_]{1,8}$/, "").replaceAll("&amp;", "&"));
  const rest = query.replace(LINK, " ");
  const id = /^[\s<"'`]*([^\s/<>"'`]{1,300})[\s>"'`]*$/.exec(query)?.[1];
  return {
    targets: (id ? [id] : links).slice(0, MAX_CANDIDATES),
    references: (rest.toLowerCase().match(REFERENCE) ?? []).slice(0, MAX_CANDIDATES),
  };
}
