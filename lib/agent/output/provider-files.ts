import type { FilesV4 } from "@ai-sdk/provider";
import type { ContentPart, ToolSet } from "ai";
import type { Env, Fetch } from "../../contract/host.ts";
import type { ProviderFile } from "./provider-download.ts";

export type FileFetcher = (
  file: ProviderFile,
  maxBytes: number,
  signal: AbortSignal,
) => Promise<{ name: string; mimeType: string; data: Uint8Array }>;

type Fields = Record<string, unknown>;

const fieldsOf = (value: unknown) => Object(value) as Fields;
const listOf = (value: unknown) => (Array.isArray(value) ? value.map(fieldsOf) : []);
const isText = (value: unknown): value is string => typeof value === "string" && value !== "";

/** A `file_citation` is left out: it names a document that file search found, which the person may have no right to. */
function annotated({ type, file_id: id, container_id: containerId, filename: name }: Fields): ProviderFile[] {
  if (!isText(id)) return [];
  if (type === "file_path") return [{ provider: "openai", id }];
  if (type !== "container_file_citation" || !isText(containerId)) return [];
  return [{ provider: "openai", id, containerId, ...(isText(name) && { name }) }];
}

/** The results of Python, of Bash and of encrypted runs differ only in their prefix. */
function executed({ type, content }: Fields): ProviderFile[] {
  if (!isText(type) || !type.endsWith("code_execution_result")) return [];
  return listOf(content).flatMap(({ file_id: id }) => (isText(id) ? [{ provider: "anthropic", id }] : []));
}

/** OpenAI names a file in a source and again in the text, so the same `id` can come more than once. */
export function providerFilesIn(part: ContentPart<ToolSet>): ProviderFile[] {
  if (part.type === "tool-result") return part.providerExecuted ? executed(fieldsOf(part.output)) : [];
  if (part.type === "text") return listOf(part.providerMetadata?.openai?.annotations).flatMap(annotated);
  if (part.type !== "source" || part.sourceType !== "document") return [];
  const { type, fileId, containerId } = part.providerMetadata?.openai ?? {};
  return annotated({ type, file_id: fileId, container_id: containerId, filename: part.filename });
}

/** The fetcher rejects with `FileUnavailable`, or with the signal's reason. */
export const createFileFetcher =
  (env: Env, fetch: Fetch): FileFetcher =>
  async (file, maxBytes, signal) =>
    (await import("./provider-download.ts")).download({ env, fetch }, file, maxBytes, signal);

/** A provider's Files API. It rejects with `FileUnavailable` if there is no key for it. */
export type ProviderFiles = (provider: ProviderFile["provider"]) => Promise<FilesV4>;

export const providerFilesOf =
  (env: Env, fetch: Fetch): ProviderFiles =>
  async (provider) =>
    (await import("./provider-download.ts")).connect(
      { env, fetch: (url, init) => fetch(url, { ...init, redirect: "manual" }) },
      { provider },
    );
