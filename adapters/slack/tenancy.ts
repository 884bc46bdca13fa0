import type { Adapter } from "../../lib/contract/adapter.ts";
import { codeOf, troubleOf } from "../../lib/contract/errors.ts";
import type { Hurry } from "./hurry.ts";
import type { Link } from "./locate.ts";
import type { SlackPlace } from "./place.ts";
import { type App, createWorkspace, type Workspace } from "./workspace.ts";

/** Which workspaces the bot serves: the one of its token, or all that installed it. */
export interface Tenancy {
  workspace(id: string): Workspace;
  /** Whether a message from there may start a turn. */
  serves(id: string, hurry: Hurry): boolean | Promise<boolean>;
  /** The workspaces that a link may lead into, or all of them if there is no link. */
  candidates(link?: Link): Promise<string[]>;
  /** Slack says that the app was uninstalled there, or that its token was revoked. */
  onRevoked?(id: string, isUninstalled: boolean): Promise<void>;
  /** A command's workspace is one that installed the app, which only a single token may not belong to. */
  hasOneToken: boolean;
  abilities: Pick<Adapter<SlackPlace>, "account" | "lifecycle" | "routes">;
}

export function oneWorkspace(app: App, botToken: string): Tenancy {
  const only = createWorkspace(app, { current: () => botToken });
  return {
    workspace: () => only,
    serves: () => true,
    hasOneToken: true,
    async candidates() {
      const self = await only.directory.self();
      return [(self.is_enterprise_install && self.enterprise_id) || self.team_id];
    },
    abilities: {
      account: {
        checkCredentials: () =>
          only.directory.checkSelf().then(
            () => undefined,
            (error: unknown) =>
              troubleOf(error).kind === "forbidden" ? `Slack refuses SLACK_BOT_TOKEN: ${codeOf(error)}.` : undefined,
          ),
      },
    },
  };
}
