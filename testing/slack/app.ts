import { randomHex } from "../platform/values.ts";
import { slackId, type Workspace } from "./workspace.ts";

/** What a Slack app has in common across its workspaces. */
export class App {
  readonly id = slackId("A");
  readonly signingSecret = randomHex(32);
  readonly clientId = `1000.${Number.parseInt(randomHex(8), 16)}`;
  readonly clientSecret = randomHex(32);
  readonly appToken = `xapp-fake-${randomHex(24)}`;
  readonly workspaces: Workspace[] = [];
  /** Installs that were approved and not yet completed, by their code. */
  readonly codes = new Map<string, { workspace: Workspace; scopes: string[]; redirectUri: string }>();
  rotatesTokens = false;
  readonly origin: string;

  constructor(origin: string) {
    this.origin = origin;
  }
}
