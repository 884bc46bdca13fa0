import { expect, test } from "vitest";
import { createFakeDiscord } from "../../testing/index.ts";
import { serveApplication } from "./discord-application.ts";
import { config, createProject, envFile } from "./support.ts";

const REACTS = {
  "bot.config.ts": config({ top: 'console.log("Loaded");', channels: "handlers: { onReaction() {} }" }),
};

const startDiscord = async () => serveApplication(await createFakeDiscord({ origin: "http://127.0.0.1:1" }));

test("with no address, the manifest uses Socket Mode, and stdout holds it alone", async () => {
  const { code, stdout, stderr } = await (await createProject()).run(["manifest"]);
  const manifest = JSON.parse(stdout);
  expect(code).toBe(0);
  expect(manifest.settings.socket_mode_enabled).toBe(true);
  expect(manifest.oauth_config.scopes.bot).toContain("chat:write");
  expect(manifest.oauth_config.scopes.bot).not.toContain("reactions:read");
  expect(JSON.parse(new URL(/https:\S+/.exec(stderr)[0]).searchParams.get("manifest_json"))).toEqual(manifest);
  expect([Boolean(manifest.features.agent_view), stderr.includes("SLACK_AGENT_VIEW=true")]).toEqual([true, true]);
});

test("an app that is in use gets no agent view unasked, and no link that would make a second one", async () => {
  const project = await createProject({ "bot.config.ts": config(), ".env": "SLACK_BOT_TOKEN=xoxb-1" });
  const { stdout, stderr } = await project.run(["manifest"]);
  expect(JSON.parse(stdout).features.agent_view).toBeUndefined();
  expect([stderr.includes("under App Manifest"), stderr.includes("new_app")]).toEqual([true, false]);
});

test("the manifest follows the address and the configuration, whose own output stays off stdout", async () => {
  const { data, stderr } = await (await createProject(REACTS)).json(["manifest", "--url", "https://example.com/bot/"]);
  expect(data.manifest.settings.event_subscriptions.request_url).toBe("https://example.com/bot/api/webhooks/slack");
  expect(data.manifest.oauth_config.scopes.bot).toContain("reactions:read");
  expect(stderr).toBe("Loaded\n");
});

test.for([
  ["UTF-8 with a byte order mark", (text) => `\ufeff${text}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
])("an .env with CRLF in %s reaches a configuration that only a compiler can read", async ([, encode]) => {
  const project = await createProject({
    ".env": encode('BOT_NAME="Zoë"\r\nPUBLIC_URL=https://bot.example.com\r\n'),
    "name.ts": "export enum Rank { First = 1 }\nexport const name = process.env.BOT_NAME + ' ' + Rank.First;",
    "bot.config.ts": config({ top: 'import { name } from "./name";', channels: "userName: name" }),
  });
  const { manifest } = (await project.json(["manifest"])).data;
  expect(manifest.display_information.name).toBe("Zoë 1");
  expect(manifest.settings.interactivity.request_url).toBe("https://bot.example.com/api/webhooks/slack");
});

test("register adds its commands once, keeps other commands, and asks for the permissions that are needed", async () => {
  const { commands, env, application } = await startDiscord();
  const others = [
    { type: 1, name: "roll" },
    { type: 3, name: "ask" },
  ];
  commands.global = others;
  const plain = await createProject({ "bot.config.ts": config(), ".env": envFile(env) });
  const first = await plain.json(["register"]);
  expect(first).toMatchObject({ code: 0, data: { outcome: "registered" } });
  expect(commands.global).toMatchObject([
    ...others,
    { type: 1, name: "ask", options: [{ type: 3 }, { type: 11 }, { type: 5, name: "private" }] },
    ...["stop", "new", "help"].map((name) => ({ type: 1, name })),
    { type: 3, name: "Ask about this" },
    { type: 3, name: "Ask about this privately" },
  ]);
  expect(Object.fromEntries(new URL(first.data.inviteUrl).searchParams)).toEqual({
    client_id: application.id,
    scope: "bot applications.commands",
    permissions: "309237730368",
  });

  // As an earlier release left it.
  commands.global[2].options.pop();
  const second = await (await createProject(REACTS)).json(["register"], env);
  expect(second.data.commands).toMatchObject({ "/ask": "registered", "/stop": "unchanged" });
  expect(second.data.permissions).toContain("Add Reactions");
});

test("another /ask is replaced only by force, and a wrong token is named", async () => {
  const { commands, env } = await startDiscord();
  const project = await createProject();
  commands[42] = [{ type: 1, name: "ask", description: "Ask the oracle" }];
  expect((await project.run(["register", "--guild", "42"], env)).stdout).toContain("left alone");
  expect(commands[42][0].description).toBe("Ask the oracle");
  await project.run(["register", "--guild", "42", "--force"], env);
  expect([commands.global, commands[42].length, commands[42].at(-1).description]).toEqual([[], 6, "Ask a question"]);

  const refused = await project.run(["register"], { ...env, DISCORD_BOT_TOKEN: "wrong" });
  expect(refused).toEqual({ code: 1, stdout: "", stderr: "Discord refuses DISCORD_BOT_TOKEN.\n" });
});
