import type { APIAttachment } from "discord-api-types/v10";
import type { ObservedFile, SharedFile } from "../platform/types.ts";
import { type Fields, isFields, nowInSeconds, type Part, randomHex, type Unchecked } from "../platform/values.ts";
import { ensure } from "./errors.ts";
import type { UploadedFile } from "./request-body.ts";
import { snowflake } from "./snowflake.ts";

const MAX_FILE_BYTES = 20 * 2 ** 20;

export interface Attached extends ObservedFile {
  /** As the API lists it. */
  raw: Fields;
}

/** A write that lists `attachments` keeps only those. One that does not keeps all. */
export function readAttachments(args: Fields, previous: Attached[]): Attached[] {
  const listed = Array.isArray(args.attachments) ? args.attachments.filter(isFields) : undefined;
  const entryFor = (id: unknown) => listed?.find((entry) => String(entry.id) === String(id));
  const added = ((args.uploads ?? []) as UploadedFile[]).map(({ index, name, mimeType, data }) => {
    ensure(data.length <= MAX_FILE_BYTES, "tooLarge");
    const { filename = name, description } = entryFor(index) ?? {};
    ensure(String(description ?? "").length <= 1_024, "invalidForm");
    const kept = String(filename).replace(/[^\w.-]/g, "_");
    const raw = {
      id: snowflake(),
      filename: kept,
      description,
      content_type: mimeType,
      size: data.length,
    } satisfies Unchecked<APIAttachment>;
    return { name: kept, mimeType, data, raw };
  });
  return [...previous.filter(({ raw }) => !listed || entryFor(raw.id)), ...added];
}

/** A WebP, which stands for any picture that the media proxy has converted. */
const ONE_PIXEL = "UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==";
const URL_LIFETIME_SECONDS = 24 * 3600;

export function toAttached({ name, mimeType, data, isVoice }: SharedFile): Attached {
  const bytes = typeof data === "string" ? new TextEncoder().encode(data) : data;
  const voice = isVoice && ({ duration_secs: 1, waveform: "AAAA" } satisfies Part<APIAttachment>);
  const raw = {
    id: snowflake(),
    filename: name,
    content_type: mimeType,
    size: bytes.length,
    ...voice,
  } satisfies Part<APIAttachment>;
  return { name, mimeType, data: bytes, raw };
}

/** Discord's file host and media proxy. It takes no token: a URL is signed, and works until it expires. */
export class Cdn {
  readonly #base: string;
  readonly #files = new Map<string, Attached>();
  #signature = randomHex(16);

  constructor(origin: string) {
    this.#base = `${origin}/attachments/`;
  }

  /** The file as the API lists it, with a fresh URL. */
  list(file: Attached): Fields {
    this.#files.set(String(file.raw.id), file);
    const query = `ex=${(nowInSeconds() + URL_LIFETIME_SECONDS).toString(16)}&hm=${this.#signature}`;
    const url = `${this.#base}${file.raw.id}/${encodeURIComponent(file.name)}?${query}`;
    return { ...file.raw, url, proxy_url: `${url}&` };
  }

  remove(files: Attached[]): void {
    for (const { raw } of files) this.#files.delete(String(raw.id));
  }

  expire(): void {
    this.#signature = randomHex(16);
  }

  /** The id of the file that a URL names, if the URL is this host's. */
  fileAt({ href }: URL): string | undefined {
    return href.startsWith(this.#base) ? href.slice(this.#base.length).split("/")[0] : undefined;
  }

  serve(id: string, query: URLSearchParams): Response {
    const file = this.#files.get(id);
    const isLive = query.get("hm") === this.#signature && Number.parseInt(query.get("ex") ?? "", 16) > nowInSeconds();
    if (!file || !isLive) return new Response("This content is no longer available.", { status: 404 });
    if (query.get("format") === "webp") {
      if (!file.mimeType.startsWith("image/")) return new Response("Unsupported Media Type", { status: 415 });
      return new Response(Buffer.from(ONE_PIXEL, "base64"), { headers: { "content-type": "image/webp" } });
    }
    const headers = { "content-type": file.mimeType, "content-length": String(file.data.length) };
    return new Response(file.data as Uint8Array<ArrayBuffer>, { headers });
  }
}
