import type { APIAttachment } from "discord-api-types/v10";
import type { SharedFile } from "../platform/types.ts";
import type { Part } from "../platform/values.ts";
import { type Fields, nowInSeconds, randomHex } from "../platform/values.ts";
import type { Attached } from "./attachments.ts";
import { snowflake } from "./snowflake.ts";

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

/** Discord's file host. It takes no token: a URL is signed, and works until it expires. */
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
    return { ...file.raw, url: `${this.#base}${file.raw.id}/${encodeURIComponent(file.name)}?${query}` };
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
    const headers = { "content-type": file.mimeType, "content-length": String(file.data.length) };
    return new Response(file.data as Uint8Array<ArrayBuffer>, { headers });
  }
}
