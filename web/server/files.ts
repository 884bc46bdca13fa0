import type { Attachment } from "../../lib/contract/attachment.ts";
import { FileUnavailable } from "../../lib/contract/errors.ts";
import { type FileStore, partKeys } from "../../lib/contract/files.ts";
import type { Viewer } from "../../lib/store/web-records.ts";
import { safeFileName } from "../../lib/support/text.ts";
import type { FileRef } from "../protocol.ts";
import type { Web } from "./context.ts";
import { refusal } from "./http.ts";
import type { StoredFile } from "./store/uploads.ts";

const MB = 2 ** 20;
const MAX_A_DAY = { files: 1000, bytes: 2000 * MB };
/** Types that no browser runs. */
const HARMLESS = /^image\/(png|jpeg|gif|webp|avif)$/;

export const refOf = ({ id, name, mimeType, size }: StoredFile): FileRef => ({ id, name, mimeType, size });

export function fileStoreOf({ files }: Web): FileStore {
  if (files) return files;
  throw refusal(501, "This bot has nowhere to keep files. Its operator can give it a file store.");
}

/** Records a file whose parts are still to come. */
export async function beginUpload(web: Web, viewer: Viewer, maxBytes: number, file: Required<FileRef>) {
  fileStoreOf(web);
  const name = safeFileName(file.name);
  if (file.size > maxBytes) throw refusal(413, `${name} is over the limit of ${+(maxBytes / MB).toFixed(1)} MB.`);
  const used = await web.uploads.lastDay(viewer.userId);
  if (used.files >= MAX_A_DAY.files || used.bytes + file.size > Math.max(MAX_A_DAY.bytes, maxBytes))
    throw refusal(429, "You have uploaded as much as one day allows. Try again tomorrow.");
  const mimeType = /^[\w.+-]+\/[\w.+-]+/.exec(file.mimeType)?.[0].toLowerCase() ?? "application/octet-stream";
  const stored = { ...file, name, mimeType };
  await web.uploads.add({ ...stored, channelKey: viewer.channelKey, userId: viewer.userId });
  return stored;
}

export const isWhole = (file: StoredFile) => file.parts.length === partKeys(file).length;

export async function wholeFiles({ uploads }: Web, viewer: Viewer, ids: string[]): Promise<FileRef[]> {
  const found = await uploads.find(viewer, ids);
  return [...new Set(ids)].map((id) => {
    const file = found.find((each) => each.id === id);
    if (!file) throw refusal(404, "An attached file is no longer here. Attach it again.");
    if (!isWhole(file)) throw refusal(409, `${file.name} was not uploaded to its end. Attach it again.`);
    return refOf(file);
  });
}

/** The parts in a row, each opened only when it is reached. Nothing, if the first is gone. */
export async function openFile(files: FileStore, file: Pick<StoredFile, "id" | "size">) {
  const [first = "", ...rest] = partKeys(file);
  let reader = (await files.get(first))?.getReader();
  if (!reader) return undefined;
  return new ReadableStream<Uint8Array>({
    async pull(controller) {
      while (reader) {
        const { done, value } = await reader.read();
        if (!done) return controller.enqueue(value);
        const next = rest.shift();
        if (!next) return controller.close();
        reader = (await files.get(next))?.getReader();
      }
      throw new FileUnavailable("a part of it no longer exists");
    },
    cancel: () => reader?.cancel(),
  });
}

/** For the bot itself. */
export async function readFile({ files }: Web, { id = "", size = 0 }: Attachment): Promise<Response> {
  const body = files && (await openFile(files, { id, size }));
  if (!body) throw new FileUnavailable("it no longer exists");
  return new Response(body, { headers: { "content-length": String(size) } });
}

/** A download that can never run as a page of the app, whatever it holds. */
export function fileResponse(body: BodyInit, { name, mimeType }: Pick<FileRef, "name" | "mimeType">, type?: string) {
  const encoded = encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
  return new Response(body, {
    headers: {
      "content-type": type ?? (HARMLESS.test(mimeType) ? mimeType : "application/octet-stream"),
      "content-disposition": `attachment; filename*=UTF-8''${encoded}`,
      "content-security-policy": "default-src 'none'; sandbox",
    },
  });
}
