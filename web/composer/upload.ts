import { onAbort } from "../../lib/support/time.ts";
import { ApiError, authHeaders, request } from "../chat/api.ts";
import { BASE } from "../components/base.ts";
import type { FileRef, Upload } from "../protocol.ts";
import { retrying } from "./transient.ts";

/** Over HTTP/1.1 a browser has six connections for a site, and the rest of the page needs some. */
const PARTS_AT_ONCE = 3;
const RETRY_WAITS_MS = [500, 2000];
const STALLED_MS = 60_000;

/** `fetch` cannot report how much of a body has gone. */
function putPart(path: string, bytes: Blob, signal: AbortSignal, onProgress: (sent: number) => void): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest();
    const stopWatching = onAbort(signal, () => xhr.abort());
    let watchdog = setTimeout(() => xhr.abort(), STALLED_MS);
    xhr.upload.onprogress = ({ loaded }) => {
      clearTimeout(watchdog);
      watchdog = setTimeout(() => xhr.abort(), STALLED_MS);
      onProgress(loaded);
    };
    xhr.onloadend = () => {
      clearTimeout(watchdog);
      stopWatching();
      if (xhr.status >= 200 && xhr.status < 300) return resolve();
      const fallback = xhr.status ? `The server refused it (status ${xhr.status}).` : "The connection was interrupted.";
      reject(new ApiError(xhr.status, typeof xhr.response?.error === "string" ? xhr.response.error : fallback));
    };
    xhr.open("PUT", BASE + path);
    xhr.responseType = "json";
    const headers = { ...authHeaders(), "content-type": "application/octet-stream" };
    for (const [name, value] of Object.entries(headers)) xhr.setRequestHeader(name, value);
    xhr.send(bytes);
  });
}

export const uploadPathOf = (channelPath: string, id: string) => `${channelPath}/uploads/${encodeURIComponent(id)}`;

/** One file's way to the server. Run again after a failure, it sends only the parts that are missing. */
export class Transfer {
  readonly #channelPath: string;
  readonly #file: File;
  readonly #cancelled = new AbortController();
  readonly #stored = new Set<number>();
  #upload: Upload | undefined;

  constructor(channelPath: string, file: File) {
    this.#channelPath = channelPath;
    this.#file = file;
  }

  get id(): string | undefined {
    return this.#upload?.id;
  }

  cancel(): void {
    this.#cancelled.abort();
  }

  async run(onProgress: (fraction: number) => void): Promise<FileRef> {
    const failed = new AbortController();
    const signal = AbortSignal.any([this.#cancelled.signal, failed.signal]);
    try {
      this.#upload ??= await this.#announce(signal);
      await this.#sendParts(this.#upload, signal, onProgress);
      const { partBytes: _, ...file } = this.#upload;
      return file;
    } catch (error) {
      failed.abort();
      // The server has forgotten the upload, so the next run starts afresh.
      if (error instanceof ApiError && error.status === 404) {
        this.#upload = undefined;
        this.#stored.clear();
      }
      throw error;
    }
  }

  async #announce(signal: AbortSignal): Promise<Upload> {
    const { name, type, size } = this.#file;
    await this.#file
      .slice(0, 1)
      .arrayBuffer()
      .catch(() => Promise.reject(new Error("It cannot be read. It may be a folder, or have been moved.")));
    const body = { name, mimeType: type || "application/octet-stream", size };
    return retrying(RETRY_WAITS_MS, signal, () => request("POST", `${this.#channelPath}/uploads`, body, { signal }));
  }

  async #sendParts({ id, partBytes }: Upload, signal: AbortSignal, onProgress: (fraction: number) => void) {
    const file = this.#file;
    const parts = Array.from({ length: Math.ceil(file.size / partBytes) }, (_, n) =>
      file.slice(n * partBytes, (n + 1) * partBytes),
    );
    const sent = parts.map(({ size }, n) => (this.#stored.has(n) ? size : 0));
    const report = (n: number, bytes: number) => {
      sent[n] = bytes;
      onProgress(sent.reduce((sum, each) => sum + each) / file.size);
    };
    // The senders share one iterator, so each takes the next part that is free.
    const missing = [...parts.entries()].filter(([n]) => !this.#stored.has(n)).values();
    const sender = async () => {
      for (const [n, part] of missing) {
        const path = `${uploadPathOf(this.#channelPath, id)}/parts/${n}`;
        await retrying(RETRY_WAITS_MS, signal, () => putPart(path, part, signal, (bytes) => report(n, bytes)));
        this.#stored.add(n);
        report(n, part.size);
      }
    };
    await Promise.all(Array.from({ length: PARTS_AT_ONCE }, sender));
  }
}
