import type { Attachment } from "../contract/attachment.ts";
import { attempt, describe } from "./attempt.ts";
import type { MediaRequest } from "./contract.ts";
import { checkStatus } from "./download.ts";
import { HEAD_MS, MAX_LINKS } from "./limits.ts";
import { fetchPublic, linksIn, nameOfLink, ruleFor } from "./links.ts";
import type { Settings } from "./settings.ts";
import { bareType } from "./types.ts";

async function inspect(
  url: string,
  settings: Settings,
  { signal, log }: MediaRequest,
): Promise<Attachment | undefined> {
  const link = { isLink: true, name: nameOfLink(url), url };
  const forcedType = ruleFor(settings.links, url)?.forcedType;
  if (forcedType) return { ...link, mimeType: forcedType };
  try {
    const { headers } = await attempt(HEAD_MS, signal, async (signal) =>
      checkStatus(await fetchPublic(settings.fetch, url, "HEAD", signal)),
    );
    const mimeType = bareType(headers.get("content-type"));
    const size = Number(headers.get("content-length")) || undefined;
    return settings.isInline(mimeType) ? { ...link, mimeType, size } : undefined;
  } catch (error) {
    signal.throwIfAborted();
    log.warn("A link stays a link", { host: new URL(url).hostname, problem: describe(error) });
    return undefined;
  }
}

/** Adds the links that are files to their messages' attachments. Any other stays in the text, as it was written. */
export async function attachLinks(settings: Settings, request: MediaRequest): Promise<void> {
  // A turn that runs again has its links already.
  const known = new Set(request.fresh.flatMap(({ attachments }) => attachments.map(({ url }) => url)));
  const all = request.fresh.flatMap((carrier) => linksIn(carrier.text).map((url) => ({ carrier, url })));
  const links = all
    .filter(({ url }) => ruleFor(settings.links, url))
    .filter(({ url }, index, matches) => matches.findIndex((other) => other.url === url) === index)
    .slice(0, MAX_LINKS)
    .filter(({ url }) => !known.has(url));
  const found = await Promise.all(links.map(({ url }) => inspect(url, settings, request)));
  for (const [index, attachment] of found.entries()) if (attachment) links[index]?.carrier.attachments.push(attachment);
}
