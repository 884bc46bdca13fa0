import { LRUCache } from "lru-cache";
import type { Platforms } from "../config/platforms.ts";
import { type ChannelRef, NO_WORKSPACE } from "../contract/directory.ts";
import { unlessRefused } from "../contract/errors.ts";
import type { Log } from "../contract/host.ts";
import { isOneToOne, type Place } from "../contract/message.ts";
import { privacyStore } from "../store/channel-privacy.ts";
import type { Whereabouts } from "../store/console/views.ts";
import type { Database } from "../store/postgres/index.ts";
import { upTo } from "../support/cache.ts";
import { within } from "../support/time.ts";

const ASK_WITHIN_MS = 3000;

export type Privacy = ReturnType<typeof createPrivacy>;

/**
 * Which conversations are kept from the operator: DMs and group DMs. The bot treats a group DM as a channel, and many
 * events do not say that they come from one. So this is recorded for the channel, and looked up when words are shown.
 */
export function createPrivacy(id: string, db: Database, platforms: Platforms, showsDMs: boolean, log: Log) {
  const store = privacyStore(db);
  const noted = new LRUCache<string, true>({ ...upTo(2000), ttl: 3_600_000 });
  const audienceOf = (adapter: string, { workspaceId, channelId }: ChannelRef) =>
    `${id}/${adapter}/${workspaceId}/${channelId}`;
  const isPlainlyPrivate = ({ isDM, workspaceId }: Whereabouts) => isDM || workspaceId === NO_WORKSPACE;

  /** Nothing, if the platform cannot be asked just now. One that refuses to say has only its events to go by. */
  async function ask(where: Whereabouts, isPrivate: (channel: ChannelRef) => Promise<boolean>) {
    try {
      return (await within(ASK_WITHIN_MS, "A look-up", isPrivate(where).catch(unlessRefused))) ?? false;
    } catch (error) {
      log.debug("The platform did not say whether a channel is a group DM", { adapter: where.adapter, error });
      return undefined;
    }
  }

  /** Returns the answer for each of these places, which is null where neither events nor the platform have given one. */
  async function lookUp(places: Whereabouts[]) {
    const open = new Map(places.flatMap((it) => (isPlainlyPrivate(it) ? [] : [[audienceOf(it.adapter, it), it]])));
    const rows = open.size ? await store.read([...open.keys()]) : [];
    const known = new Map(rows.map(({ audience, isPrivate }) => [audience, isPrivate]));
    for (const { audience, isPrivate, isStale } of rows) if (isPrivate || !isStale) open.delete(audience);
    const learnt: { audience: string; isPrivate: boolean }[] = [];
    await Promise.all(
      [...open].map(async ([audience, where]) => {
        const asking = platforms.get(where.adapter)?.adapter.directory?.isPrivate;
        const isPrivate = asking ? await ask(where, asking) : false;
        if (isPrivate === undefined) return;
        known.set(audience, isPrivate);
        if (asking) learnt.push({ audience, isPrivate });
      }),
    );
    if (learnt.length)
      await store.record(learnt).catch((error) => log.warn("The kinds of channels were not stored", { error }));
    return (where: Whereabouts) => {
      const answer = isPlainlyPrivate(where) || known.get(audienceOf(where.adapter, where));
      // With no row, none of its events came from a group DM.
      return answer === undefined ? false : answer;
    };
  }

  return {
    /** Whether the operator may read what is written in DMs and group DMs. */
    showsDMs,

    /** An event has shown that the channel is private. */
    async notePrivate(adapter: string, channel: ChannelRef): Promise<void> {
      const audience = audienceOf(adapter, channel);
      if (noted.has(audience)) return;
      await store.record([{ audience, isPrivate: true }]);
      noted.set(audience, true);
    },

    /** Whether a message is from a DM, a group DM or a private exchange. In doubt it is. Outside a DM, this reads Postgres. */
    async isPrivate(adapter: string, message: ChannelRef & { isDM: boolean; place?: Place }): Promise<boolean> {
      const where = { ...message, adapter, isDM: isOneToOne(message) };
      const answerFor = await lookUp([where]).catch(() => undefined);
      return answerFor?.(where) ?? true;
    },

    /** Rows as the operator may see them. `hide` takes the words out of one. A group DM comes out as a DM. */
    async veil<Row extends Whereabouts>(rows: Row[], hide: (row: Row) => Row): Promise<Row[]> {
      const answerFor = await lookUp(rows);
      return rows.map((row) => {
        const isPrivate = answerFor(row);
        if (showsDMs || isPrivate === false) return { ...row, isDM: isPrivate === true };
        return hide({ ...row, ...(isPrivate ? { isDM: true } : { mayBeDM: true }) });
      });
    },
  };
}
