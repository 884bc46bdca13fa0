import type { SharedFile } from "../platform/types.ts";
import { type SlackFile, slackId, type Workspace } from "./workspace.ts";

const SIGN_IN_PAGE = '<!DOCTYPE html><html lang="en-US"><head><title>Slack</title></head><body>Sign in</body></html>';

export const hosted = ({ data, ...file }: SharedFile): SlackFile => ({
  ...file,
  id: slackId("F"),
  data: typeof data === "string" ? new TextEncoder().encode(data) : data,
});

/** Serves a file's `url_private`. The fault `{ error: "missing_scope" }` plays an app without `files:read`. */
export function serveFile(workspace: Workspace, id: string, request: Request): Promise<Response> {
  const authorization = request.headers.get("authorization");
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
