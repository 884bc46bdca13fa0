import { readdirSync, readFileSync } from "node:fs";
import { defineBot } from "threadline";
import { expect, test } from "vitest";
import { slack } from "../../../adapters/slack/index.ts";
import { slackManifest } from "../../../adapters/slack/manifest.ts";
import { needsOf } from "../../../lib/config/platforms.ts";
import { scopeFor } from "../../../testing/slack/scopes.ts";
import { App, Workspace } from "../../../testing/slack/workspace.ts";

const BASE = [
  "app_mentions:read",
  "channels:history",
  "chat:write",
  "commands",
  "files:read",
  "groups:history",
  "im:history",
  "mpim:history",
  "users:read",
  "channels:read",
  "groups:read",
  "usergroups:read",
  "reactions:write",
];
const someTool = { inputSchema: {}, execute() {} };
const { add_reaction } = defineBot({ channels: { adapters: {} } }).getTools();

function manifestFor({ agent = {}, entry = {}, handlers, options, env = {}, ...setup } = {}) {
  const bot = { agents: { helper: agent }, channels: { adapters: { work: { adapter: slack(), ...entry } }, handlers } };
  return slackManifest({ name: "work", userName: "Helper", needs: needsOf(bot, "work", env), env, options, ...setup });
}

test.for([
  [{}, []],
  [{ agent: { tools: { someTool } } }, ["files:write"]],
  [{ env: { MCP_URL: "https://example.com" } }, ["files:write"]],
  [{ env: { MODEL: "google/gemini-3-pro-image" } }, ["files:write"]],
  [{ agent: { model: { modelId: "gpt-image-2" } } }, ["files:write"]],
  [{ agent: { tools: { add_reaction } } }, []],
  [{ agent: { tools: () => ({}) } }, ["files:write"]],
  [{ handlers: { onReaction() {} } }, ["reactions:read"]],
  [{ handlers: { onReaction: false } }, []],
  [{ entry: { approvers: ["U1"] } }, []],
  [{ entry: { approvers: ["S1"] } }, ["usergroups:read"]],
  [{ agent: { toolRules: { "*": { roles: ["S1"] } } } }, ["usergroups:read"]],
  [{ entry: { sharedChannels: ["C1"] } }, ["channels:read", "groups:read", "im:read", "mpim:read"]],
  [{ env: { SLACK_AGENT_VIEW: "true" } }, ["assistant:write"]],
  [{ options: { extraScopes: ["pins:write", "chat:write"] } }, ["pins:write"]],
])("asks for just the scopes that are needed: %j", ([setup, more]) => {
  expect(manifestFor(setup).oauth_config.scopes.bot).toEqual([...new Set([...BASE, ...more])].sort());
});

test("every method that the adapter calls has its scope in the fullest manifest", () => {
  const everything = { agent: { tools: () => ({}) }, entry: { approvers: ["S1"], sharedChannels: ["C1"] } };
  const folder = new URL("../../../adapters/slack/", import.meta.url);
  const files = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const source = files.map((name) => readFileSync(new URL(name, folder), "utf8")).join("");
  const methods = new Set(source.match(/(?<=")[a-z]+(\.[a-zA-Z\d]+)+(?=")/g));
  const workspace = new Workspace(new App("http://127.0.0.1:1"));
  const scopes = [...methods].map((method) => [method, scopeFor(workspace, method, {})]);
  expect(scopes.length).toBeGreaterThan(15);
  for (const [method, scope] of scopes) {
    if (!/^(auth|oauth|apps|views)\./.test(method))
      expect(manifestFor(everything).oauth_config.scopes.bot, method).toContain(scope);
  }
});

test("webhooks name the adapter's address, and Socket Mode names none", () => {
  const { features, settings } = manifestFor({ env: { PUBLIC_URL: "https://bot.example/" } });
  const urls = [
    features.slash_commands[0].url,
    settings.interactivity.request_url,
    settings.event_subscriptions.request_url,
  ];
  expect(new Set(urls)).toEqual(new Set(["https://bot.example/api/webhooks/work"]));
  for (const setup of [{ socketMode: true }, { env: { SLACK_APP_TOKEN: "xapp-1" } }]) {
    expect(manifestFor(setup).settings.socket_mode_enabled).toBe(true);
    expect(JSON.stringify(manifestFor(setup))).not.toContain("https:");
  }
});

test("events and settings follow the configuration", () => {
  const plain = manifestFor({ options: { commands: [], tokenRotation: true } });
  const events = ["app_mention", "message.channels", "message.groups", "message.im", "message.mpim"];
  expect(plain.settings).toMatchObject({
    event_subscriptions: { bot_events: events },
    token_rotation_enabled: false,
    org_deploy_enabled: false,
  });
  expect(JSON.stringify(plain)).not.toMatch(/commands|redirect_urls|agent_view/);

  const env = {
    SLACK_CLIENT_ID: "1",
    PUBLIC_URL: "https://bot.example",
    SLACK_TOKEN_ROTATION: "true",
    SLACK_ORG_WIDE: "true",
  };
  const full = manifestFor({ env, options: { agentView: true }, handlers: { onReaction() {} } });
  const ofAgent = ["agent_session_stopped", "app_home_opened", "app_context_changed"];
  const more = ["reaction_added", "reaction_removed", ...ofAgent, "app_uninstalled", "tokens_revoked"];
  expect(full.settings).toMatchObject({
    event_subscriptions: { bot_events: [...events, ...more] },
    token_rotation_enabled: true,
    org_deploy_enabled: true,
  });
  expect(full.oauth_config.redirect_urls).toEqual(["https://bot.example/api/slack/callback"]);
  expect(full.features.agent_view.suggested_prompts).toHaveLength(2);
  expect(full.features.shortcuts).toMatchObject([{ type: "message" }]);
});
