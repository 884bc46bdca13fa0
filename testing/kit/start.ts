import { readEnvironment } from "../../lib/config/environment.ts";
import type { BotOptions } from "../../lib/config/options.ts";
import type { Env, Fetch, LogLevel } from "../../lib/contract/host.ts";
import { lazily } from "../../lib/support/cache.ts";
import { createLog } from "../../lib/support/log.ts";
import type { FakeDiscord } from "../discord/index.ts";
import type { FakePlatform, Sent } from "../platform/types.ts";
import { randomHex } from "../platform/values.ts";
import type { FakeSlack } from "../slack/index.ts";
import { createFakes } from "./fakes.ts";
import { untilIdle } from "./idle.ts";
import { isolate } from "./isolate.ts";
import { createScriptedModel, type ScriptedModel } from "./model.ts";
import { createOutside, JobList, type Outside } from "./outside.ts";
import { createStage, type TestPlatform } from "./platform.ts";
import { startCopy } from "./stand-ins.ts";
import { releaseAlarm, sharedStores } from "./stores.ts";

export interface TestBotOptions {
  /** The variables that the bot sees, such as `INSTRUCTIONS`. Those of the process are never read. */
  env?: Env;
  /** Answers the bot's requests to MCP servers. Without it, the bot has none. */
  fetch?(request: Request): Response | Promise<Response>;
  /** How long an action waits for the bot. Default: 10,000. */
  timeoutMs?: number;
}

export interface LogEntry {
  level: LogLevel;
  message: string;
  [field: string]: unknown;
}

export interface TestBot extends Outside {
  slack: TestPlatform<FakeSlack>;
  discord: TestPlatform<FakeDiscord>;
  model: ScriptedModel;
  /** Every line of the bot's log, at all levels. Nothing is printed. */
  logs: LogEntry[];
  /** Stops the bot, and with it all that would keep the process alive. Safe to repeat. */
  close(): Promise<void>;
  [Symbol.asyncDispose](): Promise<void>;
}

export async function startTestBot(config: BotOptions, options: TestBotOptions): Promise<TestBot> {
  const { env = {}, fetch: given, timeoutMs = 10_000 } = options;
  const logs: LogEntry[] = [];
  const thrown: unknown[] = [];
  const closing = new AbortController();
  const { model, forAgent } = createScriptedModel((error) => thrown.push(error));
  const { slack, discord, platforms } = await createFakes();
  const environment = readEnvironment(given ? env : { ...env, MCP_URL: undefined, MCP_TOKEN: undefined });
  const fetch: Fetch = async (input, init) => {
    const request = new Request(input, init);
    if (given) return given(request);
    throw new Error(`A test bot makes no request to ${new URL(request.url).origin}. Give testBot a fetch for it.`);
  };
  const jobs = new JobList();
  const copy = await startCopy(isolate(config, forAgent, Boolean(given)), `test-${randomHex(12)}`, platforms, {
    environment,
    fetch,
    log: createLog("debug", environment.env, (line) => logs.push(JSON.parse(line))),
    stores: await sharedStores(),
    jobAddress: jobs.addressOf,
  });

  async function play({ name }: FakePlatform, sent: Sent): Promise<void> {
    closing.signal.throwIfAborted();
    if (!copy.standIns[name].isConfigured) throw new Error(`The configuration has no ${name} adapter.`);
    for (const response of await Promise.all((await sent.webhooks()).map(copy.deliver))) {
      if (!response.ok) throw new Error(`The bot refused the webhook (${response.status}): ${await response.text()}`);
      await sent.acknowledge(response);
    }
    await untilDone();
    jobs.assign(stages[name].bookmark());
  }

  async function untilDone(): Promise<void> {
    await untilIdle(copy.bot, timeoutMs, closing.signal);
    if (thrown.length) throw thrown.splice(0)[0];
  }

  const stages = {
    slack: createStage(slack, (sent): Promise<void> => play(slack, sent)),
    discord: createStage(discord, (sent): Promise<void> => play(discord, sent)),
  };

  const close = lazily(async () => {
    closing.abort(new Error("The test bot is closed."));
    await copy.stop(0);
    await releaseAlarm(copy.bot.stores.db);
  });

  return {
    ...createOutside(copy, stages, jobs, untilDone),
    slack: stages.slack.people,
    discord: stages.discord.people,
    model,
    logs,
    close,
    [Symbol.asyncDispose]: close,
  };
}
