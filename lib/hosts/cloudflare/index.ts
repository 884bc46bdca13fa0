import type { BotOptions } from "../../config/options.ts";
import { Conversation } from "./conversation.ts";
import { createHandler, type Handler } from "./handler.ts";
import { Listener } from "./listener.ts";
import type { Bindings, ObjectClass, ObjectState } from "./platform.ts";
import { relay } from "./relay.ts";

export interface CloudflareWorker {
  /** The Worker's default export. */
  handler: Handler;
  /** Bound as `THREADLINE_CONVERSATIONS`. */
  Conversation: ObjectClass;
  /** Bound as `THREADLINE_LISTENER`. Only a bot with a socket, such as Discord's, uses it. */
  Listener: ObjectClass;
}

/** Runs a bot on Cloudflare Workers. The Worker's entry exports all three parts. */
export function createWorker(bot: BotOptions): CloudflareWorker {
  // The objects of one isolate share its 128 MB.
  const shared = { sizes: { turns: 100, toolCalls: 100, fileMegabytes: 12 } };
  return {
    handler: createHandler(bot),
    Conversation: class extends Conversation {
      constructor(state: ObjectState, env: Bindings) {
        super(bot, state, env, shared);
      }

      override fetch(request: Request): Promise<Response> {
        return relay(request) ?? super.fetch(request);
      }
    },
    Listener: class extends Listener {
      constructor(state: ObjectState, env: Bindings) {
        super(bot, state, env);
      }
    },
  };
}
