import { and, desc, eq, gt, inArray, isNull, like, or, sql } from "drizzle-orm";
import type { Losing } from "../../../lib/contract/account.ts";
import type { Json } from "../../../lib/contract/message.ts";
import { prepareCall } from "../../../lib/store/call.ts";
import { type Database, encode, rethrow } from "../../../lib/store/postgres/index.ts";
import { conversations, lanes, turns } from "../../../lib/store/tables/core.ts";
import { webChannels, webEntries, webMembers, webPreferences } from "../../../lib/store/tables/web.ts";
import type {
  ChannelView,
  EntryBody,
  EntryStamp,
  EntryWrite,
  Search,
  Selection,
  Viewer,
} from "../../../lib/store/web-records.ts";

export type { EntryWrite };

/** As Postgres will hold it, so that a patch which is made here fits there. */
export const asStored = (body: object): Json => JSON.parse(encode(body));

const MAX_CHANNELS_LISTED = 500;

/** How the id of a private chat begins, unless the chat API made it. */
export const PAGE_CHAT = "private-";

const isBusy = sql<boolean>`exists (select from ${lanes} l where l.id = web_channels.key and l.turn_id is not null)`;

/** The rest of an entry and of a draft is the adapter's. */
export function createChannels<
  Entry extends EntryBody & (EntryStamp | { kind: "removed" }),
  Draft extends { text: string },
>(db: Database, schema: string, scope: string) {
  const list = prepareCall(db, schema, "list_channels");
  const search = prepareCall(db, schema, "search_channels");
  const read = prepareCall(db, schema, "read_channel");
  const put = prepareCall(db, schema, "put_entry");
  const keyOf = (workspaceId: string, id: string) => `${scope}/${workspaceId}/${id}`;

  return {
    keyOf,
    list: (workspaceId: string, userId: string) =>
      list({ workspaceKey: `${scope}/${workspaceId}`, userId, limit: MAX_CHANNELS_LISTED }),
    search: (workspaceId: string, userId: string, what: Search) =>
      search({ workspaceKey: `${scope}/${workspaceId}`, userId, ...what }),
    read: (viewer: Viewer, selection: Selection) =>
      read({ ...viewer, ...selection }) as Promise<ChannelView<Entry, Draft> | null>,
    putEntry: (entry: EntryWrite) => put(entry) as Promise<Entry | null>,
    /** Returns the new revision, or null unless the entry was at the revision `base`. */
    patchEntry: prepareCall(db, schema, "patch_entry"),

    /** Changes nothing if it exists. */
    async create(
      workspaceId: string,
      channel: Pick<typeof webChannels.$inferInsert, "id" | "name" | "type" | "ref" | "owner">,
    ) {
      await db
        .insert(webChannels)
        .values({ ...channel, key: keyOf(workspaceId, channel.id), workspaceKey: `${scope}/${workspaceId}` })
        .onConflictDoNothing()
        .catch(rethrow);
    },

    /** A chat that the person made in the page, and has neither named nor written in. */
    async unusedChat(workspaceId: string, userId: string): Promise<string | undefined> {
      const { id, workspaceKey, owner, name, revision } = webChannels;
      const isTheirs = and(eq(workspaceKey, `${scope}/${workspaceId}`), eq(owner, userId), like(id, `${PAGE_CHAT}%`));
      const [row] = await db
        .update(webChannels)
        .set({ activeAt: sql`now()` })
        .where(and(isTheirs, eq(name, ""), eq(revision, 0)))
        .returning({ id })
        .catch(rethrow);
      return row?.id;
    },

    async find(key: string) {
      return (await db.select().from(webChannels).where(eq(webChannels.key, key)).catch(rethrow))[0];
    },

    /** The keys of the channels that they may have open, the likeliest first. */
    async openTo({ userId, workspaceId }: Losing): Promise<string[]> {
      const { key, workspaceKey, owner, createdAt } = webChannels;
      const joined = db
        .select({ key: webMembers.workspaceKey })
        .from(webMembers)
        .where(and(eq(webMembers.userId, userId ?? ""), sql`starts_with(${webMembers.workspaceKey}, ${`${scope}/`})`));
      const rows = await db
        .select({ key })
        .from(webChannels)
        .where(
          and(
            workspaceId ? eq(workspaceKey, `${scope}/${workspaceId}`) : inArray(workspaceKey, joined),
            userId ? or(isNull(owner), eq(owner, userId)) : undefined,
          ),
        )
        .orderBy(desc(isBusy), desc(isNull(owner)), desc(createdAt))
        .limit(MAX_CHANNELS_LISTED)
        .catch(rethrow);
      return rows.map((row) => row.key);
    },

    /** Returns whether a turn is running in any of them. An empty channel is known by its revision, and keeps it. */
    async skipRevision(keys: string[]): Promise<boolean> {
      const { key, revision } = webChannels;
      // Locked in one order, so that two callers cannot deadlock.
      const locked = db
        .select({ key })
        .from(webChannels)
        .where(and(inArray(key, keys), or(gt(revision, 0), isBusy)))
        .orderBy(key)
        .for("update");
      const rows = await db
        .update(webChannels)
        .set({ revision: sql`${revision} + 1` })
        .where(inArray(key, locked))
        .returning({ isBusy })
        .catch(rethrow);
      return rows.some((row) => row.isBusy);
    },

    /** What an entry that the whole channel sees holds now. */
    async publicEntry(channelKey: string, id: string): Promise<Entry | undefined> {
      const [row] = await db
        .select({ body: webEntries.body })
        .from(webEntries)
        .where(and(eq(webEntries.channelKey, channelKey), eq(webEntries.id, id), eq(webEntries.isPrivate, false)))
        .catch(rethrow);
      return (row?.body ?? undefined) as Entry | undefined;
    },

    async rename(key: string, name: string): Promise<void> {
      await db.update(webChannels).set({ name }).where(eq(webChannels.key, key)).catch(rethrow);
    },

    /** The pin is the conversation's, as on any platform, so one is made if nobody has written yet. */
    async pin(workspaceId: string, channelId: string, isDM: boolean, pinnedAgent: string): Promise<void> {
      const id = keyOf(workspaceId, channelId);
      const [bot = "", adapter = ""] = scope.split("/");
      await db.insert(lanes).values({ id, bot }).onConflictDoNothing().catch(rethrow);
      await db
        .insert(conversations)
        .values({ id, laneId: id, audience: id, bot, adapter, workspaceId, channelId, isDM, pinnedAgent })
        .onConflictDoUpdate({ target: conversations.id, set: { pinnedAgent } })
        .catch(rethrow);
    },

    async prefer({ channelKey, userId }: Viewer, { draft, ...rest }: { draft?: object; notifyOnComplete?: boolean }) {
      const set = { ...rest, ...(draft && { draft: sql`${encode(draft)}::text::jsonb` }) };
      await db
        .insert(webPreferences)
        .values({ channelKey, userId, ...set })
        .onConflictDoUpdate({ target: [webPreferences.channelKey, webPreferences.userId], set })
        .catch(rethrow);
    },

    /** It never goes back, nor past the channel's own revision. */
    async markRead({ channelKey, userId }: Viewer, revision: number): Promise<void> {
      await db
        .execute(sql`
          insert into ${webPreferences} as old (channel_key, user_id, read_revision)
          select key, ${userId}, least(revision, ${revision}) from ${webChannels} where key = ${channelKey}
          on conflict (channel_key, user_id) do update set read_revision = greatest(old.read_revision, excluded.read_revision)`)
        .catch(rethrow);
    },

    async hasTurn(channelKey: string, reference: string): Promise<boolean> {
      const isIt = and(eq(turns.reference, reference), eq(turns.conversationId, channelKey));
      return (await db.$count(turns, isIt).catch(rethrow)) > 0;
    },

    /** The workspace and the channel that hold an entry. */
    async placeOf(entryId: string): Promise<string[] | undefined> {
      const [row] = await db
        .select({ key: webEntries.channelKey })
        .from(webEntries)
        .where(and(eq(webEntries.id, entryId), sql`starts_with(${webEntries.channelKey}, ${`${scope}/`})`))
        .orderBy(desc(webEntries.createdAt))
        .limit(1)
        .catch(rethrow);
      return row?.key.split("/").slice(-2);
    },

    /** The ids of what one turn has written, oldest first. */
    writtenBy: (channelKey: string, cause: string, reference: string) =>
      db
        .select({ id: webEntries.id })
        .from(webEntries)
        .where(
          and(
            eq(webEntries.channelKey, channelKey),
            eq(webEntries.cause, cause),
            eq(webEntries.reference, reference),
            sql`${webEntries.body} is not null`,
          ),
        )
        .orderBy(webEntries.position)
        .catch(rethrow),
  };
}
