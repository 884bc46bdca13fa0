import { fromBase64 } from "../../lib/support/bytes.ts";
import type { SharedFile } from "../platform/types.ts";
import { type Answers, asSeen, isFields } from "../platform/values.ts";
import { existingChannel, type Methods, type Results, threadRoot } from "./chat-methods.ts";
import { ensure } from "./errors.ts";
import { type SlackFile, slackId, type Workspace } from "./workspace.ts";

/** Slack works a file's type out for itself, whatever the upload said. */
const TYPE_BY_EXTENSION: Record<string, string> = {
  csv: "text/csv",
  gif: "image/gif",
  html: "text/html",
  jpeg: "image/jpeg",
  jpg: "image/jpeg",
  json: "application/json",
  md: "text/markdown",
  pdf: "application/pdf",
  png: "image/png",
  svg: "image/svg+xml",
  txt: "text/plain",
  webp: "image/webp",
};

export const fileMethods = {
  "files.getUploadURLExternal"(workspace, { filename, length }) {
    ensure(typeof filename === "string" && filename, "invalid_arguments");
    ensure(Number(length) > 0, "missing_argument");
    const id = slackId("F");
    workspace.uploads.set(id, { name: filename, length: Number(length) });
    return { file_id: id, upload_url: `${workspace.app.origin}/upload/${id}` };
  },

  "files.completeUploadExternal"(workspace, args) {
    ensure(Array.isArray(args.files) && args.files.every(isFields), "invalid_arguments");
    const channel = existingChannel(workspace, args.channel_id);
    const thread = args.thread_ts ? threadRoot(workspace, channel, args.thread_ts) : undefined;
    const files = args.files.map((file) => {
      const id = String(file.id);
      const { name = "", data } = workspace.uploads.get(id) ?? {};
      ensure(data, "file_not_found");
      workspace.uploads.delete(id);
      return {
        id,
        name,
        data,
        mimeType: TYPE_BY_EXTENSION[name.split(".").at(-1) ?? ""] ?? "application/octet-stream",
      };
    });
    const fallback = String(args.initial_comment ?? "");
    const message = workspace.add({ channel, thread, files, fallback, user: workspace.botUserId });
    workspace.transcript.write(message, asSeen(fallback));
    // The message is not named, as Slack shares the file after it has responded.
    return { files: files.map(({ id, name }) => ({ id, title: name })) };
  },

  "files.delete"(workspace, { file }) {
    const message = workspace.transcript.entries.find(
      ({ hidden, files }) => !hidden && files?.some(({ id }) => id === file),
    );
    ensure(message, "file_not_found");
    ensure(message.fromBot, "cant_delete_file");
    message.hidden = true;
    workspace.transcript.announceChange();
    return {};
  },
} satisfies Methods;
fileMethods satisfies Answers<typeof fileMethods, Results>;

export async function receiveUpload(workspace: Workspace, id: string, request: Request) {
  const data = new Uint8Array(await request.arrayBuffer());
  return workspace.network.carry({
    call: { name: "upload_url", args: { id, length: data.length, hasToken: request.headers.has("authorization") } },
    signal: request.signal,
    perform() {
      const upload = workspace.uploads.get(id);
      if (upload?.length !== data.length) return new Response("Bad request", { status: 400 });
      upload.data = data;
      return new Response(`OK - ${data.length}`);
    },
    refuse: (refusal) => new Response("Refused", { status: "status" in refusal ? refusal.status : 400 }),
  });
}

const SIGN_IN_PAGE = '<!DOCTYPE html><html lang="en-US"><head><title>Slack</title></head><body>Sign in</body></html>';

/** One grey pixel, as a PNG. */
export const THUMBNAIL = fromBase64(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNoAAAAggCBd81ytgAAAABJRU5ErkJggg==",
);

export const hosted = ({ data, ...file }: SharedFile): SlackFile => ({
  ...file,
  id: slackId("F"),
  data: typeof data === "string" ? new TextEncoder().encode(data) : data,
  ...(/^image\/(?!svg)/.test(file.mimeType) && { thumbnail: THUMBNAIL }),
});

/** Serves a file's `url_private`. The fault `{ error: "missing_scope" }` plays an app without `files:read`. */
export function serveFile(workspace: Workspace, id: string, request: Request): Promise<Response> {
  const authorization = request.headers.get("authorization");
  const { searchParams } = new URL(request.url);
  // Slack turns a reader away with a page, and the status 200.
  const signIn = () => new Response(SIGN_IN_PAGE, { headers: { "content-type": "text/html; charset=utf-8" } });
  return workspace.network.carry({
    call: { name: "url_private", args: { id, hasToken: authorization !== null } },
    signal: request.signal,
    perform() {
      const isLive = workspace.tokens.isLive(authorization?.replace(/^Bearer /, ""));
      if (!isLive || !workspace.scopes.includes("files:read")) return signIn();
      const file = workspace.file(id);
      if (!file) return new Response("Not found", { status: 404 });
      const as = (type: string, data: Uint8Array) => new Response(data.slice(), { headers: { "content-type": type } });
      if (file.thumbnail && searchParams.has("thumb")) return as("image/png", file.thumbnail);
      if (file.mimeType === "application/vnd.slack-docs") return as("text/html; charset=utf-8", file.data);
      if (file.mimeType === "application/vnd.slack-list")
        return searchParams.has("csv") ? as("text/csv", file.data) : signIn();
      const headers = {
        "content-type": file.mimeType,
        "content-length": String(file.data.length),
        "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(file.name)}`,
      };
      return new Response(file.data.slice(), { headers });
    },
    refuse: (refusal) =>
      "error" in refusal ? signIn() : new Response("Refused", { status: "status" in refusal ? refusal.status : 429 }),
  });
}
