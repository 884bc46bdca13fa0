import { FileUnavailable } from "../contract/errors.ts";
import { attempt, explain, isPassingStatus } from "./attempt.ts";
import { Body, checkSize } from "./body.ts";
import type { Item, Source } from "./contract.ts";
import { DOWNLOAD_MS } from "./limits.ts";
import { fetchPublic, ruleFor } from "./links.ts";
import { Unreadable } from "./refusals.ts";
import type { Settings } from "./settings.ts";

const UPLOAD_IT = "Download it, and attach it here.";

export function checkStatus(response: Response): Response {
  const { ok, status } = response;
  if (ok) return response;
  if (isPassingStatus(status)) throw new Error(`HTTP ${status}`);
  throw new FileUnavailable(
    [404, 410].includes(status) ? "it no longer exists" : `access was refused (HTTP ${status})`,
  );
}

function opener({ attachment, messageId }: Item, { fetch, links }: Settings, { download }: Source) {
  const { isLink, isExternal, url = "" } = attachment;
  if (isExternal) throw new Unreadable("it is stored elsewhere, so there is only its link", UPLOAD_IT);
  if (isLink && !ruleFor(links, url)) throw new Unreadable("links to its site are not opened", UPLOAD_IT);
  if (isLink) return (signal: AbortSignal) => fetchPublic(fetch, url, "GET", signal);
  if (!download) throw new Unreadable("files cannot be downloaded from this platform", "Paste its text instead.");
  return (signal: AbortSignal) => download(attachment, attachment.messageId ?? messageId, signal);
}

/** Opens a file for `use`, which reads as much as it needs, and runs again if the download fails on the way. */
export async function download<T>(
  item: Item,
  settings: Settings,
  source: Source,
  use: (body: Body, headers: Headers, signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const open = opener(item, settings, source);
  checkSize(item.attachment.size, settings.maxFileBytes);
  return attempt(DOWNLOAD_MS, source.signal, async (signal) => {
    const response = await open(signal);
    const body = new Body(response, signal);
    checkStatus(response);
    body.limitTo(settings.maxFileBytes);
    return use(body, response.headers, signal);
  });
}

/** Errors of the network quote the file's address, which a model or a tool must not get. */
export const plainly = <T>(work: Promise<T>, { signal, log }: Source): Promise<T> =>
  work.catch((error: unknown) => {
    signal.throwIfAborted();
    throw new FileUnavailable(`The file was not read: ${explain(error, log)}.`);
  });

export const bytesOf = (item: Item, settings: Settings, source: Source): Promise<Uint8Array> =>
  plainly(
    download(item, settings, source, (body) => body.take()),
    source,
  );
