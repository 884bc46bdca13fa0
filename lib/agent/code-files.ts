// Hands a conversation's files to what runs the model's code: an AI SDK sandbox, or a provider's code execution.
import type { LanguageModelV4 } from "@ai-sdk/provider";
import type { FilePart, Experimental_SandboxSession as Sandbox, Tool } from "ai";
import { FileUnavailable } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import { describe, explain } from "../files/attempt.ts";
import type { ConversationFiles } from "../files/conversation.ts";
import { idOf } from "../files/id.ts";
import { DOWNLOAD_MS, MAX_FILE_BYTES, MAX_FILES } from "../files/limits.ts";
import { original } from "../files/spans.ts";
import { bareType } from "../files/types.ts";
import { inert, tag } from "../prompt/tags.ts";
import { safeFileName } from "../support/text.ts";
import { onAbort, unlessAborted, within } from "../support/time.ts";
import type { ProviderFiles } from "./output/provider-files.ts";
import type { ModelRequest } from "./step/model-call.ts";

const FOLDER = "attachments";
/** The shortest that OpenAI allows. It covers a process that dies before it can delete them. */
const EXPIRES_AFTER_SECONDS = 3600;

type Provider = "anthropic" | "openai";

export interface CodeFilesParts {
  files: ConversationFiles;
  providerFiles: ProviderFiles;
  /** Aborts when the turn ends. */
  signal: AbortSignal;
  waitUntil(work: Promise<unknown>): void;
  log: Log;
}

interface Handed {
  name: string;
  mediaType: string;
  /** Its path or its id there. Missing if it did not get there. */
  at?: string | undefined;
}

type Put = (name: string, mediaType: string, data: Uint8Array) => Promise<string | undefined>;

const idOfTool = (tool: Tool) => (tool.type === "provider" ? tool.id : "");
const containerOf = (tool: Tool) => (tool.type === "provider" ? tool.args.container : undefined);
/** A container that is named by its id is the operator's own, and may be shared among conversations. */
const isInterpreter = (tool: Tool) =>
  idOfTool(tool) === "openai.code_interpreter" && typeof containerOf(tool) !== "string";

function providerThatRuns({ tools = {} }: ModelRequest, { provider }: LanguageModelV4): Provider | undefined {
  if (provider.startsWith("openai.")) return Object.values(tools).some(isInterpreter) ? "openai" : undefined;
  const runs = (tool: Tool) => idOfTool(tool).startsWith("anthropic.code_execution");
  return provider.startsWith("anthropic.") && Object.values(tools).some(runs) ? "anthropic" : undefined;
}

function withFileIds(tool: Tool, ids: string[]): Tool {
  if (tool.type !== "provider" || !isInterpreter(tool)) return tool;
  const container = containerOf(tool) as { fileIds?: string[] } | undefined;
  return {
    ...tool,
    args: { ...tool.args, container: { ...container, fileIds: [...(container?.fileIds ?? []), ...ids] } },
  };
}

const asUpload = ({ mediaType, at = "" }: Handed): FilePart => ({
  ...{ type: "file", mediaType, data: { type: "reference", reference: { anthropic: at } } },
  providerOptions: { anthropic: { containerUpload: true } },
});

function noteOn(place: string, handed: Handed[]): string {
  const listed = (files: Handed[]) => files.map(({ name }) => name).join(", ");
  const [there, missing] = [handed.filter(({ at }) => at), handed.filter(({ at }) => !at)];
  const lines = [
    there.length > 0 && `These attached files are whole in ${place}: ${listed(there)}.`,
    missing.length > 0 && `These could not be put in ${place}, so say so if they are needed there: ${listed(missing)}.`,
  ];
  return tag("note", {}, inert(lines.filter(Boolean).join(" ")));
}

/** One turn's hand-overs. Each sandbox and each provider gets the files once. */
export class CodeFiles {
  readonly #parts: CodeFilesParts;
  readonly #handed = new Map<Sandbox | Provider, Promise<Handed[]>>();

  constructor(parts: CodeFilesParts) {
    this.#parts = parts;
  }

  /** `promptLength` is the number of messages before the run's own steps. */
  async addTo(request: ModelRequest, model: LanguageModelV4, promptLength: number): Promise<ModelRequest> {
    const { experimental_sandbox: sandbox, messages } = request;
    const provider = providerThatRuns(request, model);
    if (!sandbox && !provider) return request;
    const written = sandbox
      ? await this.#handTo(sandbox, (name, _, content) => this.#write(sandbox, name, content))
      : [];
    const uploaded = provider ? await this.#handTo(provider, (...file) => this.#upload(provider, ...file)) : [];
    const notes = [
      ...(written.length ? [noteOn(`the sandbox's folder ${FOLDER}/`, written)] : []),
      ...(uploaded.length ? [noteOn("your code execution's container", uploaded)] : []),
    ];
    if (!notes.length) return request;
    const there = uploaded.filter(({ at }) => at);
    const content = [
      { type: "text" as const, text: notes.join("\n") },
      ...(provider === "anthropic" ? there.map(asUpload) : []),
    ];
    // Before the question, where it stays in every step and takes no cache mark's place.
    const place = Math.max(
      0,
      messages.slice(0, promptLength).findLastIndex(({ role }) => role === "user"),
    );
    const ids = there.map(({ at = "" }) => at);
    const tools =
      provider === "openai"
        ? Object.fromEntries(Object.entries(request.tools ?? {}).map(([name, tool]) => [name, withFileIds(tool, ids)]))
        : request.tools;
    return { ...request, tools, messages: messages.toSpliced(place, 0, { role: "user", content }) };
  }

  #handTo(target: Sandbox | Provider, put: Put): Promise<Handed[]> {
    if (!this.#handed.has(target)) this.#handed.set(target, this.#hand(put));
    return this.#handed.get(target) as Promise<Handed[]>;
  }

  /** One at a time, so that only one is in memory. */
  async #hand(put: Put): Promise<Handed[]> {
    const { files, signal, log } = this.#parts;
    const wanted = files
      .list()
      .filter(
        ({ attachment: { isExternal, isVoice, mimeType }, isNew, isOlder }) =>
          !isOlder && !isExternal && !isVoice && (isNew || !mimeType?.startsWith("image/")),
      );
    const handed: Handed[] = [];
    let room = MAX_FILE_BYTES;
    for (const item of wanted.slice(0, MAX_FILES)) {
      const { attachment } = item;
      const own = safeFileName(attachment.name).replace(/^\.+/, "_");
      const name = handed.some((other) => other.name === own) ? `${idOf(attachment)}-${own}` : own;
      const file: Handed = { name, mediaType: bareType(attachment.mimeType) };
      handed.push(file);
      if (handed.length > 1 && (attachment.size ?? 0) > room) continue;
      try {
        const data = await files.bytes(item);
        room -= data.length;
        file.at = await unlessAborted(
          within(DOWNLOAD_MS, "Handing a file to code", put(name, file.mediaType, data)),
          signal,
        );
        files.noteRead(original(idOf(attachment)));
      } catch (error) {
        signal.throwIfAborted();
        log.warn("A file did not reach the model's code", {
          problem: error instanceof FileUnavailable ? explain(error, log) : describe(error),
        });
      }
    }
    return handed;
  }

  async #write(sandbox: Sandbox, name: string, content: Uint8Array): Promise<string> {
    const path = `${FOLDER}/${name}`;
    await sandbox.writeBinaryFile({ path, content, abortSignal: this.#parts.signal });
    return path;
  }

  async #upload(provider: Provider, filename: string, mediaType: string, data: Uint8Array) {
    const { providerFiles, signal, waitUntil, log } = this.#parts;
    const api = await providerFiles(provider);
    const providerOptions = { openai: { purpose: "user_data", expiresAfter: EXPIRES_AFTER_SECONDS } };
    const { providerReference: file } = await api.uploadFile({
      data: { type: "data", data },
      mediaType,
      filename,
      providerOptions,
      abortSignal: signal,
    });
    const remove = async () => api.deleteFile?.({ file, abortSignal: AbortSignal.timeout(DOWNLOAD_MS) });
    onAbort(signal, () =>
      waitUntil(
        remove().catch((error: unknown) =>
          log.warn("A file stays with the provider", { provider, problem: describe(error) }),
        ),
      ),
    );
    return file[provider];
  }
}
