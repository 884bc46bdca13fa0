import type { Fetch, Log } from "../../lib/contract/host.ts";
import { createSlackApi, type Tokens } from "./api.ts";
import { createDirectory } from "./directory.ts";
import { createDownload } from "./download.ts";
import { createMarkExternal } from "./external.ts";
import { createFind } from "./find.ts";
import { createHistory } from "./history.ts";
import { createIsInternal, createIsInWorkspace } from "./internal.ts";
import { createList } from "./listing.ts";
import type { Rules } from "./normalise.ts";
import { createReact } from "./reactions.ts";
import { createRead } from "./read.ts";
import { createRooting } from "./root.ts";
import { createShow } from "./show.ts";
import { createStatus } from "./status.ts";
import { createUpload } from "./upload.ts";
import { createWhisper } from "./whisper.ts";

/** What all workspaces have in common. */
export interface App {
  apiUrl: string;
  rules: Rules;
  fetch: Fetch;
  log: Log;
}

export type Workspace = ReturnType<typeof createWorkspace>;

/** All that uses one token. Its caches and rate limits are made here, so no other workspace can share them. */
export function createWorkspace({ apiUrl, rules, fetch, log }: App, tokens: Tokens) {
  const api = createSlackApi(apiUrl, tokens, fetch);
  const directory = createDirectory(api, log);
  const markExternal = createMarkExternal(directory, log);
  const rooted = createRooting(api);
  const { show, remove } = createShow(api);
  const list = createList(api);
  const { after, earlier, later } = createHistory(list, directory, markExternal, rules);
  return {
    api,
    directory,
    markExternal,
    list,
    remove,
    earlier,
    later,
    status: createStatus(api, rules.agentView, log),
    show: rooted(show),
    find: rooted(createFind(api, after, directory)),
    upload: rooted(createUpload(api, fetch)),
    download: createDownload(apiUrl, api, fetch),
    read: createRead(rooted(list), directory, createIsInWorkspace(directory)),
    isInternal: createIsInternal(directory, log),
    react: createReact(api),
    whisper: createWhisper(api),
  };
}
