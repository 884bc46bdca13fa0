import { codeOf, FileUnavailable, isLasting, PlatformError } from "../../lib/contract/errors.ts";
import type { Fetch } from "../../lib/contract/host.ts";
import type { Attachment } from "../../lib/contract/message.ts";
import { fetchFollowing } from "../../lib/support/redirects.ts";
import { unlessAborted } from "../../lib/support/time.ts";
import type { SlackApi } from "./api.ts";
import { slackFile, toAttachment } from "./content.ts";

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

/** The Chat SDK's `fetchSlackFile` takes the sign-in page for the file, and follows a redirect to any host. */
export function createDownload(apiUrl: string, api: SlackApi, fetch: Fetch) {
  const apiOrigin = new URL(apiUrl).origin;

  function headersFor({ origin, searchParams }: URL, token: string): Record<string, string> | undefined {
    const isSlack = SLACK_ORIGIN.test(origin);
    // A stand-in for Slack serves files beside its API. Slack's own API does not.
    if (isSlack ? FILE_ORIGIN.test(origin) : origin === apiOrigin) return { authorization: `Bearer ${token}` };
    if (isSlack && searchParams.has("redir")) throw signedOut();
    return isSlack ? {} : undefined;
  }

  async function lookUp({ id }: Attachment, signal: AbortSignal): Promise<Attachment> {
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

  async function check({ ok, status, headers }: Response, file: Attachment, signal: AbortSignal): Promise<void> {
    if (status === 404 || status === 410) throw deleted();
    if (status === 401 || status === 403) throw signedOut();
    if (status === 429 || status >= 500) {
      throw new PlatformError(`Slack's file host gave HTTP ${status}`, { kind: "uncertain" });
    }
    if (!ok) throw refused();
    if (!headers.get("content-type")?.startsWith("text/html") || headers.has("content-disposition")) return;
    // The sign-in page comes with a 200. For a file that is HTML itself, a call that needs the same scope tells.
    if (file.mimeType !== "text/html" && !/\.html?$/i.test(file.name)) throw signedOut();
    await lookUp(file, signal);
  }

  // A token that has been replaced gets the same sign-in page as one without the scope.
  const findOther = (error: unknown, token: string) =>
    error instanceof FileUnavailable && error.fix ? api.successorOf(token) : undefined;

  return async (attachment: Attachment, signal: AbortSignal) => {
    // A file from Slack Connect arrives as an id alone, as does one that is deleted or hidden.
    const file = attachment.url || attachment.isExternal ? attachment : await lookUp(attachment, signal);
    if (file.isExternal) throw new FileUnavailable("it is kept outside Slack");
    const { url } = file;
    if (!url) throw refused();
    return api.withToken(async (token) => {
      const response = await fetchFollowing(fetch, url, { signal, headersFor: (each) => headersFor(each, token) });
      await check(response, file, signal).catch(async (error: unknown) => {
        await response.body?.cancel();
        throw error;
      });
      return response;
    }, findOther);
  };
}
