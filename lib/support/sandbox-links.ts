/** OpenAI's models link to their files by paths that lead nowhere outside their container. */
export const withoutSandboxLinks = (text: string): string =>
  text.includes("](sandbox:")
    ? text.replace(/!?\[([^[\]\n]{0,500})\]\(sandbox:(?:[^()\n]|\([^()\n]*\)){1,500}\)/g, "$1")
    : text;

const OPEN_LINK = /!?(?:\[[^[\]\n]{0,500}(?:\](?:\((?:sandbox:[^[\n]{0,600}|[a-z]{0,7}))?)?)?$/;
const LOOK_BACK_CHARS = 1200;

/** Text that is still being written, without such links, and without an end that may yet become one. */
export function beforeSandboxLink(live: string): string {
  const text = withoutSandboxLinks(live);
  const [open = ""] = OPEN_LINK.exec(text.slice(-LOOK_BACK_CHARS)) ?? [];
  return text.slice(0, text.length - open.length);
}
