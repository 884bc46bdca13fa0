import type { Artifact } from "../../config/options.ts";
import { FileUnavailable } from "../../contract/errors.ts";
import type { Log } from "../../contract/host.ts";
import type { ToolCallDetail } from "../../contract/reply.ts";
import type { Claim } from "../../store/records.ts";
import type { AttachedFile, Run } from "../../store/run.ts";
import type { Records } from "../../store/run-records.ts";
import { hideJobTokens, hideJobTokensInBytes } from "../../support/job-address.ts";
import { safeFileName } from "../../support/text.ts";
import { untilStored } from "../../support/time.ts";
import { type GeneratedFile, MAX_FILE_BYTES, toUpload } from "./generated-files.ts";
import type { FileFetcher } from "./provider-files.ts";

const MAX_GENERATED_FILES = 20;

/** Where a turn keeps its files and the details of its calls. */
export interface Archive {
  claim: Claim;
  records: Records;
  fetchProviderFile: FileFetcher;
  signal: AbortSignal;
  log: Log;
}

async function save(
  { records, claim }: Archive,
  prefix: string,
  { name: given, mimeType, data }: Artifact,
): Promise<AttachedFile> {
  const name = safeFileName(given);
  const file = { id: `${prefix}/${name}`, name, mimeType };
  await records.saveArtifact(
    claim.conversation.id,
    file,
    typeof data === "string" ? new TextEncoder().encode(data) : data,
  );
  return file;
}

const fits = ({ data }: Artifact) => data.length > 0 && new Blob([data as BlobPart]).size <= MAX_FILE_BYTES;

/** Stores a file that a tool attaches to the reply. */
export async function saveAttached(archive: Archive, callId: string, artifact: Artifact): Promise<AttachedFile> {
  if (!fits(artifact)) throw new RangeError(`${artifact.name} must have 1 byte to 10 MiB.`);
  const { name, mimeType, data } = artifact;
  const safe = typeof data === "string" ? hideJobTokens(data) : hideJobTokensInBytes(data);
  return save(archive, callId, { name: hideJobTokens(name), mimeType, data: safe });
}

/** Stores the nth file that a model made. Returns a sentence for the person if it cannot be had. */
async function saveGenerated(archive: Archive, runId: string, file: GeneratedFile, number: number) {
  const { fetchProviderFile, claim, log, signal } = archive;
  const lost = (why: string) => `A file that the model made could not be attached: ${why}.`;
  if (number > MAX_GENERATED_FILES) return lost(`only ${MAX_GENERATED_FILES} go with one answer`);
  let upload: Artifact;
  try {
    upload = "id" in file ? await fetchProviderFile(file, MAX_FILE_BYTES, signal) : toUpload(file, number);
  } catch (error) {
    signal.throwIfAborted();
    log.warn("A file that the model made could not be had", { error });
    return lost(error instanceof FileUnavailable ? error.message : "it could not be read");
  }
  if (!fits(upload)) return lost("it is empty or larger than 10 MiB");
  // A step that is written again makes other files under the same names, while a provider's file keeps its id.
  const prefix = `${runId}-${"id" in file ? file.id.replace(/\W/g, "").slice(-24) : `g${claim.fence}`}`;
  return untilStored("A file was not stored", () => save(archive, prefix, upload), signal, log);
}

/** Adds a model's file to the run's reply, or a sentence that says why it is missing. */
export async function attachGenerated(archive: Archive, run: Run, file: GeneratedFile): Promise<void> {
  const { files = [], lostFiles = [] } = run;
  const saved = await saveGenerated(archive, run.id, file, files.length + 1);
  if (typeof saved === "string") run.lostFiles = [...lostFiles, saved];
  else if (!files.some(({ id }) => id === saved.id))
    run.files = [...files, { ...saved, turn: archive.claim.turn.reference }];
}

/** A call's input and result, for the trace and for later prompts. */
export const recordCall = ({ records, claim, log }: Archive, detail: ToolCallDetail): Promise<void> =>
  records
    .saveCall(claim.conversation.id, detail)
    .catch((error: unknown) => log.warn("A call was not traced", { error }));
