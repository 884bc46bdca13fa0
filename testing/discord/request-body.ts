import { readJson } from "../../lib/support/parse.ts";
import type { ObservedFile } from "../platform/types.ts";
import { type Fields, isFields } from "../platform/values.ts";

export interface RequestBody {
  fields: Fields;
  problem?: "invalidForm" | "invalidJson" | undefined;
}

export interface UploadedFile extends ObservedFile {
  /** The n of its part's name, `files[n]`. */
  index: number;
}

function fromJson(text: string): RequestBody {
  const fields = text ? readJson(text) : {};
  return isFields(fields) ? { fields } : { fields: {}, problem: "invalidJson" };
}

async function fromForm(form: FormData): Promise<RequestBody> {
  const files: UploadedFile[] = [];
  for (const [part, file] of form) {
    const index = /^files\[(\d+)\]$/.exec(part)?.[1];
    if (!index || typeof file === "string") continue;
    const data = new Uint8Array(await file.arrayBuffer());
    files.push({ index: Number(index), name: file.name, mimeType: file.type, data });
  }
  const { fields, problem } = fromJson(String(form.get("payload_json") ?? ""));
  return { fields: { ...fields, uploads: files }, problem };
}

/** Reads JSON, or a multipart form whose files it lists under `uploads`. */
export async function readBody(request: Request): Promise<RequestBody> {
  const type = request.headers.get("content-type") ?? "";
  if (type.startsWith("multipart/form-data")) {
    return request.formData().then(fromForm, () => ({ fields: {}, problem: "invalidForm" }));
  }
  const text = await request.text();
  return { ...fromJson(text), ...(text && !type.startsWith("application/json") && { problem: "invalidForm" }) };
}
