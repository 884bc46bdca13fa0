import type { FilesV4 } from "@ai-sdk/provider";
import { getMimeType } from "hono/utils/mime";
import * as z from "zod";
import { ConfigError, FileUnavailable } from "../../contract/errors.ts";
import type { Env, Fetch } from "../../contract/host.ts";
import { attempt } from "../../files/attempt.ts";
import { Body, checkSize } from "../../files/body.ts";
import { DOWNLOAD_MS } from "../../files/limits.ts";
import { bareType, typeOfBytes } from "../../files/types.ts";
import { baseUrl } from "../../support/fields.ts";
import { parseConfig } from "../../support/parse.ts";
import { fetchFollowing } from "../../support/redirects.ts";
import { TimeoutError } from "../../support/time.ts";

/** A file that a provider's code execution made, and that the provider still holds. */
export type ProviderFile = { provider: "openai" | "anthropic"; id: string; containerId?: string; name?: string };

const UNKNOWN_TYPE = bareType(undefined);
/** Ids become parts of a path that is requested with the key. */
const ID = /^[\w-]+$/;

const PROVIDERS = {
  openai: {
    title: "OpenAI",
    prefix: "OPENAI",
    address: "https://api.openai.com/v1",
    load: async () => (await import("../../model/providers/openai.ts")).createOpenAI,
  },
  anthropic: {
    title: "Anthropic",
    prefix: "ANTHROPIC",
    address: "https://api.anthropic.com/v1",
    load: async () => (await import("../../model/providers/anthropic.ts")).createAnthropic,
  },
};

interface Services {
  env: Env;
  fetch: Fetch;
}

/** On a redirect to another host, `fetch` itself would drop `authorization` but pass `x-api-key` on. */
const keepingKeys =
  (fetch: Fetch, signal: AbortSignal): Fetch =>
  (address, init) => {
    const first = new URL(String(address));
    const headers = Object.fromEntries(new Headers(init?.headers));
    const headersFor = ({ origin, protocol }: URL) =>
      origin === first.origin ? headers : protocol === "https:" ? {} : undefined;
    return fetchFollowing(fetch, first, { signal, headersFor });
  };

export async function connect({ env, fetch }: Services, file: Omit<ProviderFile, "id">): Promise<FilesV4> {
  const { title, prefix, address, load } = PROVIDERS[file.provider];
  const apiKey = env[`${prefix}_API_KEY`];
  if (!apiKey) {
    const fix = `Set ${prefix}_API_KEY to a key of the account that runs the model, for the files of its code execution.`;
    throw new FileUnavailable(`I have no key to fetch it from ${title}`, fix);
  }
  const variable = `${prefix}_BASE_URL`;
  const base = parseConfig(z.optional(baseUrl), env[variable], variable) ?? address;
  // The package has no call for a container's files, but they have the same paths below the container's own.
  const baseURL = file.containerId ? `${base}/containers/${file.containerId}` : base;
  return (await load())({ apiKey, baseURL, fetch }).files();
}

async function read(
  files: FilesV4,
  { provider, id, name: known }: ProviderFile,
  maxBytes: number,
  signal: AbortSignal,
) {
  const call = { file: { [provider]: id }, abortSignal: signal };
  const about = known ? undefined : await files.getFileMetadata?.(call);
  checkSize(about?.byteSize, maxBytes);
  const got = await files.downloadFile?.(call);
  const body = new Body(new Response(got?.content), signal);
  body.limitTo(maxBytes);
  const data = await body.take();
  if (!data.length) throw new FileUnavailable("it is empty");

  // A name may be the file's whole path in the sandbox.
  const name = (known ?? about?.filename)?.split("/").at(-1) || id;
  const types = [about?.mediaType, got?.mediaType, getMimeType(name.toLowerCase()), typeOfBytes(data, false)];
  return { name, mimeType: types.map(bareType).find((type) => type !== UNKNOWN_TYPE) ?? UNKNOWN_TYPE, data };
}

/** A provider's own message is never shown, as it may quote a part of the key. */
function unavailable(error: unknown, file: ProviderFile): FileUnavailable {
  if (error instanceof FileUnavailable) return error;
  const { title, prefix } = PROVIDERS[file.provider];
  const status = (error as { statusCode?: number } | undefined)?.statusCode;
  if (status === 404 || status === 410) return new FileUnavailable(`${title} no longer has it`);
  if (status === 401 || status === 403) {
    const fix = `Check that ${prefix}_API_KEY belongs to the account that runs the model, and may read files.`;
    return new FileUnavailable(`${title} does not let me open it`, fix);
  }
  const why = error instanceof TimeoutError ? "it took too long" : `it could not be fetched from ${title}`;
  const fix = error instanceof ConfigError ? error.message : undefined;
  return Object.assign(new FileUnavailable(why, fix), { cause: error });
}

export async function download(services: Services, file: ProviderFile, maxBytes: number, outer: AbortSignal) {
  if (![file.id, file.containerId ?? file.id].every((id) => ID.test(id)))
    throw new FileUnavailable("its id is not valid");
  try {
    return await attempt(DOWNLOAD_MS, outer, async (signal) =>
      read(await connect({ ...services, fetch: keepingKeys(services.fetch, signal) }, file), file, maxBytes, signal),
    );
  } catch (error) {
    outer.throwIfAborted();
    throw unavailable(error, file);
  }
}
