import { LRUCache } from "lru-cache";
import type { WaitUntil } from "../../config/options.ts";
import { upTo } from "../../support/cache.ts";
import { readJson } from "../../support/parse.ts";
import { within } from "../../support/time.ts";
import { type Account, SignedOut, storeKey } from "./account.ts";
import type { Client, Listing } from "./client.ts";
import type { McpServices } from "./contract.ts";

const FRESH_MS = 5 * 60_000;
const RETRY_MS = 30_000;
const KEPT_MS = 7 * 24 * 3_600_000;
const WAIT_MS = 3000;

/** What was last learnt about an account. */
interface Entry {
  at: number;
  state: "listed" | "signed-out" | "down";
  /** It outlives an outage. */
  listing?: Listing | undefined;
  /** Until then a sign-in is under way, and may end on any instance. */
  expectedUntil?: number;
}

export type Offer = Listing | "signed-out" | "down";

const ageOf = (entry: Entry) => Date.now() - entry.at;
const isFresh = (entry: Entry) => ageOf(entry) < (entry.state === "down" ? RETRY_MS : FRESH_MS);

/** An old failure says nothing about now, and trusting it would cost a quiet bot its tools for one more turn. */
const isUsable = (entry: Entry) => entry.state !== "down" || Boolean(entry.listing) || ageOf(entry) < FRESH_MS;

function offerOf(entry: Entry | undefined): Offer {
  if (entry?.state === "signed-out") return entry.state;
  return entry?.listing && !(entry.state === "down" && isFresh(entry)) ? entry.listing : "down";
}

export type Catalog = ReturnType<typeof createCatalog>;

/** Tool lists, kept in the process and in the coordinator, and refreshed beside the turns that use them. */
export function createCatalog({ coordinator, log }: McpServices, client: Client) {
  const entries = new LRUCache<string, Entry>(upTo(1000));
  const refreshes = new LRUCache<string, { done: Promise<void>; startedAt: number }>(upTo(1000));
  const keyOf = ({ name, person }: Account) => JSON.stringify([name, person]);
  const sharedKeyOf = ({ name, server, person }: Account) => storeKey("tools-1", name, server, person);

  /** False if something newer is known. */
  function adopt(account: Account, entry: Entry): boolean {
    const isNewest = entry.at >= (entries.get(keyOf(account))?.at ?? 0);
    if (isNewest) entries.set(keyOf(account), entry);
    return isNewest;
  }

  async function publish(account: Account, entry: Entry): Promise<void> {
    if (!adopt(account, entry)) return;
    await coordinator.write(await sharedKeyOf(account), JSON.stringify(entry), KEPT_MS).catch(() => {});
  }

  async function readShared(account: Account): Promise<Entry | undefined> {
    const text = await coordinator.read(await sharedKeyOf(account)).catch(() => undefined);
    const shared = readJson(text ?? "") as Entry | undefined;
    if (typeof shared?.at === "number") adopt(account, shared);
    return entries.get(keyOf(account));
  }

  async function ask(account: Account, waitUntil: WaitUntil): Promise<void> {
    const at = Date.now();
    const entry = await client.list(account, waitUntil).then(
      (listing): Entry => ({ at, state: "listed", listing }),
      (error: unknown): Entry => {
        const known = entries.get(keyOf(account));
        if (error instanceof SignedOut) return { at, state: "signed-out", expectedUntil: known?.expectedUntil ?? 0 };
        log.warn("An MCP server did not list its tools", { server: account.name, error });
        return { at: Date.now(), state: "down", listing: known?.listing };
      },
    );
    waitUntil(publish(account, entry));
  }

  /** One at a time for each account. */
  function refresh(account: Account, waitUntil: WaitUntil, work: () => Promise<unknown>) {
    const key = keyOf(account);
    let running = refreshes.get(key);
    // A host may freeze or drop work in the background, which then never settles.
    if (!running || Date.now() - running.startedAt > RETRY_MS) {
      running = { done: work().then(() => void refreshes.delete(key)), startedAt: Date.now() };
      refreshes.set(key, running);
      waitUntil(running.done);
    }
    return running;
  }

  async function offer(account: Account, waitUntil: WaitUntil): Promise<Offer> {
    const own = entries.get(keyOf(account));
    const readsNow = !own || !isUsable(own) || (own.expectedUntil ?? 0) > Date.now();
    const entry = readsNow ? await readShared(account) : own;

    if (!entry || !isUsable(entry)) {
      const { done, startedAt } = refresh(account, waitUntil, () => ask(account, waitUntil));
      await within(Math.max(0, startedAt + WAIT_MS - Date.now()), account.name, done).catch(() => {});
      return offerOf(entries.get(keyOf(account)));
    }
    if (!isFresh(entry) || (entry.state === "signed-out" && !readsNow)) {
      refresh(account, waitUntil, async () => {
        const latest = readsNow ? entry : await readShared(account);
        if (!latest || !isFresh(latest)) await ask(account, waitUntil);
      });
    }
    return offerOf(entry);
  }

  /** Runs `work`, and waits also for all that it leaves running. */
  async function toTheEnd(account: Account, work: (account: Account, waitUntil: WaitUntil) => Promise<unknown>) {
    const pending: Promise<unknown>[] = [];
    await work(account, (more) => pending.push(more));
    for (const each of pending) await each;
    return offerOf(entries.get(keyOf(account)));
  }

  return {
    offer,
    warm: (account: Account) => toTheEnd(account, offer),
    /** Asks the server now, whatever is cached. */
    reload: (account: Account) => toTheEnd(account, ask),
    markSignedOut: (account: Account) => publish(account, { at: Date.now(), state: "signed-out" }),
    /** Makes turns look into the coordinator for a while, unless the account has its tools. */
    async expectSignIn(account: Account, forMs: number): Promise<void> {
      const { state = "signed-out" } = (await readShared(account)) ?? {};
      if (state === "signed-out") await publish(account, { at: Date.now(), state, expectedUntil: Date.now() + forMs });
    },
  };
}
