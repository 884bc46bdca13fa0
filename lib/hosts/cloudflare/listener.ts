import type { BotOptions } from "../../config/options.ts";
import { listen, listeningPlatforms } from "../../inbox/listen.ts";
import { lazily } from "../../support/cache.ts";
import { shareHealth } from "../shared-health.ts";
import { forwardingInbox, sendTo } from "./forward.ts";
import { ObjectHost, reportFailure } from "./object-host.ts";
import type { Bindings, DurableObject, ObjectState, ObjectStorage } from "./platform.ts";

/** The longest that the socket stays down after a deploy or an eviction. */
const KEEP_ALIVE_MS = 10_000;

/** Holds the bot's sockets and forwards what they bring. There is one of it, so it needs no election. */
export class Listener implements DurableObject {
  readonly #host: ObjectHost;
  readonly #storage: ObjectStorage;
  /** Resolves to whether any adapter has a socket. */
  readonly #start: () => Promise<boolean>;

  constructor(options: BotOptions, state: ObjectState, env: Bindings) {
    const host = new ObjectHost(options, state, env);
    this.#host = host;
    this.#storage = state.storage;
    this.#start = lazily(async () => {
      const bot = shareHealth(await host.bot());
      const send = sendTo(env);
      const inbox = forwardingInbox(bot, (forwarded) => host.budget.spend(() => send(forwarded)));
      const { waitUntil, signal } = host;
      // This object's own alarm only keeps it alive.
      const wakeIn = (_ms: number, conversationId?: string) => host.budget.spend(() => send({ conversationId }));
      waitUntil(listen(bot, { inbox, host: { waitUntil, signal, wakeIn }, signal, isSole: true }));
      return listeningPlatforms(bot.platforms).length > 0;
    });
  }

  fetch(): Promise<Response> {
    return this.#keepAlive().then(() => new Response());
  }

  /** After a failed start it tries again, so that the next deploy brings the socket back. */
  alarm(): Promise<void> {
    this.#host.alarm.rang();
    return this.#keepAlive().catch(reportFailure);
  }

  #keepAlive(): Promise<void> {
    return this.#host.invoke(async () => {
      await this.#host.wakeIn(KEEP_ALIVE_MS);
      if (await this.#start()) return;
      this.#host.alarm.rang();
      await this.#storage.deleteAll();
    });
  }
}
