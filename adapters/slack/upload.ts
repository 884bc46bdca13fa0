import { PlatformError } from "../../lib/contract/errors.ts";
import type { Upload } from "../../lib/contract/files.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { Shown, Stamp } from "../../lib/contract/page.ts";
import { exchange } from "../../lib/support/exchange.ts";
import { markFor } from "../../lib/support/mark.ts";
import type { SlackApi } from "./api.ts";
import type { SlackPlace } from "./place.ts";

const TRANSFER_TIMEOUT_MS = 60_000;

/** Slack makes a file's message after it has responded, so the file's id stands for the message. */
export const shownFile = (fileId: string, fileName: string): Shown => ({ id: `file-${fileId}`, fileName });

export function createUpload(api: SlackApi, fetch: Fetch) {
  /** The URL is its own credential, so the token is not sent. */
  async function transfer(url: string, body: Upload["data"]): Promise<void> {
    const init = { method: "POST", headers: { "content-type": "application/octet-stream" }, body };
    const { status } = await exchange(fetch, url, init, TRANSFER_TIMEOUT_MS).catch((cause: unknown) => {
      throw new PlatformError("Slack's upload URL gave no response", { kind: "uncertain" }, { cause });
    });
    if (status === 200) return;
    const kind = status >= 500 || status === 429 ? "uncertain" : "rejected";
    throw new PlatformError(`Slack's upload URL gave HTTP ${status}`, { kind }, { code: status });
  }

  return async (
    { channel, threadTs, viaResponseUrl }: SlackPlace,
    { name, data }: Upload,
    { reference }: Stamp,
  ): Promise<Shown> => {
    if (viaResponseUrl) throw new PlatformError("A response URL takes no files", { kind: "rejected" });
    const { upload_url: url, file_id: id } = await api.call("files.getUploadURLExternal", {
      filename: name,
      length: data.length,
    });
    await transfer(url, data);
    await api.call("files.completeUploadExternal", {
      files: [{ id, title: name }],
      ...(threadTs ? { channel_id: channel, thread_ts: threadTs } : { channel_id: channel }),
      // A file's message takes no metadata.
      initial_comment: markFor(reference),
    });
    return shownFile(id, name);
  };
}
