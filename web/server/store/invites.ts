import { and, eq, gt, sql } from "drizzle-orm";
import { type Database, rethrow } from "../../../lib/store/postgres/index.ts";
import { webInvites, webMembers, webSessions, webWorkspaces } from "../../../lib/store/tables/web.ts";
import type { Link, OpenInvite } from "../../protocol.ts";
import { LISTED_CHARS } from "../tokens.ts";

const MAX_INVITES_LISTED = 1000;

/** Links: invites, and those that sign a member in. */
export function createInvites(db: Database, scope: string) {
  const { hash, workspaceKey, role, usesLeft, userId, expiresAt, way } = webInvites;
  const keyOf = (workspaceId: string) => `${scope}/${workspaceId}`;
  const isInviteTo = (workspaceId: string) => and(eq(workspaceKey, keyOf(workspaceId)), eq(way, "invite"));
  const isInTime = gt(expiresAt, sql`now()`);
  const isUnspent = sql`${usesLeft} >= case when ${way} = 'invite' then 1 else 0 end`;
  const itsMember = and(eq(webMembers.userId, userId), eq(webMembers.workspaceKey, workspaceKey));

  return {
    async add(workspaceId: string, link: Omit<typeof webInvites.$inferInsert, "workspaceKey">): Promise<void> {
      await db
        .insert(webInvites)
        .values({ ...link, workspaceKey: keyOf(workspaceId) })
        .catch(rethrow);
    },

    /** What a link would do. One that is spent still works for the attempt that spent it. */
    async find(wanted: string, attempt = ""): Promise<Link | undefined> {
      const isRepeat = sql`exists (select from ${webSessions} where ${webSessions.attempt} = ${attempt})`;
      const [found] = await db
        .select({ id: webWorkspaces.id, name: webWorkspaces.name, role, way, userId, userName: webMembers.name })
        .from(webInvites)
        .innerJoin(webWorkspaces, and(eq(webWorkspaces.key, workspaceKey), eq(webWorkspaces.scope, scope)))
        .leftJoin(webMembers, itsMember)
        .where(and(eq(hash, wanted), isInTime, sql`(${isUnspent} or ${isRepeat})`))
        .catch(rethrow);
      if (!found) return undefined;
      const workspace = { id: found.id, name: found.name, role: found.role };
      if (found.way === "invite") return { workspace };
      return found.userId && found.userName
        ? { workspace, user: { id: found.userId, name: found.userName } }
        : undefined;
    },

    async list(workspaceId: string): Promise<OpenInvite[]> {
      const rows = await db
        .select({ hash, role, usesLeft, expiresAt, madeBy: webMembers.name })
        .from(webInvites)
        .leftJoin(webMembers, itsMember)
        .where(and(isInviteTo(workspaceId), isInTime, isUnspent))
        .orderBy(expiresAt)
        .limit(MAX_INVITES_LISTED)
        .catch(rethrow);
      return rows.map((row) => ({
        id: row.hash.slice(0, LISTED_CHARS),
        role: row.role,
        // An earlier release gave an admin's link more uses, of which only the first counts.
        uses: row.role === "admin" ? 1 : row.usesLeft,
        expiresAt: row.expiresAt.getTime(),
        madeBy: row.madeBy ?? undefined,
      }));
    },

    async withdraw(workspaceId: string, id: string): Promise<boolean> {
      const isIt = and(isInviteTo(workspaceId), sql`left(${hash}, ${LISTED_CHARS}::int) = ${id}`);
      return (await db.delete(webInvites).where(isIt).returning().catch(rethrow)).length > 0;
    },
  };
}
