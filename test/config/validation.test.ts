import { ConfigError, defineBot } from "threadline";
import { discord } from "threadline/discord";
import { slack } from "threadline/slack";
import { expect, test } from "vitest";
import config from "../../bot.config.ts";
import { openBot } from "../../lib/bot.ts";
import { nodeDrivers } from "../../lib/hosts/node/drivers.ts";
import { createVercelHandler } from "../../lib/hosts/vercel/index.ts";

const channels = (options) => ({ channels: { adapters: { slack: slack() }, ...options } });
const adapter = (options) => channels({ adapters: { slack: { adapter: slack(), ...options } } });

test.for([
  [{}, "channels"],
  [{ ...channels(), agent: {} }, "agent is not a supported option"],
  [{ ...channels(), id: "a/b" }, "id:"],
  [{ ...channels(), agents: { a: { model: 5 } } }, "agents.a.model"],
  [{ ...channels(), agents: { a: { agents: ["b"] } } }, 'no agent called "b"'],
  [{ ...channels(), agents: { a: { agents: ["b"] }, b: { agents: ["a"] } } }, "a → b → a is a circle"],
  [{ ...channels(), agents: { a: { tools: { pay() {} } } } }, "agents.a.tools"],
  [{ ...channels(), agents: { a: { toolRules: { pay: { approver: "U1" } } } } }, "toolRules.pay.approver is not"],
  [{ ...channels(), mcpServers: { shop: { url: "shop" } } }, "mcpServers.shop.url"],
  [adapter({ toolDisplay: "list" }), "toolDisplay: must be cards, text"],
  [adapter({ autoRespond: ["#help"] }), 'autoRespond.0: "#help" is not an id'],
  [adapter({ approvers: ["@ann"] }), 'approvers.0: "@ann" is not an id'],
  [{ ...channels(), agents: { a: { channels: ["#eng"] } } }, 'agents.a.channels.0: "#eng" is not an id'],
  [{ ...channels(), agents: { a: { toolRules: { pay: { channels: ["#eng"] } } } } }, '"#eng" is not an id'],
  [adapter({ approvers: [] }), "approvers"],
  [adapter({ handOff: "U1" }), "handOff: must be { user } or { role }"],
  [channels({ adapters: { slack } }), "channels.adapters.slack.adapter: must be an adapter"],
  [channels({ handlers: { onMention: true } }), "channels.handlers.onMention: must be false or a function"],
  [channels({ handlers: { onMetion: false } }), "channels.handlers.onMetion is not a supported option"],
  [channels({ state: {} }), "channels.state"],
  [channels({ threadContext: { maxMessages: -1 } }), "channels.threadContext.maxMessages"],
  [channels({ chatOptions: { concurrency: "drop" } }), "channels.chatOptions.concurrency is not a supported option"],
  [channels({ chatOptions: { lockScope: "guild" } }), "channels.chatOptions.lockScope"],
  [adapter({ textFormat: "html" }), "channels.adapters.slack.textFormat"],
  [adapter({ streaming: "yes" }), "streaming: must be true, false or"],
  [adapter({ streaming: { updateIntervalMs: 0 } }), "streaming.updateIntervalMs"],
  [adapter({ cors: { credentials: true } }), "credentials need named origins"],
])("bad option %# is named", ([options, named]) => {
  expect(() => defineBot(options)).toThrow(named);
});

test("an adapter names its own bad option", () => {
  expect(() => slack({ token: "x" })).toThrow("slack().token is not a supported option");
  expect(() => discord({ apiUrl: "discord.com" })).toThrow("discord().apiUrl");
});

const GOOD = {
  SLACK_BOT_TOKEN: "xoxb-hush-hush",
  SLACK_SIGNING_SECRET: "hush-hush",
  MODEL: "anthropic/claude",
  ANTHROPIC_API_KEY: "hush-hush",
  DATABASE_URL: "postgres://user:hush-hush@ep-a.neon.tech/main",
  UPSTASH_REDIS_REST_URL: "http://127.0.0.1:1",
  UPSTASH_REDIS_REST_TOKEN: "hush-hush",
};
const NO_UPSTASH = { UPSTASH_REDIS_REST_URL: "", UPSTASH_REDIS_REST_TOKEN: "" };
const start = (env) => openBot(config, { env: { ...GOOD, ...env }, fetch, drivers: nodeDrivers });

test.for([
  [{ SLACK_SIGNING_SECRET: " " }, "SLACK_SIGNING_SECRET must be set together with SLACK_BOT_TOKEN"],
  [{ SLACK_SIGNING_SECRET: "", SLACK_BOT_TOKEN: "" }, "No adapter has credentials"],
  [{ DISCORD_BOT_TOKEN: "hush-hush" }, "DISCORD_PUBLIC_KEY and DISCORD_APPLICATION_ID must be set"],
  [
    { DISCORD_BOT_TOKEN: "a", DISCORD_PUBLIC_KEY: "hush-hush", DISCORD_APPLICATION_ID: "1" },
    "DISCORD_PUBLIC_KEY: must be 64",
  ],
  [{ MODEL: "" }, "demo model is for development only"],
  [{ MODEL: "claude" }, "MODEL must have the form provider/name"],
  [{ MODEL: "acme/x" }, 'MODEL names the provider "acme"'],
  [{ MODEL: "openai/gpt" }, "needs OPENAI_API_KEY"],
  [{ MODEL: "openai-compatible/x" }, "needs OPENAI_COMPATIBLE_BASE_URL"],
  [{ ANTHROPIC_BASE_URL: "localhost" }, "ANTHROPIC_BASE_URL: must be an http"],
  [{ DATABASE_URL: "" }, "Set DATABASE_URL"],
  [{ DATABASE_URL: "mysql://user:hush-hush@host/db" }, "DATABASE_URL: must be a postgres://"],
  [NO_UPSTASH, "REDIS_URL"],
  [{ REDIS_URL: "redis://:100%hush@host" }, "REDIS_URL: must be"],
  [{ REDIS_URL: "redis://host/name" }, "REDIS_URL: must be"],
  [{ UPSTASH_REDIS_REST_TOKEN: "" }, "UPSTASH_REDIS_REST_TOKEN must be set"],
  [{ ...NO_UPSTASH, KV_REST_API_TOKEN: "hush-hush" }, "KV_REST_API_URL must be set"],
  [{ PORT: "eighty" }, "PORT: must be a whole number"],
  [{ LOG_LEVEL: "loud" }, "LOG_LEVEL"],
  [{ EMBEDDED_STORES: "maybe" }, "EMBEDDED_STORES: must be true or false"],
])("%o stops the start with %j, and shows no secret", async ([env, named]) => {
  const error = await start(env).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(ConfigError);
  expect(error.message).toContain(named);
  expect(error.message).not.toContain("hush");
});

test.for([
  [{ agents: { support: { model: "openai/gpt" } } }, "agents.support.model"],
  [{ models: { quick: "openai/gpt" } }, "models.quick"],
  [{ memory: { summaries: { model: "openai/gpt" } } }, "memory.summaries.model"],
])("a model without its key is named by its own option (%#)", async ([options, setting]) => {
  const starting = openBot({ ...config, ...options }, { env: GOOD, fetch, drivers: nodeDrivers });
  await expect(starting).rejects.toThrow(`${setting} is "openai/gpt", which needs OPENAI_API_KEY.`);
});

test("the repository's own configuration starts on variables alone, the marketplace's names included", async () => {
  const bot = await start({ ...NO_UPSTASH, KV_REST_API_URL: "http://127.0.0.1:1", KV_REST_API_TOKEN: "a" });
  expect([...bot.platforms.keys()]).toEqual(["slack", "web"]);
});

test.for([
  [{ toolRules: { build: { timeoutMs: 600_000 } } }, "agents.a.toolRules.build.timeoutMs"],
  [{ timeout: { toolMs: 600_000 } }, "agents.a.timeout.toolMs"],
  [{ timeout: { tools: { build: 600_000 } } }, "agents.a.timeout.tools.build"],
])("Vercel refuses a tool's time-out beyond its own limit: %#", async ([a, named]) => {
  const problemAt = async (maxDuration) => {
    const handler = createVercelHandler(defineBot({ ...channels(), agents: { a } }), { maxDuration });
    return (await (await handler.fetch(new Request("http://127.0.0.1/api/health"))).json()).problem;
  };
  expect(await problemAt(300)).toContain(`${named} is 600000 ms`);
  expect(await problemAt(800)).not.toContain(named);
});
