import type { Bot } from "../../bot.ts";
import type { Host } from "../../contract/host.ts";
import type { Message } from "../../contract/message.ts";
import { createInbox, type Inbox } from "../../inbox/inbox.ts";
import type { Accepted, Arrival } from "../../store/records.ts";
import { callObject, namespaceOf } from "./bindings.ts";
import type { Bindings } from "./platform.ts";

/** What a conversation's object is sent. With nothing in it, the object looks after all open turns. */
export interface Forwarded {
  conversationId?: string;
  received?: { adapter: string; message: Message; mayRepeat: boolean | undefined };
}

export type Send = (forwarded: Forwarded) => Promise<void>;

/** No conversation's id lacks a slash. */
const SWEEPER = "sweeper";
const RUNS_NO_TURNS = { capacity: { seat: () => undefined }, recovery: { noteBacklog() {} } };

export function sendTo(env: Bindings): Send {
  const conversations = namespaceOf(env, "THREADLINE_CONVERSATIONS");
  return (forwarded) => callObject(conversations, forwarded.conversationId ?? SWEEPER, forwarded);
}

/**
 * An inbox whose store is the conversation's object, which sets its alarm and runs the turn. Trying again,
 * acknowledging, and telling the person of a failure stay here, so they work when the object cannot be reached.
 */
export function forwardingInbox(bot: Bot, send: Send): Inbox {
  return (platform, received, host) => {
    const accept = async ({ conversationId, adapter, message }: Arrival): Promise<Accepted> => {
      await send({ conversationId, received: { adapter, message, mayRepeat: received.mayRepeat } });
      return { outcome: "stored" };
    };
    // Made for each message, because an inbox shares pending work between the requests that it sees.
    const inbox = createInbox({ ...bot, ...RUNS_NO_TURNS, store: { ...bot.store, accept } }, bot.health.doubt);
    const withoutAlarm: Host = { waitUntil: host.waitUntil, signal: host.signal, wakeIn() {} };
    // A repeat must reach the object too, in case the first delivery was stored and its alarm was not.
    return inbox(platform, { ...received, mayRepeat: false }, withoutAlarm);
  };
}
