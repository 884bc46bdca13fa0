import type { Attachment } from "../../lib/contract/attachment.ts";
import { codeOf, FileUnavailable, isLasting, PlatformError } from "../../lib/contract/errors.ts";
import type { Upload } from "../../lib/contract/files.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { Shown, Stamp } from "../../lib/contract/page.ts";
import { exchange } from "../../lib/support/exchange.ts";
import { markFor } from "../../lib/support/mark.ts";
import { fetchFollowing } from "../../lib/support/redirects.ts";
import { unlessAborted } from "../../lib/support/time.ts";
import type { SlackApi } from "./api.ts";
import { CANVAS, slackFile, toAttachment } from "./attachments.ts";
import type { SlackPlace } from "./place.ts";
import type { Workspace } from "./workspace.ts";

const TRANSFER_TIMEOUT_MS = 60_000;
const FILE_ID = "file-";

/** Slack makes a file's message after it has responded, so the file's id stands for the message. */
export const shownFile = (fileId: string, fileName: string): Shown => ({ id: FILE_ID + fileId, fileName });

export const fileIdOf = ({ id }: Shown) => (id.startsWith(FILE_ID) ? id.slice(FILE_ID.length) : undefined);

/** The URL is its own credential, so the token is not sent. */
async function transfer(fetch: Fetch, url: string, body: Upload["data"]): Promise<void> {
  const init = { method: "POST", headers: { "content-type": "application/octet-stream" }, body };
  const { status } = await exchange(fetch, url, init, TRANSFER_TIMEOUT_MS).catch((cause: unknown) => {
    throw new PlatformError("Slack's upload URL gave no response", { kind: "uncertain" }, { cause });
  });
  if (status === 200) return;
  const kind = status >= 500 || status === 429 ? "uncertain" : "rejected";
  throw new PlatformError(`Slack's upload URL gave HTTP ${status}`, { kind }, { code: status });
}

export async function upload({ api, fetch }: Workspace, place: SlackPlace, { name, data }: Upload, stamp: Stamp) {
  const { channel, threadTs, viaResponseUrl } = place;
  if (viaResponseUrl) throw new PlatformError("A response URL takes no files", { kind: "rejected" });
  const file = { filename: name, length: data.length };
  const { upload_url: url, file_id: id } = await api.call("files.getUploadURLExternal", file);
  await transfer(fetch, url, data);
  await api.call("files.completeUploadExternal", {
    files: [{ id, title: name }],
    ...(threadTs ? { channel_id: channel, thread_ts: threadTs } : { channel_id: channel }),
    // A file's message takes no metadata.
    initial_comment: markFor(stamp.reference),
  });
  return shownFile(id, name);
}

const FILE_ORIGIN = /^https:\/\/files\.slack(-gov)?\.com$/;
/** A download may be sent on to these, and goes without the token. */
const SLACK_ORIGIN = /^https:\/\/([\w-]+\.)*slack(-gov|-edge|-files)?\.com$/;

const deleted = () => new FileUnavailable("it was deleted");
const refused = () => new FileUnavailable("Slack does not let me open it");
const signedOut = () =>
  new FileUnavailable(
    "I lack the permission to open it",
    "Add the scope files:read to the Slack app, and reinstall it.",
  );

function headersFor({ origin, searchParams }: URL, apiUrl: string, token: string): Record<string, string> | undefined {
  const isSlack = SLACK_ORIGIN.test(origin);
  // A stand-in for Slack serves files beside its API. Slack's own API does not.
  if (isSlack ? FILE_ORIGIN.test(origin) : origin === new URL(apiUrl).origin)
    return { authorization: `Bearer ${token}` };
  if (isSlack && searchParams.has("redir")) throw signedOut();
  return isSlack ? {} : undefined;
}

async function lookUp(api: SlackApi, { id }: Attachment, signal: AbortSignal): Promise<Attachment> {
  if (!id) throw refused();
  const asked = api.call("files.info", { file: id }).catch((error: unknown) => {
    const code = codeOf(error);
    if (code === "missing_scope") throw signedOut();
    if (code === "file_deleted" || code === "file_not_found") throw deleted();
    throw isLasting(error) ? refused() : error;
  });
  const file = slackFile.parse((await unlessAborted(asked, signal)).file ?? {});
  if (file.mode === "tombstone") throw deleted();
  if (file.mode === "hidden_by_limit") throw new FileUnavailable("the workspace's Slack plan hides it");
  return toAttachment(file);
}

async function check(api: SlackApi, { ok, status, headers }: Response, file: Attachment, signal: AbortSignal) {
  if (status === 404 || status === 410) throw deleted();
  if (status === 401 || status === 403) throw signedOut();
  if (status === 429 || status >= 500) {
    throw new PlatformError(`Slack's file host gave HTTP ${status}`, { kind: "uncertain" });
  }
  if (!ok) throw refused();
  if (!headers.get("content-type")?.startsWith("text/html") || headers.has("content-disposition")) return;
  // The sign-in page comes with a 200. For a file that is HTML itself, a call that needs the same scope tells.
  if (!["text/html", CANVAS].includes(file.mimeType ?? "") && !/\.html?$/i.test(file.name)) throw signedOut();
  await lookUp(api, file, signal);
}

/** The Chat SDK's `fetchSlackFile` takes the sign-in page for the file, and follows a redirect to any host. */
export async function download({ api, apiUrl, fetch }: Workspace, attachment: Attachment, signal: AbortSignal) {
  // A file from Slack Connect arrives as an id alone, as does one that is deleted or hidden.
  const file = attachment.url || attachment.isExternal ? attachment : await lookUp(api, attachment, signal);
  if (file.isExternal) throw new FileUnavailable("it is kept outside Slack");
  const { url } = file;
  if (!url) throw refused();
  // A token that has been replaced gets the same sign-in page as one without the scope.
  const findOther = (error: unknown, token: string) =>
    error instanceof FileUnavailable && error.fix ? api.successorOf(token) : undefined;
  return api.withToken(async (token) => {
    const response = await fetchFollowing(fetch, url, {
      signal,
      headersFor: (each) => headersFor(each, apiUrl, token),
    });
    await check(api, response, file, signal).catch(async (error: unknown) => {
      await response.body?.cancel();
      throw error;
    });
    // A canvas comes as HTML, which must not be taken for a page in its place.
    return file.mimeType === CANVAS ? new Response(response.body, { headers: { "content-type": CANVAS } }) : response;
  }, findOther);
}

/** Slack's largest thumbnail. It may be made only after the message was sent. */
export async function preview(workspace: Workspace, attachment: Attachment, signal: AbortSignal) {
  const { previewUrl: url } = attachment.previewUrl ? attachment : await lookUp(workspace.api, attachment, signal);
  return url ? download(workspace, { ...attachment, url }, signal) : undefined;
}
