import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { parseEnv, stripVTControlCharacters } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { saveVariables } from "../../cli/env-file.ts";
import { serveGateway } from "../support/gateway-server.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { until } from "../support/world.ts";
import { serveApplication } from "./discord-application.ts";
import { config, createProject, envFile, serveOnLoopback } from "./support.ts";

const [ENTER, DOWN, CTRL_C] = ["\r", "\x1b[B", "\x03"];

async function startFakes() {
  const fakes = await serveFakes();
  onTestFinished(fakes.close);
  return fakes;
}

/** `at` waits for words that follow the last ones, and then types. */
function personAt({ output, stdin, done }) {
  const screen = () => stripVTControlCharacters(output.stdout);
  let seen = 0;
  async function at(words, keys = "") {
    await until(() => screen().includes(words, seen), 60_000).catch(() => expect.fail(`No "${words}" in ${screen()}`));
    seen = screen().indexOf(words, seen) + words.length;
    stdin.write(keys);
  }
  return { at, screen, done };
}

test.skipIf(process.platform !== "linux")("a person mistypes, breaks off, goes on, and is answered", async () => {
  const { slack, model } = await startFakes();
  onTestFinished((await serveGateway({ gateway: slack.socket })).close);
  slack.declareAgent();
  const { SLACK_API_URL, SLACK_APP_TOKEN, SLACK_BOT_TOKEN } = slack.socketEnv;
  const { OPENAI_COMPATIBLE_BASE_URL: address, OPENAI_COMPATIBLE_API_KEY: key } = model.env;
  const project = await createProject({ "bot.config.ts": config() });
  const run = (env) => personAt(project.onTerminal(["init", "--no-open"], { SLACK_API_URL, PORT: "0", ...env }));

  const first = run();
  await first.at("Which folder?", ENTER);
  await first.at("Which model provider?", DOWN.repeat(4) + ENTER);
  await first.at("Its address?", address + ENTER);
  await first.at("Which model?", `fake${ENTER}`);
  await first.at("Paste its key", `a-wrong-key${ENTER}`);
  await first.at("HTTP 401: Incorrect API key. Check");
  expect(parseEnv(project.read(".env")).MODEL).toBeUndefined();
  for (const question of ["Which model provider?", "Its address?", "Which model?"]) await first.at(question, ENTER);
  await first.at("Paste its key (Enter keeps the last one)", key + ENTER);
  await first.at("Connect Slack?", ENTER);
  const withModel = project.read(".env");
  await first.at("Paste the app-level token", SLACK_BOT_TOKEN + ENTER);
  await first.at("starts with xapp-", `SLACK_APP_TOKEN="${SLACK_APP_TOKEN}"${ENTER}`);
  await first.at("Paste the bot token", `xoxb-a-wrong-token${ENTER}`);
  await first.at("Slack refuses SLACK_BOT_TOKEN: invalid_auth");
  await first.at("Paste the bot token", CTRL_C);
  expect((await first.done).code).toBe(130);
  expect(project.read(".env")).toBe(withModel);

  const manifest = JSON.parse(
    new URL(/https:\S+manifest_json\S+/.exec(first.screen())[0]).searchParams.get("manifest_json"),
  );
  expect(manifest.settings.socket_mode_enabled).toBe(true);
  slack.grantScopes(manifest.oauth_config.scopes.bot);

  const second = run({ OPENAI_COMPATIBLE_API_KEY: "another-project's-key" });
  await second.at("Which folder?", ENTER);
  await second.at("Your shell has another OPENAI_COMPATIBLE_API_KEY");
  await second.at("Connect Slack?", DOWN + ENTER);
  await second.at("Paste the app-level token", SLACK_APP_TOKEN + ENTER);
  const app = SLACK_APP_TOKEN.split("-")[2];
  await second.at(`https://api.slack.com/apps/${app}/install-on-team`);
  await second.at("Paste the bot token", SLACK_BOT_TOKEN + ENTER);
  await second.at("Connect Discord?", ENTER);
  await second.at(`https://slack.com/app_redirect?app=${app}&team=${slack.teamId}`);
  await second.at("Waiting for your message");
  await until(() => slack.socket.connections());
  model.script = { text: "Hello." };
  const mention = slack.mention("Hi");
  await slack.socket.deliver(mention);
  await second.at("The bot has answered on slack", CTRL_C);
  await second.done;
  expect(slack.botMessages(mention).map(({ text }) => text)).toEqual(["Hello."]);

  const saved = parseEnv(project.read(".env"));
  expect(saved).toMatchObject({
    ...model.env,
    SLACK_API_URL,
    SLACK_APP_TOKEN,
    SLACK_BOT_TOKEN,
    SLACK_AGENT_VIEW: "true",
  });
  expect(project.read(".gitignore")).toBe("\n.env\n");
  for (const secret of [key, SLACK_APP_TOKEN, SLACK_BOT_TOKEN, saved.ADMIN_TOKEN, "a-wrong-"])
    expect(first.screen() + second.screen()).not.toContain(secret);
});

test("a script gives Discord's token alone, and the rest is derived, switched on and registered", async () => {
  const fakes = await startFakes();
  const { application, commands, env } = await serveApplication(fakes.discord);
  Object.assign(application, { flags: 1 << 15, approximate_guild_count: 0, interactions_endpoint_url: null });
  const { DISCORD_API_URL, DISCORD_BOT_TOKEN, DISCORD_APPLICATION_ID, DISCORD_PUBLIC_KEY } = env;
  const project = await createProject({});
  const flags = ["init", "--no-install", "--package", "git+https://example.com/t.git", "--discord"];

  const refused = await project.json(flags, { DISCORD_API_URL, DISCORD_BOT_TOKEN: "wrong" });
  expect(refused).toMatchObject({ code: 1, data: { error: expect.stringContaining("Discord refuses") } });
  const before = parseEnv(project.read(".env"));
  expect(Object.keys(before).sort()).toEqual(["ADMIN_TOKEN", "CRON_SECRET", "ENCRYPTION_KEY"]);

  const { MODEL, ...forModel } = fakes.model.env;
  const variables = { ...forModel, DISCORD_API_URL, DISCORD_BOT_TOKEN };
  const { data, stderr } = await project.json([...flags, "--model", MODEL], variables);
  expect(data.connected).toEqual({ model: true, slack: false, discord: true });
  expect({ ...parseEnv(project.read(".env")) }).toEqual({
    ...{ ...before, ...fakes.model.env },
    ...{ DISCORD_API_URL, DISCORD_BOT_TOKEN, DISCORD_APPLICATION_ID, DISCORD_PUBLIC_KEY },
  });
  expect([application.flags, commands.global.length]).toEqual([(1 << 15) | (1 << 19), 6]);
  expect(stderr).toContain(`https://discord.com/oauth2/authorize?client_id=${application.id}`);
});

test("tokens of two Slack apps are refused, though each is good", async () => {
  const [{ slack }, other] = [await startFakes(), await startFakes()];
  const origin = await serveOnLoopback((request) => {
    const method = new URL(request.url).pathname.slice(1);
    const { env, fetch } = method === "apps.connections.open" ? other.slack : slack;
    return fetch(new Request(env.SLACK_API_URL + method, request));
  });
  const own = envFile({ ADMIN_TOKEN: "a".repeat(32), CRON_SECRET: "c".repeat(32), ENCRYPTION_KEY: "e".repeat(32) });
  const project = await createProject({ "bot.config.ts": config(), ".env": own });
  const env = { ...slack.socketEnv, SLACK_APP_TOKEN: other.slack.socketEnv.SLACK_APP_TOKEN, SLACK_API_URL: origin };
  const { code, stderr } = await project.run(["init", "--slack"], env);
  expect([code, stderr, project.read(".env")]).toEqual([1, expect.stringContaining("of different apps"), own]);
});

test("saving variables keeps the other lines, makes the file private, and refuses to damage it", async () => {
  const project = await createProject({ ".env": '\ufeff# B=example\r\nexport A=1\r\nTEXT="one\r\nD=two"\r\nA=2' });
  const file = join(project.folder, ".env");
  saveVariables(file, { A: "$&#", B: "b", C: "c" });
  const text = 'B=b\nA=`$&#`\nTEXT="one\nD=two"\nA=`$&#`\nC=c\n';
  expect(project.read(".env")).toBe(text);
  expect(statSync(file).mode & 0o077).toBe(0);
  expect(() => saveVariables(file, { D: "d" })).toThrow("could not be edited safely");
  expect([project.read(".env"), readdirSync(project.folder)]).toEqual([text, [".env"]]);
});
