import { readFileSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { COMMANDS } from "../../cli/discord-app.ts";
import { ALL_SCOPES } from "../../testing/slack/scopes.ts";
import { freePort } from "../support/free-port.ts";
import { serveFakes } from "../support/serve-fakes.ts";
import { test } from "../support/world.ts";
import { serveApplication } from "./discord-application.ts";
import { config, createProject, envFile, serveOnLoopback } from "./support.ts";

/** A set-up with nothing wrong, into which each test plants its faults. */
async function setUp(files) {
  const fakes = await serveFakes();
  onTestFinished(fakes.close);
  const discord = await serveApplication(fakes.discord);
  discord.commands.global = COMMANDS;
  const project = await createProject({ "bot.config.ts": config(), ...files });
  const sound = { ...fakes.env, ...discord.env, DISCORD_GATEWAY: "true", EMBEDDED_STORES: "true" };
  const doctor = (env, ...args) => project.json(["doctor", ...args], { ...sound, ...env });
  return { fakes, discord, project, sound, doctor };
}

/** Exactly these faults are named, each as "check: message Fix: fix". */
function expectFaults({ code, data }, ...patterns) {
  const faults = data.findings.flatMap((it) =>
    it.status === "fail" ? `${it.check}: ${it.message} Fix: ${it.fix}` : [],
  );
  expect(faults).toEqual(patterns.map((pattern) => expect.stringMatching(pattern)));
  expect({ code, ok: data.ok }).toEqual(patterns.length ? { code: 1, ok: false } : { code: 0, ok: true });
}

test("a sound deployment passes, and one with another signing secret does not", async ({ start }) => {
  const { fakes, discord, doctor, project, sound } = await setUp();
  const world = await start({ env: { SLACK_SIGNING_SECRET: sound.SLACK_SIGNING_SECRET } });
  const PUBLIC_URL = await serveOnLoopback(world.instance.app.fetch);
  discord.application.interactions_endpoint_url = `${PUBLIC_URL}/api/webhooks/discord`;

  const { code, stdout } = await project.run(["doctor"], { ...sound, PUBLIC_URL });
  expect(stdout).toMatch(/^ok +Slack +\S+ takes a signed event\.$/m);
  expect(stdout).toContain("Checked for production on Node: no faults");
  expect(code).toBe(0);
  expect(fakes.model.calls).toHaveLength(1);

  const other = await doctor({ SLACK_SIGNING_SECRET: "another-secret" }, "--url", PUBLIC_URL);
  expectFaults(other, /^Slack: .* refuses an event signed with SLACK_SIGNING_SECRET.* Fix: .*Basic Information/);
});

test("a Discord app needs no endpoint while it has a socket, and is told how to stop being public", async () => {
  const { discord, doctor } = await setUp();
  Object.assign(discord.application, { interactions_endpoint_url: null, bot_public: true });
  const said = async (...args) =>
    (await doctor(...args)).data.findings.map(({ status, message, fix }) => `${status} ${message} ${fix}`).join("\n");
  expect(await said({})).toMatch(/^ok Commands and clicks arrive over the socket.*\nwarn .*Install Link to None/m);
  expect(await said({}, "--host=vercel")).toMatch(/^warn Commands and clicks .*Interactions Endpoint URL/m);
  expect(await said({ DISCORD_GATEWAY: "false" })).toMatch(/^fail With no socket/m);
});

test("a new project has no fault in development, and in production lacks a model and stores", async () => {
  const project = await createProject();
  expectFaults(await project.json(["doctor"]));
  const production = await project.json(["doctor", "--production"]);
  expectFaults(production, /^Postgres: .*set DATABASE_URL/, /^Redis: .*set REDIS_URL/, /^Model: .*Set MODEL/);
});

test("rules that match nobody, misspelt variables and an alert channel out of reach are named", async () => {
  const { fakes, doctor } = await setUp();
  const said = ({ data }, check) =>
    data.findings.filter((it) => it.check === check).map((it) => `${it.status} ${it.message} ${it.fix ?? ""}`);
  const ALERT_CHANNEL = `slack:${fakes.slack.channelId}`;
  const sound = await doctor({ ALERT_CHANNEL, DENY_USERS: "u0123abcd, discord:12, slack:*" });
  expect([...said(sound, "Access"), ...said(sound, "Alerts")]).toEqual([
    expect.stringMatching(/^ok/),
    expect.stringMatching(/^ok/),
  ]);
  expect(said(sound, "Settings").join()).not.toContain("does not read");

  fakes.slack.kickBot();
  const typos = { ALLOWED_CHANNELS: "C0123ABCD", RETENTON_DAYS: "3", timezone: "UTC", BLOCKED_ROLES: "1" };
  const report = await doctor({ ALERT_CHANNEL, DENY_CHANNELS: "board, slack:U0123ABCD, slak:C0123ABCD", ...typos });
  expect(said(report, "Access")).toEqual([
    expect.stringContaining('"board" is not the id'),
    expect.stringMatching(/^fail .*"slack:U0123ABCD" is not the id/),
    expect.stringContaining('"slak:C0123ABCD" is not the id'),
  ]);
  expect(said(report, "Alerts")).toEqual([expect.stringMatching(/^fail The bot cannot post/)]);
  for (const meant of ["ALLOW_CHANNELS", "RETENTION_DAYS", "TIME_ZONE", "DENY_ROLES"])
    expect(said(report, "Settings").join()).toContain(`If ${meant} is meant`);
  expect(fakes.slack.messages()).toEqual([]);
});

test("twelve faults at once are each named, with their fixes", async () => {
  const { fakes, discord, doctor } = await setUp();
  const closed = `127.0.0.1:${await freePort()}`;
  fakes.slack.grantScopes(ALL_SCOPES.filter((scope) => scope !== "files:read"));
  discord.application.flags = 0;
  const report = await doctor(
    {
      ADMIN_TOKEN: "short",
      DATABASE_URL: `postgres://bot:hidden-password@${closed}/bot`,
      REDIS_URL: `redis://${closed}`,
      OPENAI_COMPATIBLE_API_KEY: "a-wrong-key",
      SLACK_APP_TOKEN: "xapp-wrong",
      DISCORD_APPLICATION_ID: "123",
      DISCORD_PUBLIC_KEY: "0".repeat(64),
      PUBLIC_URL: `http://${closed}`,
    },
    "--host=vercel",
  );
  expectFaults(
    report,
    /^Settings: ADMIN_TOKEN: must be at least 16/,
    /^Postgres: .*ECONNREFUSED.* Fix: .*DATABASE_URL/,
    /^Redis: .*ECONNREFUSED.* Fix: .*REDIS_URL/,
    /^Model: .*HTTP 401.* Fix: .*API key/,
    /^Slack: The token lacks files:read .* Fix: .*threadline manifest/,
    /^Slack: Slack refuses SLACK_APP_TOKEN.* Fix: .*connections:write/,
    new RegExp(`^Discord: DISCORD_APPLICATION_ID .* Fix: Set it to ${discord.application.id}`),
    new RegExp(`^Discord: DISCORD_PUBLIC_KEY .* Fix: Set it to ${discord.application.verify_key}`),
    /^Discord: The Message Content Intent is off.* Fix: Switch it on/,
    new RegExp(`^Discord: Interactions go to .* Fix: .*${closed}/api/webhooks/discord`),
    /^Public URL: .*ECONNREFUSED.* Fix: .*PUBLIC_URL/,
    /^Wake-ups: Nothing would resume.* Fix: Set QSTASH_TOKEN/,
  );
  expect(JSON.stringify(report)).not.toContain("hidden-password");
});

test("a configuration that does not compile hides no other fault, and no secret is shown", async () => {
  const wrangler = readFileSync("wrangler.toml", "utf8").replace("\ncrons", "\n# crons");
  const { fakes, doctor, sound } = await setUp({ "bot.config.ts": "\nexport default {", "wrangler.toml": wrangler });
  fakes.model.script = { status: 404, errorMessage: `No such model for ${sound.OPENAI_COMPATIBLE_API_KEY}` };
  expectFaults(
    await doctor({ SLACK_BOT_TOKEN: "xoxb-wrong", DISCORD_BOT_TOKEN: "wrong", PUBLIC_URL: "http://bot.example.com" }),
    /^Settings: bot.config.ts does not load: bot.config.ts:2: /,
    /^Postgres: .*set DATABASE_URL/,
    /^Redis: .*set UPSTASH_REDIS_REST_URL/,
    /^Model: .*HTTP 404: No such model for \[secret\] Fix: Check the model's name/,
    /^Slack: Slack refuses SLACK_BOT_TOKEN: invalid_auth/,
    /^Discord: Discord refuses DISCORD_BOT_TOKEN/,
    /^Public URL: .* is plain http/,
    /^Wake-ups: wrangler.toml lacks crons/,
  );
});

test("each wrong setting is named once, though a start ends at the first", async () => {
  const { doctor } = await setUp({ ".env": Buffer.from("INSTRUCTIONS=Café", "latin1") });
  const env = {
    PORT: "eighty",
    DATABASE_URL: "mysql://localhost/bot",
    UPSTASH_REDIS_REST_URL: "http://127.0.0.1:1",
    MCP_TOKEN: "without-an-address",
    TRANSCRIPTION_MODEL: "whisper",
    MODEL: "anthropic/claude-sonnet-4-5",
    SLACK_SIGNING_SECRET: "",
    DISCORD_PUBLIC_KEY: "not-hex",
  };
  expectFaults(
    await doctor(env),
    /^Settings: .env is not UTF-8/,
    /^Settings: PORT: /,
    /^Settings: DATABASE_URL: must be a postgres/,
    /^Settings: UPSTASH_REDIS_REST_TOKEN must be set together/,
    /^Settings: MCP_TOKEN needs MCP_URL/,
    /^Settings: TRANSCRIPTION_MODEL must have the form/,
    /^Model: .*needs ANTHROPIC_API_KEY/,
    /^Slack: SLACK_SIGNING_SECRET must be set together/,
    /^Discord: DISCORD_PUBLIC_KEY: must be 64/,
  );
});

test("services that never answer are named while it waits, and then given up", async () => {
  const { fakes, doctor } = await setUp({ "bot.config.ts": config({ top: "setInterval(() => {}, 1000);" }) });
  const silent = await serveOnLoopback(() => new Promise(() => {}));
  fakes.model.script = { hangAfterChunks: 0 };
  const report = await doctor({ SLACK_API_URL: silent, DISCORD_API_URL: silent }, "--timeout=4");
  expectFaults(report, /^Model: No answer in 4 s/, /^Slack: No answer in 4 s/, /^Discord: No answer in 4 s/);
  expect(report.stderr).toMatch(/Waiting for .*Model, Slack, Discord/);
});

test("QStash's keys and the deployed bot's own health are checked", async () => {
  const { discord, doctor } = await setUp();
  const url = await serveOnLoopback((request) =>
    request.url.endsWith("/v2/keys")
      ? Response.json({ current: "sig_new", next: "sig_newer" })
      : Response.json({ ok: false, problem: "Postgres cannot be reached." }, { status: 503 }),
  );
  discord.application.interactions_endpoint_url = `${url}/api/webhooks/discord`;
  const keys = { QSTASH_TOKEN: "token", QSTASH_CURRENT_SIGNING_KEY: "sig_older", QSTASH_NEXT_SIGNING_KEY: "sig_old" };
  expectFaults(
    await doctor({ ...keys, QSTASH_URL: url, EMBEDDED_STORES: "" }, "--host=vercel", "--url", url),
    /^Public URL: .*says: Postgres cannot be reached/,
    /^Wake-ups: QStash signs with a key that the bot lacks/,
  );
});

test("a deploy warns of a model on localhost, unless the bot will run beside it", async () => {
  const { fakes, project } = await setUp({ "compose.yaml": "" });
  project.write(".env", envFile(fakes.model.env));
  const warnings = async (...flags) =>
    (await project.json(["deploy", "--check", ...flags])).data.findings.filter(({ message }) =>
      /localhost/.test(message),
    );
  const [inCompose, beside] = await Promise.all([warnings(), warnings("--no-docker")]);
  expect(inCompose).toMatchObject([{ status: "warn", message: expect.stringContaining("OPENAI_COMPATIBLE_BASE_URL") }]);
  expect(beside).toEqual([]);
});
