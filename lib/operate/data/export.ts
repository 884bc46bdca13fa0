import { partKeys } from "../../contract/files.ts";
import { personalDataStore } from "../../store/personal-data.ts";
import type { ExportCursor, ExportRecord } from "../../store/records.ts";
import { toBase64 } from "../../support/bytes.ts";
import { type DataParts, signInsOfPerson } from "./person.ts";

export const COLUMNS = ["kind", "at", "place", "id", "text", "details"] as const;

/** Several of a person's messages can lead to the same one of these. */
const MAY_REPEAT = ["answer", "tool_call", "artifact", "summary", "fact"];

/** The bytes of a file, a few megabytes to a record. */
async function* contentOf(
  parts: DataParts,
  { kind, id, place, details }: ExportRecord,
): AsyncGenerator<ExportRecord[]> {
  const piece = (part: number, bytes: Uint8Array) => [
    { kind: "content", at: null, place, id, text: null, details: { part, base64: toBase64(bytes) } },
  ];
  const artifact = kind === "artifact" && id ? await parts.records.artifact(id) : undefined;
  if (artifact) yield piece(0, artifact.data);
  if (kind !== "upload" || !id) return;
  for (const [part, key] of partKeys({ id, size: Number(details?.size) }).entries()) {
    const body = await parts.stores.files?.get(key);
    if (body) yield piece(part, new Uint8Array(await new Response(body).arrayBuffer()));
  }
}

/** All that is stored of a person, in batches that are read as they are asked for. */
export async function* recordsOf(
  parts: DataParts,
  person: string,
  withContent: boolean,
): AsyncGenerator<ExportRecord[]> {
  const store = personalDataStore(parts.stores.db, parts.id);
  const seen = new Set<string>();
  const isNew = ({ kind, id }: ExportRecord) =>
    !MAY_REPEAT.includes(kind) || (!seen.has(kind + id) && seen.add(kind + id));
  for (let from: ExportCursor | null | undefined; from !== null; ) {
    const step = await store.exportStep(person, from);
    const records = step.records.filter(isNew);
    yield records;
    if (withContent) for (const record of records) yield* contentOf(parts, record);
    from = step.next;
  }
  yield (await signInsOfPerson(parts, person).list()).map(({ server, scope, signedInAt }) => ({
    kind: "sign_in",
    at: new Date(signedInAt).toISOString(),
    place: null,
    id: server,
    text: null,
    details: { scope },
  }));
}
