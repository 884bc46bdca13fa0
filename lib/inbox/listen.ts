import type { Platform, Platforms } from "../config/platforms.ts";
import type { Settings } from "../config/settings.ts";
import { sleep } from "../support/time.ts";
import { gatewayState, listenerKey } from "./gateway-state.ts";
import { keepSocket, type Outlet, type SocketParts } from "./keep-socket.ts";

/** A leader's lock lasts this many of its renewals. */
const LOCK_ROUNDS = 3;

interface ListenParts extends SocketParts {
  platforms: Platforms;
  settings: Pick<Settings, "pollMs">;
}

export interface ListenOptions extends Outlet {
  /** Ends the listening. Turns that it started go on. */
  signal: AbortSignal;
  /** The host itself ensures that there is one listener, so none is elected. */
  isSole?: boolean;
}

export const listeningPlatforms = (platforms: Platforms): Platform[] =>
  [...platforms.values()].filter((platform) => platform.gateway && platform.adapter.socket);

export async function listenerProblems({
  platforms,
  coordinator,
}: Pick<ListenParts, "platforms" | "coordinator">): Promise<string[]> {
  const states = await Promise.all(
    listeningPlatforms(platforms).map((platform) => gatewayState(coordinator, platform)),
  );
  return states.flatMap(({ problems }) => problems);
}

/** Two leaders do no harm beyond a second socket, as messages are deduplicated. None at all would leave the bot deaf. */
async function elect(parts: ListenParts, platform: Platform, options: ListenOptions): Promise<void> {
  const { coordinator } = parts;
  const { pollMs } = parts.settings;
  const [key, owner] = [listenerKey(platform, "leader"), crypto.randomUUID()];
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
      term = { end, done: keepSocket(parts, platform, options, end.signal) };
    }
    await sleep(pollMs, options.signal).catch(() => {});
  }
  if (!term) return;
  await stepDown();
  await coordinator.resign(key, owner).catch(() => {});
}

/** Holds the sockets of the bot's adapters, or stands by for the instance that does, until the signal aborts. */
export async function listen(parts: ListenParts, options: ListenOptions): Promise<void> {
  const run = (platform: Platform) =>
    options.isSole ? keepSocket(parts, platform, options, options.signal) : elect(parts, platform, options);
  await Promise.all(listeningPlatforms(parts.platforms).map(run));
}
