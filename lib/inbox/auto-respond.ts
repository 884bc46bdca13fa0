import type { Log } from "../contract/host.ts";
import type { AutoRespondSettings } from "../contract/webhook.ts";
import type { Coordinator } from "../store/coordinator.ts";
import { BOT_TARGET } from "../store/setting-records.ts";
import type { SettingsStore } from "../store/settings.ts";
import { sleep, within } from "../support/time.ts";

const KEY = "auto-respond";
/** How long an instance goes by what it has read. A change is confirmed only after this long, so none misses it. */
const TRUSTED_MS = 2000;
const COPY_KEPT_MS = 86_400_000;
/** The post must still be stored and acknowledged in time. */
const READ_WITHIN_MS = 1200;

export type AutoRespond = ReturnType<typeof createAutoRespond>;

/**
 * Where operators have switched `autoRespond`. Other settings come with the claim, but this one decides whether a post
 * is stored at all. Chatter must not wake Postgres, so it asks a copy in Redis.
 */
export function createAutoRespond(store: Pick<SettingsStore, "autoResponding">, coordinator: Coordinator, log: Log) {
  let known: Record<string, boolean> = {};
  let reading = { at: Number.NEGATIVE_INFINITY, done: Promise.resolve() };

  // The prefix keeps Redis's client from parsing it.
  const writeCopy = (set: typeof known) => coordinator.write(KEY, `set:${JSON.stringify(set)}`, COPY_KEPT_MS);

  async function read(): Promise<void> {
    const copy = await coordinator.read(KEY).catch(() => null);
    known = copy ? JSON.parse(copy.slice("set:".length)) : await store.autoResponding();
    if (copy === undefined) await writeCopy(known);
  }

  function refresh(): Promise<void> {
    const at = performance.now();
    if (at - reading.at >= TRUSTED_MS) {
      const warn = (error: unknown) => log.warn("The settings of autoRespond could not be read", { error });
      reading = { at, done: within(READ_WITHIN_MS, "Reading settings", read()).catch(warn) };
    }
    return reading.done;
  }

  return {
    of: (adapter: string): AutoRespondSettings => ({
      refresh,
      says: (channelId) => known[`channels/${adapter}:${channelId}`] ?? known[BOT_TARGET],
    }),

    /** Resolves once every instance goes by what Postgres holds. */
    async publish(): Promise<void> {
      await writeCopy(await store.autoResponding());
      await sleep(TRUSTED_MS);
      // Someone who read Postgres before the change may have written the copy since.
      await writeCopy(await store.autoResponding());
    },
  };
}
