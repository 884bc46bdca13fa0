import { fetchOk } from "./api.ts";

const KEEP_URL_MS = 60_000;

/** A blob's URL has this page's origin, so it never takes the type that the file claims: HTML or SVG would run. */
export async function blobUrlOf(path: string, type: string, signal?: AbortSignal): Promise<string> {
  const response = await fetchOk(path, { signal });
  return URL.createObjectURL(new Blob([await response.blob()], { type }));
}

export async function download(path: string, name: string): Promise<void> {
  const href = await blobUrlOf(path, "application/octet-stream");
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_URL_MS);
}
