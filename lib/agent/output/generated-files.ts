import type { Upload } from "../../contract/files.ts";
import { fromBase64 } from "../../support/bytes.ts";
import type { Content } from "../step/response.ts";
import type { ProviderFile } from "./provider-download.ts";
import { providerFilesIn } from "./provider-files.ts";

/** What Discord takes from a server without boosts. */
export const MAX_FILE_BYTES = 10 * 2 ** 20;

/** How each format begins in base64. An image tool's result does not name its format. */
const IMAGE_STARTS = { iVBORw0KGgo: "image/png", "/9j/": "image/jpeg", UklGR: "image/webp", R0lGOD: "image/gif" };

export type GeneratedFile = { mimeType: string; base64: string } | ProviderFile;

function imageIn(result: unknown): GeneratedFile[] {
  const base64 = (result as { result?: unknown } | null)?.result;
  if (typeof base64 !== "string") return [];
  const [, mimeType] = Object.entries(IMAGE_STARTS).find(([start]) => base64.startsWith(start)) ?? [];
  return mimeType ? [{ mimeType, base64 }] : [];
}

/** The files that a model made: in its response itself, or in a container of the provider's. */
export function generatedFilesIn(content: Content): GeneratedFile[] {
  const files = content.flatMap((part): GeneratedFile[] => {
    if (part.type === "file") return [{ mimeType: part.file.mediaType, base64: part.file.base64 }];
    const images = part.type === "tool-result" && part.providerExecuted ? imageIn(part.output) : [];
    return [...images, ...providerFilesIn(part)];
  });
  return [...new Map(files.map((file) => ["id" in file ? file.id : file.base64, file])).values()];
}

export function toUpload({ mimeType, base64 }: Exclude<GeneratedFile, ProviderFile>, number: number): Upload {
  const [, kind, format = "bin"] = /^(\w+)\/(?:x-)?([a-z\d]{1,8})/i.exec(mimeType) ?? [];
  const extension = { jpeg: "jpg", plain: "txt", mpeg: "mp3" }[format] ?? format;
  // The padding is optional, and a wrong one would make the whole file unreadable.
  const data = fromBase64(
    base64
      .replace(/[^\w+/-]/g, "")
      .replaceAll("-", "+")
      .replaceAll("_", "/"),
  );
  return { name: `${kind === "image" ? "image" : "file"}-${number}.${extension}`, mimeType, data };
}
