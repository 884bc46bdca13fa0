import type { ClickOptions, FakePlatform, MessageOptions, ObservedMessage, Sent } from "../platform/types.ts";
import { createSlackApi } from "./api.ts";
import { createSlackChanges } from "./changes.ts";
import { createSlackGestures } from "./gestures.ts";
import { createSlackAdmin } from "./oauth.ts";
import { createSlackPeople } from "./people.ts";
import { createSlackSocket, type FakeSocket } from "./socket.ts";
import { endStream } from "./stream-methods.ts";
import { createSlackForms } from "./views.ts";
import { createSlackWebhooks } from "./webhooks.ts";
import { App, slackId, Workspace } from "./workspace.ts";

export interface FakeSlack extends FakePlatform {
  /** For one workspace, by webhooks. Each of the three sets blanks the variables of the others. */
  env: Record<
    `SLACK_${"BOT_TOKEN" | "SIGNING_SECRET" | "API_URL" | "APP_TOKEN" | "CLIENT_ID" | "CLIENT_SECRET"}`,
    string
  >;
  socketEnv: FakeSlack["env"];
  /** For many workspaces, along with `ENCRYPTION_KEY` and `PUBLIC_URL`. */
  oauthEnv: FakeSlack["env"];
  teamId: string;
  socket: FakeSocket;
  groupDm(text: string, options?: MessageOptions): Sent;
  /** Uses the shortcut in that message's menu. */
  askAbout(message: Sent | ObservedMessage, options?: ClickOptions): Sent;
  /** Presses one of the feedback buttons under an answer. */
  rate(message: ObservedMessage, verdict: "good" | "bad", options?: ClickOptions): Sent;
  /** The label of the text field in the form that the person has open, if they have one. */
  openForm(user?: string): string | undefined;
  /** Types in that field, and sends the form. */
  submitForm(text: string, user?: string): Sent;
  /** Opens the DM with the bot, without writing. */
  openDm(): Sent;
  /** Presses the stop button of that thread, which also halts the bot's streams there. */
  pressStop(where: Sent): Sent;
  /** Makes someone a member of another organisation. A channel that they act in becomes a Slack Connect channel. */
  declareOutsider(user: string): void;
  /** Puts the workspace in an Enterprise organisation, and returns its id. With `orgWide`, the app belongs to all of it. */
  declareGrid(options?: { orgWide?: boolean }): string;
  /** Makes someone a member of another workspace in that organisation. */
  declareSibling(user: string): void;
  /** Declares the app as an agent, so that it may have sessions. */
  declareAgent(): void;
  /** Makes the tokens of later installs expire, and come with refresh tokens. */
  declareRotation(): void;
  /** Replaces the token's scopes. At first it has all that the bot can use. */
  grantScopes(scopes: string[]): void;
  /** Takes the bot out of a channel. */
  kickBot(channel?: string): void;
  /** The status of that thread's agent session. The stop button shows while it is "processing". */
  sessionStatus(where: Sent): string | undefined;
  titleOf(where: Sent): string | undefined;
  /** Lets a stream hold this many bytes, tasks included. At first it is 10,600, as is reported. */
  limitStreams(bytes: number): void;
  /** Ends every open stream and keeps its text, as Slack does after about five minutes. */
  expireStreams(): void;
  /** Takes the metadata of later messages without an error, and keeps none of it. */
  dropMetadata(): void;
  /** Leaves `streaming_state` out of messages, as the documentation of the methods that list them does. */
  hideStreamStates(): void;
  /** Gives a thread's newest page where no `oldest` is named, as Slack is reported to. */
  listNewestReplies(): void;
  /** Adds a person to the workspace, or changes what their profile says. */
  setProfile(
    user: string,
    profile: Partial<Record<"display_name" | "real_name" | "title" | "status_text", string>>,
  ): void;
  /** Everyone else is in America/New_York. */
  setTimeZone(user: string, timeZone: string): void;
  /** Another workspace for the same app and `fetch`. It has its own `calls`: those made with its tokens. */
  addWorkspace(): Promise<FakeSlack>;
  /** Approves the install that Slack's page at this address offers, and returns where Slack sends the browser. */
  approveInstall(authorizeUrl: string): string;
  uninstall(): Sent;
  /** Revokes the bot's tokens, or a person's. */
  revokeTokens(whose: "bot" | "oauth"): Sent;
  expireTokens(): void;
  /** Ends the short time in which a refresh token that was used still works. */
  endRefreshGrace(): void;
}

async function addWorkspace(app: App, socket: FakeSocket, fetch: FakeSlack["fetch"]): Promise<FakeSlack> {
  const workspace = new Workspace(app);
  const webhooks = await createSlackWebhooks(workspace);
  const { teamId, botUserId, userId, channelId, dmChannelId, transcript, network } = workspace;
  const env = {
    SLACK_BOT_TOKEN: workspace.token,
    SLACK_SIGNING_SECRET: app.signingSecret,
    SLACK_API_URL: `${app.origin}/api/`,
    SLACK_APP_TOKEN: "",
    SLACK_CLIENT_ID: "",
    SLACK_CLIENT_SECRET: "",
  };
  return {
    name: "slack",
    env,
    socketEnv: { ...env, SLACK_SIGNING_SECRET: "", SLACK_APP_TOKEN: app.appToken },
    oauthEnv: { ...env, SLACK_BOT_TOKEN: "", SLACK_CLIENT_ID: app.clientId, SLACK_CLIENT_SECRET: app.clientSecret },
    teamId,
    botUserId,
    userId,
    channelId,
    dmChannelId,
    fetch,
    socket,
    ...createSlackPeople(workspace, webhooks),
    ...createSlackGestures(workspace, webhooks),
    ...createSlackForms(workspace, webhooks),
    ...createSlackChanges(workspace, webhooks),
    ...createSlackAdmin(workspace, webhooks),
    ...transcript.observers(),
    sign: webhooks.sign,
    echo: (message) => webhooks.event("message", message.channel, message.raw),
    calls: network.calls,
    disturb: network.disturb,
    addWorkspace: () => addWorkspace(app, socket, fetch),
    declareOutsider: (user) => void workspace.outsiders.set(user, slackId("T")),
    declareSibling: (user) => void workspace.siblings.set(user, slackId("T")),
    kickBot: (channel = channelId) => void workspace.closed.add(channel),
    declareGrid({ orgWide = false } = {}) {
      workspace.isOrgWide = orgWide;
      workspace.enterpriseId ??= slackId("E");
      return workspace.enterpriseId;
    },
    declareAgent() {
      workspace.isAgent = true;
    },
    declareRotation() {
      app.rotatesTokens = true;
    },
    grantScopes(scopes) {
      workspace.scopes = scopes;
    },
    dropMetadata() {
      workspace.keepsMetadata = false;
    },
    hideStreamStates() {
      workspace.listsStreamStates = false;
    },
    limitStreams(bytes) {
      workspace.maxStreamBytes = bytes;
    },
    listNewestReplies() {
      workspace.listsNewestReplies = true;
    },
    setChannel(id, { name, isPrivate = workspace.channels.get(id) === "group" }) {
      workspace.channels.set(id, isPrivate ? "group" : "channel");
      if (name) workspace.channelNames.set(id, name);
    },
    setProfile: (user, profile) => void workspace.profiles.set(user, profile),
    setTimeZone: (user, timeZone) => void workspace.timeZones.set(user, timeZone),
    expireStreams() {
      for (const message of transcript.entries) endStream(message);
      transcript.announceChange();
    },
  };
}

/** A Slack app and a workspace in memory. `origin` is the base URL under which its `fetch` is reached. */
export function createFakeSlack({ origin }: { origin: string }): Promise<FakeSlack> {
  const app = new App(origin);
  const socket = createSlackSocket(app);
  return addWorkspace(app, socket, createSlackApi(app, socket));
}
