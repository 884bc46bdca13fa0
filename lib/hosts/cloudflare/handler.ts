import { type Bot, openBot } from "../../bot.ts";
import type { BotOptions } from "../../config/options.ts";
import { ConfigError } from "../../contract/errors.ts";
import type { Host } from "../../contract/host.ts";
import { createApp } from "../../http/app.ts";
import { listeningPlatforms } from "../../inbox/listen.ts";
import { within } from "../../support/time.ts";
import { shareHealth } from "../shared-health.ts";
import { callObject, namespaceOf, surroundingsOf } from "./bindings.ts";
import { forwardingInbox, sendTo } from "./forward.ts";
import type { Bindings, ExecutionContext } from "./platform.ts";
import { createPool } from "./pool.ts";
import { createRelayingFetch } from "./relay.ts";

const NUDGE_EVERY_MS = 60_000;
const NUDGE_WITHIN_MS = 5000;

export interface Handler {
  fetch(request: Request, env: Bindings, context: ExecutionContext): Promise<Response>;
  scheduled(event: unknown, env: Bindings, context: ExecutionContext): Promise<void>;
}

/** What the routes are given for one request. */
interface Invocation {
  env: Bindings;
  host: Host;
  bot(): Promise<Bot>;
}

type Lent = Bot & { topUp(): void };

async function open(options: BotOptions, env: Bindings): Promise<Lent> {
  const objects = namespaceOf(env, "THREADLINE_CONVERSATIONS");
  const { fetch: send, topUp } = createRelayingFetch(objects, (...args) => fetch(...args));
  const bot = shareHealth(await openBot(options, { ...surroundingsOf(env), fetch: send }));
  return { ...bot, inbox: forwardingInbox(bot, sendTo(env)), topUp };
}

/** Starts the object that holds the sockets, if it is not running. Returns what is wrong with it. */
async function nudgeListener(bot: Bot, env: Bindings): Promise<string | undefined> {
  if (!listeningPlatforms(bot.platforms).length) return undefined;
  try {
    await within(NUDGE_WITHIN_MS, "The listener", callObject(namespaceOf(env, "THREADLINE_LISTENER"), bot.id));
    return undefined;
  } catch (error) {
    bot.log.error("The listener was not started", { error });
    return error instanceof ConfigError ? error.message : "The Durable Object of THREADLINE_LISTENER did not start.";
  }
}

const hostOf = (env: Bindings, waitUntil: Host["waitUntil"]): Host => ({
  waitUntil,
  signal: new AbortController().signal,
  wakeIn: (_ms, conversationId) => (conversationId ? sendTo(env)({ conversationId }) : undefined),
});

/** The Worker itself, which verifies webhooks and passes their messages on. It runs no turn. */
export function createHandler(options: BotOptions): Handler {
  const lend = createPool<Lent>((bot) => bot.topUp());
  let nudgedAt = 0;

  const invoke = <T>(env: Bindings, context: ExecutionContext, use: (invocation: Invocation) => Promise<T>) =>
    lend(
      () => open(options, env),
      context,
      (bot, { waitUntil }) => use({ env, bot, host: hostOf(env, waitUntil) }),
    );

  const app = createApp(options, {
    bot: (c) => (c.env as Invocation).bot(),
    host(c, bot) {
      const { env, host }: Invocation = c.env;
      if (Date.now() - nudgedAt > NUDGE_EVERY_MS) {
        nudgedAt = Date.now();
        host.waitUntil(nudgeListener(bot, env));
      }
      return host;
    },
    problem: (c, bot) => nudgeListener(bot, (c.env as Invocation).env),
    wake: (c) => sendTo((c.env as Invocation).env)({}),
  });

  return {
    fetch: (request, env, context) => invoke(env, context, async (invocation) => app.fetch(request, invocation)),
    scheduled: (_event, env, context) =>
      invoke(env, context, async ({ bot, host }) => {
        const problem = await nudgeListener(await bot(), env);
        await (await bot()).pruneIfDue(host, 1);
        if (problem) throw new Error(problem);
      }),
  };
}
