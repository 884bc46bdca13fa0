import type { APIAttachment } from "discord-api-types/v10";
import type { ObservedFile } from "../platform/types.ts";
import type { Unchecked } from "../platform/values.ts";
import { type Fields, isFields } from "../platform/values.ts";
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
