import type { Adapter } from "../../lib/contract/adapter.ts";
import { codeOf, troubleOf } from "../../lib/contract/errors.ts";
import type { Fetch, Log, RateLimits } from "../../lib/contract/host.ts";
import type { Admits } from "../../lib/contract/webhook.ts";
import { createSlackApi, type Tokens } from "./api.ts";
import { createDirectory, type TimeLimit } from "./directory.ts";
import type { SlackSettings } from "./options.ts";
import type { SlackPlace } from "./place.ts";

export interface Rules {
  agentView: boolean;
  welcome: SlackSettings["welcome"];
  admits: Admits;
}

/** What all workspaces have in common. */
export interface App {
  apiUrl: string;
  rules: Rules;
  fetch: Fetch;
  log: Log;
  rateLimits?: RateLimits;
}

export type Workspace = ReturnType<typeof createWorkspace>;

/** Caches and rate limits are those of one token, so no other workspace can share them. */
export function createWorkspace(app: App, tokens: Tokens, id = "") {
  const api = createSlackApi(app.apiUrl, tokens, app.fetch, app.rateLimits?.of(id));
  return { ...app, api, directory: createDirectory(api, app.log) };
}

/** Which workspaces the bot serves: the one of its token, or all that installed it. */
export interface Workspaces {
  get(id: string): Workspace;
  /** Whether a message from there may start a turn. */
  serves(id: string, inTime: TimeLimit): boolean | Promise<boolean>;
  /** The workspaces that a link may lead into, or all of them if there is no link. */
  candidates(link?: { team: string | undefined; hostname: string }): Promise<string[]>;
  /** Slack says that the app was uninstalled there, or that its token was revoked. */
  onRevoked?(id: string, isUninstalled: boolean): Promise<void>;
  /** A command's workspace is one that installed the app, which only a single token may not belong to. */
  hasOneToken: boolean;
  abilities: Pick<Adapter<SlackPlace>, "account" | "lifecycle" | "routes">;
}

export function oneWorkspace(app: App, botToken: string): Workspaces {
  const only = createWorkspace(app, { current: () => botToken });
  const refusal = (error: unknown) =>
    troubleOf(error).kind === "forbidden" ? `Slack refuses SLACK_BOT_TOKEN: ${codeOf(error)}.` : undefined;
  return {
    get: () => only,
    serves: () => true,
    hasOneToken: true,
    async candidates() {
      const self = await only.directory.self();
      return [(self.is_enterprise_install && self.enterprise_id) || self.team_id];
    },
    abilities: { account: { checkCredentials: () => only.directory.checkSelf().catch(refusal) } },
  };
}
