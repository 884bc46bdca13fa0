import type { Bot, Channel } from "../config/bot.ts";
import { sleep } from "../support/time.ts";
import { gatewayState, listenerKey } from "./gateway-state.ts";
import { keepSocket, type Outlet } from "./keep-socket.ts";

/** A leader's lock lasts this many of its renewals. */
const LOCK_ROUNDS = 3;

export interface ListenOptions extends Outlet {
  /** Ends the listening. Turns that it started go on. */
  signal: AbortSignal;
  /** The host itself ensures that there is one listener, so none is elected. */
  isSole?: boolean;
}

export const listeningChannels = (bot: Bot): Channel[] =>
  [...bot.channels.values()].filter((channel) => channel.gateway && channel.adapter.socket);

export async function listenerProblems(bot: Bot): Promise<string[]> {
  const states = await Promise.all(listeningChannels(bot).map((channel) => gatewayState(bot, channel)));
  return states.flatMap(({ problems }) => problems);
}

/** Two leaders do no harm beyond a second socket, as messages are deduplicated. None at all would leave the bot deaf. */
async function elect(bot: Bot, channel: Channel, options: ListenOptions): Promise<void> {
  const { coordinator, pollMs } = bot;
  const [key, owner] = [listenerKey(channel, "leader"), crypto.randomUUID()];
  let term: { end: AbortController; done: Promise<void> } | undefined;
  let unanswered = 0;
  const stepDown = async () => {
    term?.end.abort();
    await term?.done;
    term = undefined;
  };

  while (!options.signal.aborted) {
    const leads = await coordinator.lead(key, owner, LOCK_ROUNDS * pollMs, Boolean(term)).catch(() => undefined);
    unanswered = leads === undefined ? unanswered + 1 : 0;
    if (leads === false) await stepDown();
    if (!term && (leads || unanswered > LOCK_ROUNDS)) {
      const end = new AbortController();
      term = { end, done: keepSocket(bot, channel, options, end.signal) };
    }
    await sleep(pollMs, options.signal).catch(() => {});
  }
  if (!term) return;
  await stepDown();
  await coordinator.resign(key, owner).catch(() => {});
}

/** Holds the sockets of the bot's adapters, or stands by for the instance that does, until the signal aborts. */
export async function listen(bot: Bot, options: ListenOptions): Promise<void> {
  const run = (channel: Channel) =>
    options.isSole ? keepSocket(bot, channel, options, options.signal) : elect(bot, channel, options);
  await Promise.all(listeningChannels(bot).map(run));
}
