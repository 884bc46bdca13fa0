import { ConfigError } from "../contract/errors.ts";
import type { Fetch } from "../contract/host.ts";
import { followRedirects } from "../support/redirects.ts";
import { clip } from "../support/text.ts";
import { hostOf, isPublicUrl, NotPublic, type PublicInit } from "./address.ts";
import type { MediaServices } from "./contract.ts";

/** Brackets end a link unless they pair up inside it, so that Markdown around it is left out. */
const LINK =
  /https?:\/\/(?:[^\s<>|"`()[\]\u201c\u201d\u2018\u2019\u00ab\u00bb\u3000-\u303f\uff00-\uff65]|\([^\s()]*\))+/gi;

export interface LinkRule {
  domain: string;
  /** The type is taken on trust, and the provider fetches the link. */
  forcedType: string | undefined;
}

export function linkRules(inlineLinks: MediaServices["inlineLinks"] = []): LinkRule[] {
  return inlineLinks.map((entry) => {
    const { match, mimeType } = typeof entry === "string" ? { match: entry, mimeType: undefined } : entry;
    if (match === "*") return { domain: match, forcedType: mimeType };
    const bare = match.replace(/^\*?\./, "");
    const url = /[/:@*?#]/.test(bare) ? null : URL.parse(`http://${bare}`);
    if (!url) throw new ConfigError(`inlineLinks takes domains such as example.com, but one is "${match}".`);
    return { domain: hostOf(url), forcedType: mimeType };
  });
}

export function ruleFor(rules: LinkRule[], link: string | undefined): LinkRule | undefined {
  const url = URL.parse(link ?? "");
  if (!url || !isPublicUrl(url)) return undefined;
  return rules.find(({ domain }) => domain === "*" || `.${hostOf(url)}`.endsWith(`.${domain}`));
}

export const linksIn = (text: string): string[] =>
  (text.match(LINK) ?? []).map((link) => link.replace(/[.,;:!?'*~_]{1,8}$/, ""));

/** Without the query, which can hold a token. */
export function nameOfLink(link: string): string {
  const { hostname, pathname } = new URL(link);
  return clip(pathname.split("/").at(-1) || hostname, 100);
}

/** Sends no credentials, and follows redirects itself so that each address is checked. */
export async function fetchPublic(fetch: Fetch, link: string, method: string, signal: AbortSignal): Promise<Response> {
  const init: PublicInit = { method, signal, redirect: "manual", isPublicOnly: true };
  const response = await followRedirects(link, (url) => {
    if (!url || !isPublicUrl(url)) throw new NotPublic();
    return fetch(url.href, init);
  });
  if (!response) throw new NotPublic("it redirects too often");
  return response;
}
